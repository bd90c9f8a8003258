/** The entry point of the analysis: calls go in, and stories and findings come out. */
import { groupBy, unique } from "../collections.js";
import { type Finding, type Severity, type Story, worst } from "../model/findings.js";
import type { Launch } from "../model/records.js";
import { exactKey } from "../values/equality.js";
import { NULL } from "../values/value.js";
import { adviceFor } from "./advice.js";
import { RULES } from "./rules/index.js";
import type { RuleDefinition } from "./rules/rule.js";
import { runRules } from "./run-rules.js";
import type { Sources } from "./sources.js";
import { assemble, type Placement } from "./stories/assemble.js";
import { link } from "./stories/link.js";

export interface Analysis {
  readonly stories: readonly Story[];
  /** In order of session, then of call. */
  readonly findings: readonly Finding[];
  /** The story, step and address of each call that belongs to a story, by call id. */
  readonly placements: ReadonlyMap<number, Placement>;
  /** The severity of the worst finding of each call that has any, by call id. */
  readonly severities: ReadonlyMap<number, Severity | null>;
}

/** Links calls into stories, and checks them against `rules`. */
export function analyse(sources: Sources, rules: readonly RuleDefinition[] = RULES): Analysis {
  const linked = link(sources);
  const { stories, placements } = assemble(linked.links, sources.launches);
  const resourceOf = (call: number): string => placements.get(call)?.address ?? sources.call(call).typeName;
  const observations = runRules({ rules, linked, sources, resourceOf });

  const launches = new Map(sources.launches.map((launch) => [launch.id, launch]));
  const withRepeats = observations.map(({ observation, launch, call, calls }): Finding => {
    const { session, provider } = launches.get(launch) as Launch;
    const placement = call === null ? undefined : placements.get(call);
    return {
      ...observation,
      session,
      launch,
      provider,
      typeName: call === null ? "" : sources.call(call).typeName,
      story: placement?.story ?? null,
      address: placement?.address ?? null,
      call,
      calls,
      advice: adviceFor(observation, rules),
    };
  });
  const findings = mergeRepeats(withRepeats).sort((a, b) => a.session - b.session || (a.call ?? 0) - (b.call ?? 0));

  const worstByCall = new Map<number, Severity | null>();
  const worstByStory = new Map<number | null, Severity | null>();
  for (const { calls, story, severity } of findings) {
    for (const call of calls) worstByCall.set(call, worst(worstByCall.get(call) ?? null, severity));
    worstByStory.set(story, worst(worstByStory.get(story) ?? null, severity));
  }
  return {
    stories: stories.map((story) => ({ ...story, severity: worstByStory.get(story.id) ?? null })),
    findings,
    placements,
    severities: worstByCall,
  };
}

/**
 * Merges findings that say the same thing into one that lists all their calls. Repeats are common, because Terraform
 * plans a resource twice and validates it in every graph walk.
 */
export function mergeRepeats(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, repeatKey).values()].map((repeats) => ({
    ...(repeats[0] as Finding),
    calls: unique(repeats.flatMap(({ calls }) => calls)),
  }));
}

function repeatKey(finding: Finding): string {
  const { session, story, launch, call, typeName, rule, severity, message, expected, actual } = finding;
  const subject = story ?? (call === null ? launch : `${finding.provider} ${typeName}`);
  const values = [expected, actual].map((evidence) => exactKey(evidence?.value ?? NULL));
  return JSON.stringify([session, subject, rule, severity, message, values]);
}

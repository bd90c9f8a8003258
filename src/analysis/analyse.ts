/** The entry point of the analysis: calls go in, and stories and findings come out. */

import { groupBy, unique } from "../collections.js";
import { detailOf, type Finding, type Severity, type Story, worst } from "../model/findings.js";
import type { Launch } from "../model/records.js";
import { bestAddress } from "../model/subject.js";
import type { TestStep } from "../model/tests.js";
import { exactKey } from "../values/equality.js";
import { flagOf, NULL } from "../values/value.js";
import { type EvidenceOf, evidenceIn } from "./addresses/evidence.js";
import { adviceFor } from "./advice.js";
import { Instances } from "./causes/instances.js";
import { PlannedChanges } from "./changes/planned-changes.js";
import { InjectedCalls } from "./injected.js";
import { RULES } from "./rules/index.js";
import type { RuleDefinition } from "./rules/rule.js";
import { type LocatedObservation, runRules } from "./run-rules.js";
import type { Sources } from "./sources.js";
import { assemble, type Placement } from "./stories/assemble.js";
import { link } from "./stories/link.js";
import { Verdicts } from "./verdicts.js";

export interface Analysis {
  readonly stories: readonly Story[];
  /** In order of session, then of call. */
  readonly findings: readonly Finding[];
  /** The story, step and address of each call that belongs to a story, by call id. */
  readonly placements: ReadonlyMap<number, Placement>;
  /** The file and run block of each call of `terraform test`, by call id. */
  readonly testRuns: ReadonlyMap<number, TestStep>;
  /** The severity of the worst finding of each call that has any, by call id. */
  readonly severities: ReadonlyMap<number, Severity | null>;
}

function testRunsOf({ entries }: Sources, evidenceOf: EvidenceOf): Map<number, TestStep> {
  const testRuns = new Map<number, TestStep>();
  for (const entry of entries) {
    const test = evidenceOf(entry.session).testRunOf(entry);
    if (test) testRuns.set(entry.id, test);
  }
  return testRuns;
}

/** Links calls into stories, and checks them against `rules`. */
export function analyse(sources: Sources, rules: readonly RuleDefinition[] = RULES): Analysis {
  const evidenceOf = evidenceIn(sources);
  const linked = link(sources, evidenceOf);
  const { stories, placements } = assemble(linked.links, sources, evidenceOf);
  const testRuns = testRunsOf(sources, evidenceOf);
  const resourceOf = (call: number): string => placements.get(call)?.address ?? sources.call(call).typeName;

  const launches = new Map(sources.launches.map((launch) => [launch.id, launch]));
  const sessions = new Map(sources.sessions.map((session) => [session.id, session]));
  const findingOf = ({ observation, launch, call, calls, isAboutType }: LocatedObservation): Finding => {
    const { session, provider, startedAt } = launches.get(launch) as Launch;
    const placement = isAboutType ? undefined : placements.get(call ?? 0);
    const testRun = call === null ? evidenceOf(session).tests.at(startedAt) : testRuns.get(call);
    // If the call at fault is a guess, so is its address.
    const address = flagOf(detailOf(observation, "guess")) ? null : (placement?.address ?? null);
    return {
      ...observation,
      session,
      launch,
      provider,
      typeName: call === null ? "" : sources.call(call).typeName,
      story: placement?.story ?? null,
      address,
      likelyAddress: address === null && placement ? bestAddress(placement) : null,
      source: placements.get(call ?? 0)?.source ?? null,
      test: testRun ?? sessions.get(session)?.test ?? null,
      call,
      calls,
      advice: adviceFor(observation, rules),
    };
  };

  const changes = new PlannedChanges(new Instances(linked, placements, sources, evidenceOf));
  const injected = new InjectedCalls(sources, placements, rules);
  const observations = [...runRules({ rules, linked, sources, changes, resourceOf }), ...injected.providersOwn];
  const byRules = mergeRepeats(observations.map(findingOf));
  const byRulesBySession = groupBy(byRules, ({ session }) => session);
  const entriesBySession = groupBy(sources.entries, ({ session }) => session);
  const findings = sources.sessions.flatMap((session) => {
    const entries = entriesBySession.get(session.id) ?? [];
    const verdicts = new Verdicts({ session, entries, placements, evidence: evidenceOf(session.id) }, rules);
    const found = byRulesBySession.get(session.id) ?? [];
    const unexplained = mergeRepeats(verdicts.unexplainedErrors(found).map(findingOf));
    const confirmed = [...found, ...unexplained].map((finding) => verdicts.confirm(injected.attribute(finding)));
    return confirmed.sort((a, b) => (a.call ?? 0) - (b.call ?? 0));
  });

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
    testRuns,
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
  const { session, test, story, launch, call, typeName, rule, severity, message, expected, actual } = finding;
  const subject = story ?? (call === null ? launch : `${finding.provider} ${typeName}`);
  const values = [expected, actual].map((evidence) => exactKey(evidence?.value ?? NULL));
  return JSON.stringify([session, test, subject, rule, severity, message, values]);
}

import { groupBy } from "../collections.js";
import { parseCoreCommand } from "../model/command-line.js";
import { type Finding, type Observation, type Severity, type Story, worst } from "../model/findings.js";
import type { Launch, Session } from "../model/records.js";
import { exactKey, same } from "../values/equality.js";
import { formatPath } from "../values/path.js";
import { get, NULL, number, object, string, type Value } from "../values/value.js";
import { adviceFor } from "./advice.js";
import { checkDrift } from "./drift-findings.js";
import { checkLaunch, type Report } from "./launch-findings.js";
import { checkAnswer } from "./rules/answers.js";
import { checkFinalPlan, configChanges } from "./rules/final-plan.js";
import { violation } from "./rules/observe.js";
import { checkSchemas, describeFault } from "./rules/schema-validity.js";
import { type Entry, isMethod, type Sources, succeeded } from "./sources.js";
import { assemble, type Placement } from "./stories/assemble.js";
import { type Linked, link } from "./stories/link.js";

export interface Analysis {
  readonly stories: readonly Story[];
  readonly findings: readonly Finding[];
  readonly placements: ReadonlyMap<number, Placement>;
  /** The worst finding of each call that has any. */
  readonly severities: ReadonlyMap<number, Severity | null>;
}

function reportOn(entry: Entry, earlier: readonly Entry[] = []): (observation: Observation) => Report {
  return (observation) => ({
    observation,
    launch: entry.launch,
    call: entry.id,
    calls: [...earlier, entry].map(({ id }) => id),
  });
}

function checkAnswers({ links }: Linked, sources: Sources): Report[] {
  const importCommands = new Set(
    sources.sessions.filter(({ command }) => parseCoreCommand(command).subcommand === "import").map(({ id }) => id),
  );
  return sources.entries
    .filter(({ facts }) => facts.suspect)
    .flatMap((entry) => {
      const options = {
        isReplacementPlan: links.get(entry.id)?.step === "replacement plan",
        isImportCommand: importCommands.has(entry.session),
      };
      return checkAnswer(sources.decode(entry.id), options).map(reportOn(entry));
    });
}

/** Core goes no further with a schema that it refuses, so only such sessions pay for reading all of it. */
function checkRefusedSchemas(sources: Sources): Report[] {
  const progressed = new Set(sources.entries.filter(({ method }) => method.subject).map(({ session }) => session));
  return sources.entries
    .filter((entry) => isMethod(entry, "GetProviderSchema") && succeeded(entry) && !progressed.has(entry.session))
    .flatMap((entry) => {
      const verdict = { rule: "invalid-schema", title: "Failed to load plugin schemas" } as const;
      return checkSchemas(sources.decode(entry.id).context.schemas).map((fault) =>
        reportOn(entry)(violation(verdict, `${describeFault(fault)}.`, { path: fault.path })),
      );
    });
}

function checkImportedReads({ links }: Linked): Report[] {
  return [...groupBy(links.values(), ({ thread }) => thread).values()].flatMap(([imported, read]) => {
    if (imported?.step !== "import" || read?.step !== "read" || !succeeded(read.entry) || read.entry.facts.to)
      return [];
    const verdict = { rule: "invalid-import", title: "Cannot import non-existent remote object" } as const;
    return [
      reportOn(read.entry, [imported.entry])(
        violation(verdict, "The read after the import found no object.", { path: [], blame: "unknown" }),
      ),
    ];
  });
}

/** Core holds a function to its first answer for as long as a plan lives. */
function checkFunctions({ rounds }: Linked, sources: Sources): Report[] {
  const origin = new Map([...rounds].map(([round, planned]) => [round.session.id, planned.session.id]));
  const calls = sources.entries.filter((entry) => isMethod(entry, "CallFunction") && succeeded(entry));
  const provider = ({ id }: Entry): string => sources.call(id).provider;
  return [
    ...groupBy(
      calls,
      (entry) =>
        `${origin.get(entry.session) ?? entry.session} ${provider(entry)} ${entry.typeName} ${entry.facts.config}`,
    ).values(),
  ].flatMap(([first, ...rest]) => {
    const other = rest.find(({ facts }) => facts.answer !== first?.facts.answer);
    if (!first || !other) return [];
    const result = ({ id }: Entry): Value => get(sources.decode(id).response[0], "result");
    const verdict = { rule: "inconsistent-function", title: "function returned an inconsistent result" } as const;
    // Core compares only some of its evaluations, and the wire does not say which. Its exit status does.
    const severity = sources.sessions.find(({ id }) => id === other.session)?.exitCode === 0 ? "note" : "error";
    const values = {
      path: [],
      expected: { label: "first", value: result(first) },
      actual: { label: "then", value: result(other) },
    };
    return [
      reportOn(other, [first])(
        violation(verdict, `${other.typeName} gave two results for the same arguments.`, { ...values, severity }),
      ),
    ];
  });
}

/** Whether a change in one resource's result would account for a change in another's configuration. */
function accountsFor({ expected, actual }: Observation, before: Value | undefined, after: Value | undefined): boolean {
  const [was, is] = [expected?.value ?? NULL, actual?.value ?? NULL];
  if (same(was, before ?? NULL) && same(is, after ?? NULL)) return true;
  if (!("value" in was && "value" in is && before?.kind === "string" && after?.kind === "string")) return false;
  return was.value !== "" && before.value.replaceAll(String(was.value), () => String(is.value)) === after.value;
}

function checkReplans(
  { replans }: Linked,
  answers: readonly Report[],
  name: (call: number) => string,
  sources: Sources,
): Report[] {
  const broken = new Set(answers.filter(({ observation }) => observation.severity === "error").map(({ call }) => call));
  const results = answers.filter(({ observation }) => observation.rule === "inconsistent-result");
  return replans.flatMap(({ first: { entry: first }, second: { entry: second } }) => {
    const isUnchanged = first.facts.answer === second.facts.answer && first.facts.action === second.facts.action;
    if (isUnchanged || !succeeded(second) || broken.has(second.id)) return [];
    const [before, after] = [sources.decode(first.id), sources.decode(second.id)];
    const found = checkFinalPlan(before, after);
    const changes = found[0]?.blame === "input" ? configChanges(before, after) : [];
    const upstream =
      changes.length === 0
        ? undefined
        : results.findLast(
            ({ call, observation }) =>
              call !== null &&
              call > first.id &&
              call < second.id &&
              changes.some(({ expected, actual }) => accountsFor(observation, expected, actual)),
          );
    if (!upstream?.call) return found.map(reportOn(second, [first]));
    const [resource, path] = [name(upstream.call), formatPath(upstream.observation.path ?? [])];
    const details = {
      upstream: object({ resource: string(resource), path: string(path), call: number(upstream.call) }),
    };
    const note = ` The value comes from ${resource}${path}, whose apply (call ${upstream.call}) broke its own plan.`;
    return found.map((each) =>
      reportOn(second, [first])({ ...each, message: each.message + note, details: { ...each.details, ...details } }),
    );
  });
}

/** A plan and its re-plan, or one validation in each walk, say the same thing. It is said once, with all of its calls. */
export function mergeRepeats(findings: readonly Finding[]): Finding[] {
  const keyOf = ({
    session,
    story,
    launch,
    call,
    rule,
    severity,
    typeName,
    message,
    expected,
    actual,
  }: Finding): string =>
    JSON.stringify([
      session,
      story ?? (call === null ? launch : typeName),
      rule,
      severity,
      message,
      exactKey(expected?.value ?? NULL),
      exactKey(actual?.value ?? NULL),
    ]);
  return [...groupBy(findings, keyOf).values()].map((group) => ({
    ...(group[0] as Finding),
    calls: [...new Set(group.flatMap(({ calls }) => calls))],
  }));
}

/** Links calls into stories and finds everything that is wrong with them. */
export function analyse(sources: Sources): Analysis {
  const linked = link(sources);
  const { stories, placements } = assemble(linked.links, sources.launches);
  const sessions = new Map(sources.sessions.map((session) => [session.id, session]));
  const launches = new Map(sources.launches.map((launch) => [launch.id, launch]));
  const byLaunch = groupBy(sources.entries, ({ launch }) => launch);
  const inOrder = [...linked.links.values()].sort((a, b) => a.entry.id - b.entry.id);
  const name = (call: number): string => placements.get(call)?.address ?? sources.call(call).typeName;

  const answers = checkAnswers(linked, sources);
  const reports = [
    sources.launches.flatMap((launch) =>
      checkLaunch(launch, sessions.get(launch.session) as Session, byLaunch.get(launch.id) ?? [], sources),
    ),
    answers,
    checkReplans(linked, answers, name, sources),
    checkRefusedSchemas(sources),
    checkImportedReads(linked),
    checkFunctions(linked, sources),
    [...groupBy(inOrder, ({ thread }) => thread.root).values()].flatMap((story) => checkDrift(story, sources)),
  ].flat();

  const findings = mergeRepeats(
    reports.map(({ observation, launch, call, calls }): Finding => {
      const { session, provider } = launches.get(launch) as Launch;
      const placement = call === null ? undefined : placements.get(call);
      const typeName = call === null ? "" : sources.call(call).typeName;
      return {
        ...observation,
        session,
        launch,
        provider,
        typeName,
        story: placement?.story ?? null,
        address: placement?.address ?? null,
        call,
        calls,
        advice: adviceFor(observation),
      };
    }),
  ).sort((a, b) => a.session - b.session || (a.call ?? 0) - (b.call ?? 0));

  const severities = new Map<number, Severity | null>();
  const ofStories = new Map<number | null, Severity | null>();
  for (const { calls, story, severity } of findings) {
    for (const call of calls) severities.set(call, worst(severities.get(call) ?? null, severity));
    ofStories.set(story, worst(ofStories.get(story) ?? null, severity));
  }
  return {
    stories: stories.map((story) => ({ ...story, severity: ofStories.get(story.id) ?? null })),
    findings,
    placements,
    severities,
  };
}

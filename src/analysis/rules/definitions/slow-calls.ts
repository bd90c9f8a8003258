import { groupBy, minBy, sum, unique } from "../../../collections.js";
import { kindOf } from "../../../model/call-logs.js";
import { launchLogs } from "../../../model/logs.js";
import { type Call, durationOf, type Launch } from "../../../model/records.js";
import type { Block } from "../../../protocol/block.js";
import { subjectBlock } from "../../../protocol/slots.js";
import { number, string } from "../../../values/value.js";
import type { CallEntry, Sources } from "../../sources.js";
import { overlapOf } from "../../timing.js";
import { type DetailedProblem, defineRule, type ReportAt } from "../rule.js";

/** Calls that are in flight for less than this, all together, are not worth a note. */
const MIN_BUSY_MS = 5000;
/** A quicker call is not slow, however many there are. */
const MIN_CALL_MS = 1000;
/** Slow calls are worth a note if they are in flight for this much of the time in which a provider was busy. */
const MIN_SHARE = 0.5;
/** No type that is quick to plan comes near this many attributes and blocks. */
const LARGE_SCHEMA_MEMBERS = 2000;
const WAITING =
  /throttl|rate.?limit(?:ed| exceeded| reached)|too many requests|\bretrying\b|status(?:_code)?"?[:=] ?429/i;

const DETAILS = {
  method: "the method, if the slow calls are of one method and type",
  count: "how many calls there are",
  median_ms: "their median duration",
  busy_percent: "for how much of the command a provider was busy",
  size_bytes: "the median size of a request with its response",
  schema_members: "how many attributes and blocks the type's schema has, at all depths",
  cpu_ms: "the CPU time of the provider's processes, if it was measured",
  peak_memory_bytes: "the most memory that one of those processes had",
  waits: "how many lines of the provider's log speak of throttling or retries",
  log_line: "the first of those lines",
};

type Detail = keyof typeof DETAILS;

function median(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)] ?? 0;
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

function memberCount({ members }: Block): number {
  return sum([...members.values()].map(({ nested }) => 1 + (nested ? memberCount(nested.block) : 0)));
}

/** The lines in which a provider says that it waits or tries again. */
function waitingLines(launches: readonly Launch[], entries: readonly CallEntry[], sources: Sources): string[] {
  return launches.flatMap(({ id }) => {
    const log = {
      // Nearly all of a log is about other things, and need not be parsed.
      output: () => [...sources.output(id)].filter(({ text }) => WAITING.test(text)),
      calls: () =>
        entries
          .filter((each) => each.launch === id && each.method.kind === "StreamStdio")
          .map((each) => sources.call(each.id)),
      decode: (call: Call) => sources.decode(call.id),
    };
    return [...launchLogs(log, id)].flatMap(({ message, fields }) => {
      const status = fields["http.status_code"] ?? fields.tf_http_res_status_code;
      if (status === 429) return `${message}: 429`;
      return WAITING.test(message) ? message : [];
    });
  });
}

function describe(
  slow: readonly CallEntry[],
  busyPercent: number,
  launches: readonly Launch[],
  waits: readonly string[],
  sources: Sources,
): DetailedProblem<Detail> {
  const calls = slow.map(({ id }) => sources.call(id));
  const [first] = calls as [Call];
  const isOneKind = calls.every((call) => kindOf(call) === kindOf(first));
  const medianMs = Math.round(median(calls.map((call) => durationOf(call) ?? 0)));
  const sizeBytes = median(calls.map((call) => call.requestBytes + call.responseBytes));
  const block = isOneKind && first.typeName ? subjectBlock(sources.decode(first.id).context) : undefined;
  const members = block && memberCount(block);
  const usages = launches.flatMap(({ usage }) => usage ?? []);
  const cpuMs = usages.length > 0 ? sum(usages.map((usage) => usage.cpuMs)) : undefined;
  const peakBytes = Math.max(0, ...usages.map((usage) => usage.peakMemoryBytes));
  const hasLargeSchema = (members ?? 0) >= LARGE_SCHEMA_MEMBERS;

  const what = isOneKind ? [first.method.name, first.typeName].filter(Boolean).join(" of ") : "calls that wait";
  const size = `${(sizeBytes / 1024).toFixed(1)} KiB`;
  const amount =
    calls.length === 1
      ? `1 call of ${seconds(medianMs)}, whose request and response have ${size}`
      : `${calls.length} calls, with a median of ${seconds(medianMs)}, and of ${size} in request and response`;
  const sentences = [
    `Most of the time went to ${what}: ${amount}.`,
    `A provider was busy for ${busyPercent}% of the command.`,
    cpuMs !== undefined &&
      `This one used ${seconds(cpuMs)} of CPU time, and at most ${Math.round(peakBytes / 2 ** 20)} MiB of memory.`,
    hasLargeSchema && `The type's schema is very large: ${members} attributes and blocks.`,
    waits.length > 0 &&
      `Its log speaks of throttling or retries, in ${waits.length === 1 ? "1 line" : `${waits.length} lines`}.`,
  ];
  return {
    message: sentences.filter(Boolean).join(" "),
    advice:
      waits.length > 0
        ? "Fewer requests would shorten the waits: look for a newer provider, or for a setting of its rate limit."
        : undefined,
    details: {
      method: isOneKind ? string(first.method.name) : undefined,
      count: number(calls.length),
      median_ms: number(medianMs),
      busy_percent: number(busyPercent),
      size_bytes: number(sizeBytes),
      schema_members: members === undefined ? undefined : number(members),
      cpu_ms: cpuMs === undefined ? undefined : number(cpuMs),
      peak_memory_bytes: cpuMs === undefined ? undefined : number(peakBytes),
      waits: number(waits.length),
      log_line: waits[0] === undefined ? undefined : string(waits[0]),
    },
  };
}

export const slowCalls = defineRule({
  name: "slow-calls",
  revision: 1,
  severity: "note",
  blame: "unknown",
  documentation:
    "Most of a command's time went to slow calls of one method and type, or to slow calls of a provider that logs throttling or retries. The calls take a second or more each, and five seconds or more together.",
  details: DETAILS,
  checks: {
    sessions({ sources }, report) {
      const entriesBySession = groupBy(sources.entries, ({ session }) => session);
      for (const { id, startedAt, endedAt } of sources.sessions) {
        if (endedAt !== null) checkSession(entriesBySession.get(id) ?? [], { startedAt, endedAt }, sources, report);
      }
    },
  },
});

function checkSession(
  entries: readonly CallEntry[],
  { startedAt, endedAt }: { readonly startedAt: number; readonly endedAt: number },
  sources: Sources,
  report: ReportAt<Detail>,
): void {
  const busyMsOf = (calls: readonly CallEntry[]): number => overlapOf(calls, endedAt).busyMs;
  const work = entries.filter(({ method }) => method.role !== "plumbing");
  // A call that hung, and was then given up on, has a finding of its own.
  const stop = entries.find(({ method }) => method.kind === "StopProvider");
  const isSlow = (entry: CallEntry): boolean =>
    entry.status === "OK" &&
    (durationOf(entry) ?? 0) >= MIN_CALL_MS &&
    (entry.endedAt ?? 0) < (stop?.startedAt ?? endedAt);
  // A large provider takes seconds over its first call in every launch, which the user can do nothing about.
  const afterStartUp = work.filter(
    ({ method }) => method.role !== "schema" && method.kind !== "ValidateProviderConfig",
  );
  const slow = afterStartUp.filter(isSlow);
  if (busyMsOf(slow) < MIN_BUSY_MS) return;

  const enoughMs = Math.max(MIN_BUSY_MS, MIN_SHARE * busyMsOf(afterStartUp));
  const takesMostTime = (calls: readonly CallEntry[]): boolean => busyMsOf(calls) >= enoughMs;
  const slowestOf = (groups: ReadonlyMap<string, CallEntry[]>): CallEntry[] =>
    minBy(groups.values(), (calls) => -busyMsOf(calls)) ?? [];
  // What makes one method slow for a type often makes its others slow too, so they count together.
  const ofType = slowestOf(groupBy(slow, ({ typeName }) => typeName));
  const slowest = slowestOf(groupBy(ofType, kindOf));
  const chosen = takesMostTime(ofType) ? slowest : slow;
  const launchIds = unique(chosen.map(({ launch }) => launch));
  const launches = sources.launches.filter(({ id }) => launchIds.includes(id));
  const waits = waitingLines(launches, entries, sources);
  if (chosen === slow && (waits.length === 0 || !takesMostTime(slow))) return;

  // The quick calls of the same kind count too, so that the median is that of `tfwire stats`.
  const calls =
    chosen === slow
      ? slow
      : work.filter((entry) => kindOf(entry) === kindOf(slowest[0] ?? entry) && launchIds.includes(entry.launch));
  const longest = minBy(chosen, (entry) => -(durationOf(entry) ?? 0)) as CallEntry;
  const busyPercent = Math.round((100 * busyMsOf(work)) / (endedAt - startedAt));
  report(describe(calls, busyPercent, launches, waits, sources), {
    launch: longest.launch,
    call: longest.id,
    isAboutType: calls.length > 1,
    calls: unique([longest.id, ...calls.map(({ id }) => id)]),
  });
}

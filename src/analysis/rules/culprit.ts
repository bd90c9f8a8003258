/** Finds the call that crashed a provider, among those that were in flight. */
import { ensure, groupBy, minBy, unique } from "../../collections.js";
import { kindOf, LogExcerpt } from "../../model/call-logs.js";
import type { Call } from "../../model/records.js";
import type { RequestMatch } from "../../model/request-matching.js";
import { requestOf } from "../../protocol/messages.js";
import { same } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { childrenOf, isContainer, type Value } from "../../values/value.js";
import type { CallEntry } from "../sources.js";
import type { Death } from "./launch-failures.js";
import type { LaunchCalls } from "./rule.js";
import { StackTrace } from "./stack-trace.js";

export interface Culprit {
  readonly call: number;
  /** Whether the provider's log proves it. */
  readonly isCertain: boolean;
  /** The block of its configuration that the stack trace points at, which is always a guess. */
  readonly path: Path | undefined;
}

interface LoggedCall extends RequestMatch {
  readonly call: Call;
}

type ConfigOf = (call: Pick<Call, "id">) => Value;

/** How many of the latest calls of the same type a suspect's configuration is compared with. */
const MAX_COMPARED_CALLS = 100;

export function findCulprit(
  launchCalls: LaunchCalls,
  inFlightIds: readonly number[],
  { panic, hasPanickedInTest, stderr }: Death,
): Culprit | undefined {
  const { sources } = launchCalls;
  if (inFlightIds.length === 0) return undefined;
  const inFlight = inFlightIds.map((id) => sources.call(id));
  const stack = new StackTrace(panic ?? stderr);
  const configs = new Map<number, Value>();
  const configOf: ConfigOf = ({ id }) => ensure(configs, id, () => requestOf(sources.decode(id)).config);
  const asCulprit = (call: Call, isCertain: boolean): Culprit => ({
    call: call.id,
    isCertain,
    path: stack.blockBeingRead(configOf(call)),
  });
  const known = sources.knownCulprit?.(launchCalls.launch.id);
  const knownCall = inFlight.find(({ id }) => id === known?.call);
  if (known && knownCall) return asCulprit(knownCall, !known.guess);
  // A fixture of one resource may have only calls that died with the culprit.
  if (known?.guess === false) return undefined;

  const logged = matchToLog(launchCalls, inFlight);
  const panicked = panic || hasPanickedInTest ? logged.filter(({ request }) => request.outcome === "unwound") : [];
  const possibleIds = new Set(panicked.flatMap(({ possibleCalls }) => possibleCalls.map(({ id }) => id)));
  const suspects = panicked.length > 0 ? inFlight.filter(({ id }) => possibleIds.has(id)) : inFlight;

  // Without a panic in the log, the provider most likely died in the request that logged last.
  const unfinished = logged.filter(({ request }) => request.outcome !== "returned");
  const favourite = panicked[0] ?? minBy(unfinished, ({ request }) => -request.endedAt);
  const isUnusual = unusualAmong(launchCalls, configOf);

  // Each test only settles what those before it have left open. A crash usually comes right after its cause.
  const tests: ((call: Call) => number | boolean)[] = [
    (call) => stack.namesMethod(call.method),
    (call) => stack.namesType(call.typeName),
    (call) => stack.closenessTo(configOf(call)),
    isUnusual,
    (call) => call.id === favourite?.call.id,
    (call) => call.id,
  ];
  const [culprit] = tests.reduce(keepBest, suspects);
  return culprit && asCulprit(culprit, possibleIds.size === 1);
}

function keepBest(calls: readonly Call[], test: (call: Call) => number | boolean): Call[] {
  if (calls.length < 2) return [...calls];
  const scores = calls.map((call) => Number(test(call)));
  const best = Math.max(...scores);
  return calls.filter((_, index) => scores[index] === best);
}

/** The calls in flight that have a request in the provider's log. */
function matchToLog({ entries, sources }: LaunchCalls, inFlight: readonly Call[]): LoggedCall[] {
  const source = { output: sources.output, decode: ({ id }: Call) => sources.decode(id) };
  return [...groupBy(inFlight, kindOf)].flatMap(([kind, calls]) => {
    const sameKind = entries.filter((entry) => kindOf(entry) === kind).map(({ id }) => sources.call(id));
    const excerpt = new LogExcerpt(source, calls as [Call, ...Call[]], sameKind);
    return calls.flatMap((call) => {
      const match = excerpt.matchOf(call);
      return match ? [{ ...match, call }] : [];
    });
  });
}

/**
 * A test of whether a call's configuration has a shape that no other instance of its type has. Calls of other methods
 * count too, because a crash can come before most instances have reached the call's own method.
 */
function unusualAmong({ entries }: LaunchCalls, configOf: ConfigOf): (call: Call) => boolean {
  const shapes = new Map<number, string>();
  const shapeOfCall = (call: Pick<Call, "id">): string => ensure(shapes, call.id, () => shapeOf(configOf(call)));
  return (call) => {
    // A call of another method with the very same configuration is probably about the same instance.
    const isAlike = (peer: CallEntry): boolean =>
      shapeOfCall(peer) === shapeOfCall(call) && (peer.method === call.method || !same(configOf(peer), configOf(call)));
    const peers = entries.filter(({ id, typeName }) => id !== call.id && typeName === call.typeName);
    return !peers.slice(-MAX_COMPARED_CALLS).some(isAlike);
  };
}

/** What decides which branches a provider takes: which values are null, unknown, empty, zero, true or false. */
function shapeOf(value: Value): string {
  if (value.kind === "bool") return String(value.value);
  if (value.kind === "string" || value.kind === "number") return ["", "0"].includes(value.value) ? "zero" : "set";
  if (!isContainer(value)) return value.kind;
  const shapes = childrenOf(value).map(([, child]) => shapeOf(child));
  return `(${value.kind === "object" ? shapes : unique(shapes).sort()})`;
}

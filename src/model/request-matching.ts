/**
 * Pairs the requests in a provider's log with calls of the same method and type. The provider's ids never reach core,
 * so the evidence is time, outcome and shared words. Where that leaves a choice, the order of events decides.
 */
import { ensure, only } from "../collections.js";
import { isUnanswered } from "../protocol/status.js";
import { Assignment } from "./assignment.js";
import type { LoggedRequest } from "./logged-requests.js";
import type { Call } from "./records.js";
import { soleOwners, wordsOfLine } from "./words.js";

export interface RequestMatch {
  readonly request: LoggedRequest;
  /** Every call that the evidence allows the request to be, including this one. With several, the match is a guess. */
  readonly possibleCalls: readonly Call[];
}

export interface MatchingHints {
  /** For each word that only one of the calls has in its values, that call. It is asked for only if time leaves a choice. */
  callsByWord(): ReadonlyMap<string, Call>;
  /** The id of the call that is thought to have panicked. It settles a choice, and makes nothing certain. */
  readonly culprit?: number;
}

/** tfwire and the provider read the same clock, so a request lies within its call but for this much rounding. */
const ROUNDING_MS = 0.05;
/** This is allowed instead if some request then fits no call, as when the clock has been adjusted. */
export const CLOCK_TOLERANCE_MS = 2;
/** How long a provider may go on logging for a call that ended without its answer. */
const UNANSWERED_GRACE_MS = 2000;

/** A provider answers in nearly the order in which it logs its answers. The order of starts is looser, and only breaks ties. */
const START_WEIGHT = 1e-6;
/** These are as much as delays of one and three seconds cost, so they outweigh the order of events. */
const LOST_ANSWER_COST = 1e6;
const CULPRIT_DISCOUNT = 9e6;
/** Calls that arrive together have the same time. Each is taken to be this much later than the one before it. */
const ARRIVAL_STEP_MS = 0.001;

export interface Span {
  readonly from: number;
  readonly to: number;
}

/** The time in which a provider can have logged for a call. */
export function spanOf({ startedAt, endedAt, status }: Call): Span {
  const graceMs = isUnanswered(status) ? UNANSWERED_GRACE_MS : 0;
  return { from: startedAt, to: (endedAt ?? Number.POSITIVE_INFINITY) + graceMs };
}

/** The latest that a line with this time can have been written. Some logs cut their times to whole milliseconds. */
export function latestTime(at: number): number {
  return Number.isInteger(at) ? at + 1 : at;
}

/** Whether the times and the outcome of a request allow it to be this call. */
export function fits(request: LoggedRequest, call: Call, toleranceMs: number = CLOCK_TOLERANCE_MS): boolean {
  const { startedAt, endedAt, outcome, failed } = request;
  const { from, to } = spanOf(call);
  if (latestTime(startedAt) < from - toleranceMs || startedAt > to + toleranceMs) return false;
  if (isUnanswered(call.status)) return true;
  if (outcome === "unfinished" || endedAt > to + toleranceMs) return false;
  return call.status !== "OK" || (outcome !== "unwound" && (failed ?? call.failed) === call.failed);
}

/** Delays are squared, so that the cheapest pairing is the one that keeps events in their order. */
function costOf(request: LoggedRequest, call: Call, position: number): number {
  const startCost = START_WEIGHT * (request.startedAt - call.startedAt - position * ARRIVAL_STEP_MS) ** 2;
  if (isUnanswered(call.status)) return startCost + (request.outcome === "returned" ? LOST_ANSWER_COST : 0);
  return startCost + (spanOf(call).to - request.endedAt) ** 2;
}

type Candidates = Map<LoggedRequest, Map<Call, number>>;

function candidatesByTime(requests: readonly LoggedRequest[], calls: readonly Call[], toleranceMs: number): Candidates {
  const candidates: Candidates = new Map();
  for (const request of requests) {
    const costs = new Map<Call, number>();
    for (const [position, call] of calls.entries()) {
      if (fits(request, call, toleranceMs)) costs.set(call, costOf(request, call, position));
    }
    candidates.set(request, costs);
  }
  return candidates;
}

/** Leaves a request only one call if the two share words that no other request or call has, and no such word disagrees. */
function narrowByWords(candidates: Candidates, callsByWord: ReadonlyMap<string, Call>): void {
  const requestsByWord = soleOwners([...candidates.keys()], ({ lines }) => lines.flatMap(wordsOfLine));
  const namedCalls = new Map<LoggedRequest, Set<Call>>();
  const namingRequests = new Map<Call, Set<LoggedRequest>>();
  for (const [word, request] of requestsByWord) {
    const call = callsByWord.get(word);
    if (!call || !candidates.get(request)?.has(call)) continue;
    ensure(namedCalls, request, () => new Set<Call>()).add(call);
    ensure(namingRequests, call, () => new Set<LoggedRequest>()).add(request);
  }
  for (const [request, calls] of namedCalls) {
    const call = only([...calls]);
    if (call && namingRequests.get(call)?.size === 1) candidates.set(request, new Map([[call, 0]]));
  }
}

function preferCulprit(candidates: Candidates, culprit: number): void {
  for (const [request, costs] of candidates) {
    if (request.outcome !== "unwound") continue;
    for (const [call, cost] of costs) {
      if (call.id === culprit) costs.set(call, cost - CULPRIT_DISCOUNT);
    }
  }
}

/**
 * Gives each request at most one of `calls`, and each call at most one request. `calls` are in id order, and must
 * include the real call of every request. Returns a function that looks up a call's match.
 */
export function matchRequests(
  requests: readonly LoggedRequest[],
  calls: readonly Call[],
  { callsByWord, culprit }: MatchingHints,
): (call: Call) => RequestMatch | undefined {
  const assign = (toleranceMs: number): Assignment<LoggedRequest, Call> => {
    const candidates = candidatesByTime(requests, calls, toleranceMs);
    if ([...candidates.values()].some(({ size }) => size > 1)) narrowByWords(candidates, callsByWord());
    if (culprit !== undefined) preferCulprit(candidates, culprit);
    return new Assignment(candidates);
  };
  const exact = assign(ROUNDING_MS);
  const assignment = exact.isComplete ? exact : assign(CLOCK_TOLERANCE_MS);
  return (call) => {
    const request = assignment.holderOf(call);
    return request && { request, possibleCalls: assignment.alternativesTo(call) };
  };
}

/**
 * Finds what the provider's log has to say about a finding: the HTTP exchange behind it, or else a line that explains
 * it. This reads the recording as it is shown, masked or not, and only for the findings that are asked for.
 */

import { ensure, minBy } from "../collections.js";
import { type CallLogLine, callLogReader } from "../model/call-logs.js";
import type { Cause, CauseKind } from "../model/cause.js";
import { detailOf, type Finding, findingJson } from "../model/findings.js";
import { type Exchange, exchangeJson, hasFailed } from "../model/http.js";
import type { Recording } from "../model/recording.js";
import type { Call } from "../model/records.js";
import { HttpLogReader } from "../protocol/http-log.js";
import { hasLevelPrefix, isJsonEntry } from "../protocol/log-lines.js";
import { deepDiff } from "../values/diff.js";
import { valuesInBody } from "../values/http-body.js";
import type { Printable } from "../values/json.js";
import { leafTexts, NULL, textOf, type Value } from "../values/value.js";
import { isHarmless } from "./digest.js";
import { httpSwitchOf } from "./http-switch.js";

export interface CitedExchange {
  readonly exchange: Exchange;
  /** Why it is cited, such as `has the value`. */
  readonly reason: string;
}

/** Each citation is from the finding's own call. */
export interface CitedFinding extends Finding {
  readonly http?: CitedExchange;
  readonly logLine?: Pick<CallLogLine, "message" | "guess">;
  /** How to turn on the provider's HTTP log, if that is off. */
  readonly httpSwitch?: string;
}

/** Matching the lines of a log to a call can take a fifth of a second, so only this many calls get a line. */
const MAX_CALLS_WITH_LOG_LINES = 25;
const MAX_LINE_LENGTH = 400;

/** With these causes, the provider's API has no part in the finding. */
const CAUSES_IN_CORE: readonly (CauseKind | undefined)[] = [
  "configuration",
  "requested",
  "upstream",
  "volatile-input",
  "unknown-input",
  "upgrade",
  "identity",
];
/** With these, an exchange is worth citing, but not worth recording again for. */
const CAUSES_BESIDE_API: readonly CauseKind[] = ["other-object", "outside-change", "stale-computed", "unknown-setting"];
const LIBRARY_MODULE = /^(?:sdk|tf_mux)\b/;
const SAYS_GONE = /not.?found|no longer|does(?: not|n't) exist|removing|\] no \w|^no \w|\bgone\b/i;
const SAYS_DIFFERENT = /drift|mismatch|normali[sz]|differs|changed from/i;
const GAVE_UP = /timeout|timed out|deadline|throttl|rate.?limit|too many|attempts/i;
const SAYS_WAITING = /throttl|retrying|waiting for|rate.?limited/i;
/** The statuses that explain a failure even if later requests have succeeded. */
const TELLING_STATUSES: readonly (number | null)[] = [409, 429];

function textsOf(values: readonly (Value | undefined)[]): string[] {
  return values.flatMap((value) => leafTexts(value ?? NULL)).filter((text) => text !== "");
}

function isGone({ cause, path, actual }: Finding): boolean {
  return cause?.kind === "vanished" || (path?.length === 0 && actual?.value?.kind === "null");
}

/** The response that has most of the texts, and of those the last. */
function responseWith(texts: readonly string[], exchanges: readonly Exchange[]): Exchange | undefined {
  const countIn = ({ responseBody }: Exchange): number => {
    const values = valuesInBody(responseBody);
    return texts.filter((text) => values.has(text)).length;
  };
  const best = minBy(exchanges.toReversed(), (exchange) => -countIn(exchange));
  return best && countIn(best) > 0 ? best : undefined;
}

function exchangeBehindValue({ expected, actual }: Finding, exchanges: readonly Exchange[]): CitedExchange | undefined {
  const last = exchanges.at(-1);
  if (last && exchanges.every(({ responseBody }) => responseBody === "")) {
    return { exchange: last, reason: "is the last answer, and was logged without its body" };
  }
  const changes = deepDiff(expected?.value, actual?.value);
  const whole = actual?.value?.kind === "string" ? [actual.value] : [];
  const gained = textsOf([...whole, ...changes.map(({ after }) => after)]);
  const carrying = responseWith(gained, exchanges);
  if (carrying) return { exchange: carrying, reason: "has the value" };
  const withLost = responseWith(textsOf(changes.map(({ before }) => before)), exchanges);
  if (gained.length > 0)
    return withLost && { exchange: withLost, reason: "has the old value, and no response has the new one" };
  if (withLost) return { exchange: withLost, reason: "has what was sent" };
  return last && { exchange: last, reason: "is the last answer, and none has what was sent" };
}

/** `exchanges` are those of the finding's call. */
export function citedExchange(finding: Finding, exchanges: readonly Exchange[]): CitedExchange | undefined {
  const last = exchanges.at(-1);
  if (!last) return undefined;
  if (finding.rule === "unfinished-call") return { exchange: last, reason: "is the last request" };
  if (finding.rule === "slow-calls") {
    const throttled = exchanges.find(({ status }) => status === 429);
    const slowest = minBy(exchanges, ({ durationMs }) => -(durationMs ?? 0)) ?? last;
    return throttled
      ? { exchange: throttled, reason: "was throttled" }
      : { exchange: slowest, reason: `is the slowest of ${exchanges.length}` };
  }
  if (isGone(finding)) {
    const failed = exchanges.findLast(hasFailed);
    return failed ? { exchange: failed, reason: "did not find it" } : { exchange: last, reason: "is the last answer" };
  }
  if (finding.rule !== "diagnostic") return exchangeBehindValue(finding, exchanges);
  // A provider often asks for something that it does not expect to be there, so an earlier 404 says nothing.
  const failed = hasFailed(last) ? last : exchanges.findLast(({ status }) => TELLING_STATUSES.includes(status));
  if (failed) return { exchange: failed, reason: "is the request that failed" };
  return finding.cause?.kind === "api-answer" ? { exchange: last, reason: "is the last answer" } : undefined;
}

/** `lines` are those of the finding's call. */
export function citedLine(finding: Finding, lines: readonly CallLogLine[]): CallLogLine | undefined {
  // A body is masked more strictly as part of an exchange than as a line, so no line of HTTP is ever quoted.
  const reader = new HttpLogReader();
  const own = lines.filter((line) => {
    const isHttp = reader.read(line, line.text) !== undefined || reader.isInDump;
    return !LIBRARY_MODULE.test(String(line.fields["@module"])) && !isHttp && line.message.trim() !== "";
  });
  if (finding.rule === "unfinished-call") return own.at(-1);
  if (isGone(finding)) return own.findLast(({ message }) => SAYS_GONE.test(message));
  if (finding.rule !== "diagnostic") return own.find(({ message }) => SAYS_DIFFERENT.test(message));
  const isNew = ({ message }: CallLogLine): boolean => !message.includes(textOf(detailOf(finding, "summary")));
  // Providers also log that they wait when all is well, so such a line explains only an error that is about time.
  const isTelling = ({ level, message }: CallLogLine): boolean =>
    ["warn", "error"].includes(level) || (GAVE_UP.test(finding.message) && SAYS_WAITING.test(message));
  return own.findLast((line) => isNew(line) && isTelling(line));
}

/** An error that has no other cause, and a request in its call that failed. */
function causeInApi({ message, call }: Finding, { status, responseBody }: Exchange): Cause {
  const isQuoted = (text: string): boolean => text.length > 10 && message.includes(text);
  const certain = message.includes(String(status)) || [...valuesInBody(responseBody)].some(isQuoted);
  return { kind: "api-answer", certain, message: `The API answered with status ${status}.`, call: call ?? undefined };
}

/** Whether the provider has talked to its API in the finding's call, as far as the finding shows. */
function involvesApi(finding: Finding, { method }: Call): boolean {
  if (isHarmless(finding) || finding.rule === "crash" || CAUSES_IN_CORE.includes(finding.cause?.kind)) return false;
  if (finding.rule === "unfinished-call" || finding.rule === "slow-calls") return true;
  if (finding.rule === "diagnostic") return finding.severity === "error" && method.role !== "validate";
  return method.role === "read" || method.role === "change";
}

/** Returns a function that adds the citations to a finding of `recording`. */
export function citing(recording: Recording): (finding: Finding) => CitedFinding {
  const readLines = callLogReader(recording);
  const linesByCall = new Map<number, CallLogLine[]>();
  const linesOf = (call: Call): CallLogLine[] =>
    linesByCall.size < MAX_CALLS_WITH_LOG_LINES || linesByCall.has(call.id)
      ? ensure(linesByCall, call.id, () => readLines(call))
      : [];
  // The findings of one call are next to each other.
  let latest: { call: Call | undefined; exchanges?: Exchange[] | undefined } | undefined;

  return (finding) => {
    if (finding.call === null || isHarmless(finding) || recording.kind === "fixture") return finding;
    // What the provider logged does not explain what tfwire did.
    if (finding.blame === "injection") return finding;
    if (latest?.call?.id !== finding.call) latest = { call: recording.call(finding.call) };
    const { call } = latest;
    if (!call || !involvesApi(finding, call)) return finding;
    latest.exchanges ??= recording.exchanges(call);
    const http = citedExchange(finding, latest.exchanges ?? []);
    if (http) {
      const isUnexplained = finding.rule === "diagnostic" && !finding.cause && hasFailed(http.exchange);
      return { ...finding, http, cause: isUnexplained ? causeInApi(finding, http.exchange) : finding.cause };
    }
    if (finding.rule === "slow-calls") return finding;
    // A call's lines can start in the middle of a dump, which then looks like any other text.
    const lines = linesOf(call).filter(
      ({ text }) => latest?.exchanges === undefined || isJsonEntry(text) || hasLevelPrefix(text),
    );
    const line = citedLine(finding, lines);
    const isExplained = finding.cause?.certain && CAUSES_BESIDE_API.includes(finding.cause.kind);
    return {
      ...finding,
      logLine: line && { message: line.message.slice(0, MAX_LINE_LENGTH), guess: line.guess },
      httpSwitch:
        latest.exchanges || isExplained ? undefined : httpSwitchOf(call.provider, recording.schemas(call.launch)),
    };
  };
}

/** A finding as `explain --json` prints it. */
export function citedFindingJson(finding: CitedFinding): Printable {
  const { http, logLine, httpSwitch, call } = finding;
  return {
    ...findingJson(finding),
    http: http && { call, ...exchangeJson(http.exchange, { hasBodies: true }), reason: http.reason },
    log: logLine && { call, message: logLine.message, guess: logLine.guess },
    http_switch: httpSwitch,
  };
}

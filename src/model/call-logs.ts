/** Finds a call's lines in its provider's log, reading only the part of the log around the call. */
import { ensure } from "../collections.js";
import type { ReportKind } from "../protocol/log-lines.js";
import { isUnanswered } from "../protocol/status.js";
import { flagOf } from "../values/value.js";
import { detailOf } from "./findings.js";
import { couldBeFrom, requestsLike } from "./logged-requests.js";
import { type LogLine, type PrintedLine, printedLines } from "./logs.js";
import type { Recording } from "./recording.js";
import type { Call, KnownCulprit } from "./records.js";
import {
  CLOCK_TOLERANCE_MS,
  fits,
  latestTime,
  type MatchingHints,
  matchRequests,
  type RequestMatch,
  type Span,
  spanOf,
} from "./request-matching.js";
import { soleOwners, wordsOfCall, wordsOfLine } from "./words.js";

export interface CallLogLine extends PrintedLine {
  /** Whether the line could be another call's: it has no request id, or the id's match to the call is not certain. */
  readonly guess: boolean;
}

export type LogSource = Pick<Recording, "output" | "decode">;

/** How far to read past the end of a call, because lines can be slightly out of order. */
const READ_AHEAD_MS = 200;
/** A run of overlapping calls can be as long as a plan, so it is matched in batches of this many. */
const BATCH_SIZE = 50;

/** Calls of one kind have the same method and type, which is all that a provider's log says of them. */
export function kindOf({ method, typeName }: Pick<Call, "method" | "typeName">): string {
  return `${method.path} ${typeName}`;
}

/** The time from the first start to the last end among some calls, with the clock's tolerance at both ends. */
function spanOfAll(calls: readonly Call[]): Span {
  const spans = calls.map(spanOf);
  return {
    from: spans.reduce((earliest, { from }) => Math.min(earliest, from), Infinity) - 2 * CLOCK_TOLERANCE_MS,
    to: spans.reduce((latest, { to }) => Math.max(latest, to), -Infinity) + 2 * CLOCK_TOLERANCE_MS,
  };
}

function overlap(a: Span, b: Span): boolean {
  return a.from <= b.to && b.from <= a.to;
}

function callsDuring(span: Span, calls: readonly Call[]): Call[] {
  return calls.filter((call) => overlap(span, spanOf(call)));
}

/** Whether a crash report could be about a call. A provider that outlives its report answers the call with an error. */
function mayExplain(report: ReportKind, { status, failed }: Call): boolean {
  if (isUnanswered(status)) return true;
  // gRPC itself answers a method that the provider lacks.
  const hasError = failed || (status !== "OK" && status !== "UNIMPLEMENTED");
  return hasError && report !== "fatal";
}

/** Divides calls of one kind into those that are matched together, so that no two of them get one request. */
export function batchesOf(sameKind: readonly Call[]): [Call, ...Call[]][] {
  const batches: [Call, ...Call[]][] = [];
  for (const call of sameKind) {
    const batch = batches.at(-1);
    const fitsBatch = batch && batch.length < BATCH_SIZE && overlap(spanOfAll(batch), spanOf(call));
    if (fitsBatch) batch.push(call);
    else batches.push([call]);
  }
  return batches;
}

/** The part of a provider's log around some calls of one method and type, with its requests matched to calls. */
export class LogExcerpt {
  private readonly calls: readonly Call[];
  private readonly lines: PrintedLine[] = [];
  private readonly findMatch: (call: Call) => RequestMatch | undefined;
  private wordOwners: ReadonlyMap<string, Call> | undefined;

  /** `sameKind` are all the launch's calls of that method and type, in id order. */
  constructor(
    private readonly source: LogSource,
    wanted: readonly [Call, ...Call[]],
    sameKind: readonly Call[],
    culprit?: MatchingHints["culprit"],
  ) {
    // The rivals compete for the wanted calls' requests. Their own requests may in turn be those of further calls.
    const rivals = callsDuring(spanOfAll(wanted), sameKind);
    this.calls = callsDuring(spanOfAll(rivals), sameKind);
    const [first] = wanted;
    const { from, to } = spanOfAll(this.calls);
    for (const line of printedLines(source, first.launch, from)) {
      if (line.earliestAt > to + READ_AHEAD_MS) break;
      if (line.stream === "stderr") this.lines.push(line);
    }
    const requests = requestsLike(first, this.lines).filter((request) => rivals.some((call) => fits(request, call)));
    this.findMatch = matchRequests(requests, this.calls, { callsByWord: () => this.callsByWord(), culprit });
  }

  matchOf({ id }: Call): RequestMatch | undefined {
    const call = this.calls.find((each) => each.id === id);
    return call && this.findMatch(call);
  }

  /** The lines of the call's request, and those without a request id that may be the call's, in the order written. */
  linesOf(call: Call): CallLogLine[] {
    const match = this.matchOf(call);
    const isCertain = match?.possibleCalls.length === 1;
    const own = new Set(match?.request.lines);
    const isLikeCall = couldBeFrom(call);
    const span = spanOf(call);
    return this.lines.flatMap((line) => {
      if (own.has(line)) return [{ ...line, guess: !isCertain }];
      const isDuringCall = overlap(span, { from: line.earliestAt, to: latestTime(line.at) });
      if (line.fields.tf_req_id !== undefined || !isDuringCall || !isLikeCall(line)) return [];
      const isRelevant = line.report ? mayExplain(line.report, call) : !this.isAboutOtherCall(line, call);
      return isRelevant ? [{ ...line, guess: true }] : [];
    });
  }

  /** Whether a line names values that only other calls have. */
  private isAboutOtherCall(line: LogLine, { id }: Call): boolean {
    if (this.calls.length === 1) return false;
    const named = wordsOfLine(line).flatMap((word) => this.callsByWord().get(word) ?? []);
    return named.length > 0 && named.every((call) => call.id !== id);
  }

  private callsByWord(): ReadonlyMap<string, Call> {
    this.wordOwners ??= soleOwners(this.calls, (call) => wordsOfCall(this.source.decode(call)));
    return this.wordOwners;
  }
}

/** The call that the finding about a launch's crash names, if there is one. */
export function recordedCulprit(recording: Recording, session: number, launch: number): KnownCulprit | undefined {
  const findings = recording.findings({ sessions: [session] });
  const crash = findings.find((finding) => finding.rule === "crash" && finding.launch === launch);
  if (!crash || crash.call === null) return undefined;
  return { call: crash.call, guess: flagOf(detailOf(crash, "guess")) };
}

/** Returns a function that gives the lines which a provider logged for a call. Calls of one batch share the work. */
export function callLogReader(recording: Recording): (call: Call) => CallLogLine[] {
  const callsByLaunch = new Map<number, Call[]>();
  const excerptsByBatch = new Map<number, LogExcerpt>();
  return (call) => {
    const ofLaunch = ensure(callsByLaunch, call.launch, () => [...recording.calls({ launch: call.launch })]);
    const sameKind = ofLaunch.filter((each) => kindOf(each) === kindOf(call));
    const batch = batchesOf(sameKind).find((each) => each.some(({ id }) => id === call.id)) ?? [call];
    const excerpt = ensure(excerptsByBatch, batch[0].id, () => {
      // The call that is named for a crash must be the one that gets the request that panicked.
      const mayHaveCrashed = batch.some(({ status }) => isUnanswered(status));
      const culprit = mayHaveCrashed ? recordedCulprit(recording, call.session, call.launch)?.call : undefined;
      return new LogExcerpt(recording, batch, sameKind, culprit);
    });
    return excerpt.linesOf(call);
  };
}

/** The lines that a provider logged for one call. */
export function callLogs(recording: Recording, call: Call): CallLogLine[] {
  return callLogReader(recording)(call);
}

/** Gives each HTTP exchange in a provider's log to its call. One that could belong to another call goes to none. */
import { Cache } from "../cache.js";
import { append, ensure, groupBy, only, unique } from "../collections.js";
import { HTTP_MARKER } from "../protocol/http-log.js";
import { batchesOf, kindOf, LogExcerpt, type LogSource } from "./call-logs.js";
import { type Exchange, exchangesIn, type LoggedExchange } from "./http.js";
import { couldBeFrom } from "./logged-requests.js";
import { printedLines } from "./logs.js";
import type { Recording } from "./recording.js";
import type { Call } from "./records.js";
import { latestTime, spanOf } from "./request-matching.js";
import { wordsIn, wordsOfCall } from "./words.js";

/** Core has ten calls in flight unless it is told otherwise, and each may be of another kind. */
const CALLS_KEPT = 64;

function hasHttp(source: LogSource, launch: number): boolean {
  for (const { text } of source.output(launch)) {
    if (HTTP_MARKER.test(text)) return true;
  }
  return false;
}

/** Finds the owners of one launch's exchanges, which must be asked for in order of time. */
class Owners {
  private readonly notStarted: Call[];
  private inFlight: Call[] = [];
  private readonly callsByKind: ReadonlyMap<string, Call[]>;
  private readonly batchesByKind = new Map<string, ReadonlyMap<Call, [Call, ...Call[]]>>();
  private readonly excerpts = new Cache<number, LogExcerpt>(CALLS_KEPT);
  private readonly words = new Cache<number, ReadonlySet<string>>(CALLS_KEPT);

  constructor(
    private readonly source: LogSource,
    calls: readonly Call[],
  ) {
    this.notStarted = calls.toSorted((a, b) => b.startedAt - a.startedAt);
    this.callsByKind = groupBy(calls, kindOf);
  }

  ownerOf(logged: LoggedExchange): Call | undefined {
    const candidates = this.callsDuring(logged).filter((call) => couldBeFrom(call)(logged.requestLine));
    if (candidates.length < 2) return candidates[0];
    const requestId = logged.requestLine.fields.tf_req_id;
    if (requestId === undefined) return this.onlyCallNamedIn(logged.exchange, candidates);
    return candidates.find((call) => this.requestIdOf(call) === requestId);
  }

  private callsDuring({ requestLine, responseLine = requestLine }: LoggedExchange): Call[] {
    const sentAt = latestTime(requestLine.at);
    while ((this.notStarted.at(-1)?.startedAt ?? Number.POSITIVE_INFINITY) <= sentAt) {
      this.inFlight.push(...this.notStarted.splice(-1));
    }
    this.inFlight = this.inFlight.filter((call) => spanOf(call).to >= requestLine.earliestAt);
    return this.inFlight.filter((call) => spanOf(call).to >= responseLine.earliestAt);
  }

  /** The id that the provider gave a call's request, if that is certain. */
  private requestIdOf(call: Call): unknown {
    const sameKind = this.callsByKind.get(kindOf(call)) ?? [];
    const batches = ensure(this.batchesByKind, kindOf(call), () => {
      return new Map(batchesOf(sameKind).flatMap((batch) => batch.map((member) => [member, batch] as const)));
    });
    const batch = batches.get(call) ?? [call];
    const match = this.excerpts.get(batch[0].id, () => new LogExcerpt(this.source, batch, sameKind)).matchOf(call);
    return match?.possibleCalls.length === 1 ? match.request.lines[0]?.fields.tf_req_id : undefined;
  }

  /** The call whose values have a word of the request that no other has, unless another call has such a word too. */
  private onlyCallNamedIn({ url, requestBody }: Exchange, candidates: readonly Call[]): Call | undefined {
    const wordsOf = (call: Call): ReadonlySet<string> =>
      this.words.get(call.id, () => new Set(wordsOfCall(this.source.decode(call))));
    const words = unique(wordsIn(`${url} ${requestBody}`));
    return only(unique(words.flatMap((word) => only(candidates.filter((call) => wordsOf(call).has(word))) ?? [])));
  }
}

/** By the id of the call. Undefined if the launch's log has no HTTP at all. */
export function exchangesByCall(
  recording: LogSource & Pick<Recording, "calls">,
  launch: number,
): Map<number, Exchange[]> | undefined {
  if (!hasHttp(recording, launch)) return undefined;
  const calls = [...recording.calls({ launch })].filter(({ method }) => method.role !== "plumbing");
  const owners = new Owners(recording, calls);
  const inOrder = exchangesIn(printedLines(recording, launch)).sort(
    (a, b) => a.requestLine.earliestAt - b.requestLine.earliestAt,
  );
  const byCall = new Map<number, Exchange[]>();
  for (const logged of inOrder) {
    const owner = owners.ownerOf(logged);
    if (owner) append(byCall, owner.id, logged.exchange);
  }
  return byCall;
}

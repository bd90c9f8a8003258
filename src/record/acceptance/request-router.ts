import { ensure, only, unique } from "../../collections.js";
import { namesOf } from "../../protocol/methods.js";
import type { TestLogEntry } from "../../protocol/test-log.js";
import type { LiveCall, LiveLaunch } from "../../proxy/addon.js";

interface SentCall {
  readonly call: LiveCall;
  readonly typeName: string;
  /** Whether it is known which request in the log this call is. */
  isMatched: boolean;
}

/** The entries of the log that have one request id. */
interface Request {
  /** The calls that it could be. */
  candidates: readonly SentCall[];
  /** Its entries wait here while the candidates are in several launches. */
  readonly held: TestLogEntry[];
  /** Whether the log shows that it has been received and not yet served. */
  isRunning: boolean;
}

/** The provider has another host and namespace in its own log than it may have for core. */
function providerName(address: unknown): string | undefined {
  return String(address).split("/").at(-1);
}

function fits(entry: TestLogEntry, { call, typeName, isMatched }: SentCall): boolean {
  const loggedType = entry.tf_resource_type ?? entry.tf_data_source_type;
  return (
    !isMatched &&
    providerName(entry.tf_provider_addr) === providerName(call.launch.provider) &&
    namesOf(call.method).some((name) => name === entry.tf_rpc) &&
    (loggedType === undefined || typeName === "" || loggedType === typeName)
  );
}

/**
 * Finds the launch that each entry of a provider belongs to. One file can hold the entries of several launches, as with
 * aliases, and even of several tests. A request is left out unless only one launch can have it.
 *
 * No clock is compared. Instead the log must be read up to date before each call starts and before it ends, so that a
 * request's entries are seen while its call is in flight.
 */
export class RequestRouter {
  private readonly inFlight = new Map<LiveCall, SentCall>();
  private readonly requests = new Map<unknown, Request>();
  private readonly undecided = new Set<Request>();

  constructor(private readonly deliver: (launch: LiveLaunch, entry: TestLogEntry) => void) {}

  /** The one launch that is serving a request, if there is just one. */
  get busyLaunch(): LiveLaunch | undefined {
    const calls = [...this.inFlight.keys()].filter(({ method }) => method.role !== "plumbing");
    return only(unique(calls.map(({ launch }) => launch)));
  }

  /** Only a call's first request counts. */
  requestSent(call: LiveCall, typeName: string): void {
    ensure(this.inFlight, call, () => ({ call, typeName, isMatched: false }));
  }

  /** A request that is still running cannot be that of a call which has been answered. */
  callEnded(call: LiveCall, wasAnswered: boolean): void {
    this.inFlight.delete(call);
    for (const request of this.undecided) {
      if (wasAnswered && request.isRunning) this.ruleOut(call, request);
    }
  }

  /** Takes an entry that has a request id. */
  add(entry: TestLogEntry): void {
    const request = ensure(this.requests, entry.tf_req_id, () => {
      const candidates = [...this.inFlight.values()].filter((sent) => fits(entry, sent));
      return { candidates, held: [], isRunning: false };
    });
    if (request.candidates.length === 0) return;
    if (entry["@message"] === "Received request") request.isRunning = true;
    if (entry["@message"] === "Served request") request.isRunning = false;
    request.held.push(entry);
    this.decide(request);
  }

  private ruleOut(call: LiveCall, request: Request): void {
    request.candidates = request.candidates.filter((sent) => sent.call !== call);
    this.decide(request);
  }

  private decide(request: Request): void {
    const launch = only(unique(request.candidates.map(({ call }) => call.launch)));
    if (!launch) {
      this.undecided.add(request);
      return;
    }
    this.undecided.delete(request);
    for (const entry of request.held.splice(0)) this.deliver(launch, entry);

    const match = only(request.candidates);
    if (!match || match.isMatched) return;
    match.isMatched = true;
    for (const other of this.undecided) this.ruleOut(match.call, other);
  }
}

import { ensure, only, unique } from "../../collections.js";
import { namesOf } from "../../protocol/methods.js";
import type { TestLogEntry } from "../../protocol/test-log.js";
import type { LiveCall, LiveLaunch } from "../../proxy/addon.js";

interface CallInFlight {
  readonly call: LiveCall;
  /** Anything that is the same for the calls of one session, and for no others. */
  readonly session: unknown;
  readonly typeName: string;
  /** Whether the log has shown the id of its request. */
  hasRequestId: boolean;
}

/** The provider has another host and namespace in its own log than it may have for core. */
function providerName(address: unknown): string | undefined {
  return String(address).split("/").at(-1);
}

function fits(entry: TestLogEntry, { call, typeName, hasRequestId }: CallInFlight): boolean {
  const loggedType = entry.tf_resource_type ?? entry.tf_data_source_type;
  return (
    !hasRequestId &&
    providerName(entry.tf_provider_addr) === providerName(call.launch.provider) &&
    namesOf(call.method).some((name) => name === entry.tf_rpc) &&
    (loggedType === undefined || typeName === "" || loggedType === typeName)
  );
}

/**
 * Tells which launch a provider's log entry belongs to. One file can hold the entries of several launches, and even of
 * several tests. No clock is compared: the log must be read up to date before each call starts and before it ends, so
 * that a request's first entry is seen while its call is in flight.
 */
export class RequestRouter {
  private readonly calls = new Map<LiveCall, CallInFlight>();
  private readonly launchesByRequest = new Map<unknown, readonly LiveLaunch[]>();

  /** Only a call's first request counts. */
  requestSent(call: LiveCall, session: unknown, typeName: string): void {
    ensure(this.calls, call, () => ({ call, session, typeName, hasRequestId: false }));
  }

  callEnded(call: LiveCall): void {
    this.calls.delete(call);
  }

  /** The launches for an entry that has a request id. */
  launchesOf(entry: TestLogEntry): readonly LiveLaunch[] {
    return ensure(this.launchesByRequest, entry.tf_req_id, () => this.matchRequest(entry));
  }

  /** The one launch that is serving a request, if there is just one. */
  get busyLaunch(): LiveLaunch | undefined {
    const requests = [...this.calls.keys()].filter(({ method }) => method.role !== "plumbing");
    return only(unique(requests.map(({ launch }) => launch)));
  }

  /**
   * If calls of several sessions fit, the request is left out. If calls of several launches in one session fit, as with
   * two aliases, each of those launches gets it: they are connections to the same process.
   */
  private matchRequest(entry: TestLogEntry): LiveLaunch[] {
    const candidates = [...this.calls.values()].filter((inFlight) => fits(entry, inFlight));
    const certain = only(candidates);
    if (certain) certain.hasRequestId = true;
    const isOneSession = unique(candidates.map(({ session }) => session)).length === 1;
    return isOneSession ? unique(candidates.map(({ call }) => call.launch)) : [];
  }
}

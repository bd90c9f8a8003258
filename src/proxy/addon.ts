/**
 * What the proxy tells addons, and what they can ask of it. Both engines, the splice and the interceptor, emit
 * these events in the order in which things happened. Times are milliseconds since the epoch.
 */
import type { Injection } from "../model/injection.js";
import type { Exit, OutputStream, TlsFacts, Usage } from "../model/records.js";
import type { WireAnswer } from "../plugin/server.js";
import type { Frame } from "../protocol/framing.js";
import type { Method } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";

export interface LaunchDetails {
  /** The provider's address. */
  readonly provider: string;
  /** Null for a provider that was already running, such as one under a debugger. */
  readonly binary: string | null;
  readonly version: string | null;
  /** Whether core sent a client certificate. */
  readonly mutualTls: boolean;
}

/** One provider process, or one connection to a provider that was already running. */
export interface LiveLaunch extends LaunchDetails {
  readonly startedAt: number;
  /** What its process had used when it was last measured. */
  readonly usage: Usage | undefined;
  /** Makes a call with an empty request, on a connection that core does not see. The answer goes to `answerFetched`. */
  fetch(method: Method): Promise<void>;
  /** Holds core's next requests until `work` is done, or for 30 seconds at most. */
  holdUntil(work: Promise<unknown>): void;
}

export interface LiveCall {
  readonly launch: LiveLaunch;
  readonly method: Method;
  readonly startedAt: number;
}

/** One gRPC message, as protobuf bytes. */
export interface LiveMessage extends Frame {
  readonly side: Side;
  readonly at: number;
}

export interface CallEnding {
  /** A gRPC status name, or `DROPPED` if the connection closed first. */
  readonly status: string;
  readonly statusMessage: string;
  readonly at: number;
}

export const CORE_INTERRUPTED = "core was interrupted";

/** A call that waits in the interceptor, where an addon can change it. */
export interface HeldCall {
  readonly call: LiveCall;
  /** The protobuf bytes that the provider gets. Changing them has no effect once it has answered. */
  request: Uint8Array;
  /** What core gets. If an addon sets this before the provider has the call, the provider never gets it. */
  answer: WireAnswer | undefined;
  /**
   * Aborts when the call must not wait any longer, since core or the provider has gone. If core was interrupted, the
   * reason is `CORE_INTERRUPTED`.
   */
  readonly released: AbortSignal;
  /** Has the recording say what was done to the call. */
  note(injection: Injection): void;
  /** Like `note`, for a wait. When `wait` has resolved, the recording also says how long it took. */
  noteWait(injection: Injection, wait: Promise<unknown>): Promise<void>;
}

/** The hooks that only watch. Traffic does not wait for them, and they may run some milliseconds after the event. */
export interface Events {
  launchStarted(launch: LiveLaunch): void;
  /** `handshake` is the provider's first line of output, or null if it was already running. */
  launchReady(launch: LiveLaunch, handshake: string | null, at: number): void;
  /** The proxy has TLS connections to both core and the provider. */
  launchSecured(launch: LiveLaunch, tls: TlsFacts): void;
  /** The proxy could not connect core to the provider. */
  launchFailed(launch: LiveLaunch, reason: string): void;
  /** The provider printed whole lines. The buffer is reused, so copy it to keep it. */
  outputPrinted(launch: LiveLaunch, stream: OutputStream, lines: Buffer): void;
  launchEnded(launch: LiveLaunch, exit: Exit, at: number): void;

  callStarted(call: LiveCall): void;
  /** Core has sent this message, or is being given it. */
  messageSent(call: LiveCall, message: LiveMessage): void;
  /** `injections` is all that has been done to the call so far. */
  callChanged(call: LiveCall, injections: readonly Injection[]): void;
  /** The provider got this request, or gave this response, in place of the one that core has. */
  providerMessageSent(call: LiveCall, message: LiveMessage): void;
  callEnded(call: LiveCall, ending: CallEnding): void;
  /** The provider answered a call that an addon made with `launch.fetch`. */
  answerFetched(launch: LiveLaunch, method: Method, message: Buffer): void;

  /** Something passed between core and a provider that addons were not told of. `description` is a sentence. */
  trafficMissed(description: string): void;
  /** The last event: the core command and all its launches have ended. */
  sessionEnded(): void;
}

/** A feature of the proxy, as the hooks that it has. A hook that throws is reported, and traffic goes on. */
export interface Addon extends Partial<Events> {
  /** Returns true to have a launch that would be spliced go through the interceptor instead. */
  needsInterceptor?(launch: LiveLaunch): boolean;
  /** Returns the protobuf bytes of an answer to give core in place of the provider's. Only the interceptor asks. */
  answerCall?(call: LiveCall): Buffer | undefined;
  /**
   * The provider gets the call when this resolves. If any addon has this hook, every launch is intercepted. It is not
   * called for go-plugin's own calls, or for a request that is a stream.
   */
  holdRequest?(held: HeldCall): Promise<void>;
  /** Core gets the provider's answer when this resolves. It is called after `holdRequest`, for one response with the status OK. */
  holdResponse?(held: HeldCall): Promise<void>;
}

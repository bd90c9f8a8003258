import { attempt } from "../errors.js";
import { CANCELLED_BY_CORE, DROPPED_BY } from "../model/records.js";
import { Deframer } from "../protocol/framing.js";
import { type Method, methodAt } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";
import { DROPPED, statusName } from "../protocol/status.js";
import type { LiveCall, LiveLaunch } from "./addon.js";
import type { Hooks } from "./hooks.js";

/** One end of a connection. */
export type Peer = "core" | "provider";

/** HTTP/2 error codes, from RFC 9113, section 7. */
export const NO_ERROR = 0;
export const REFUSED_STREAM = 7;
export const CANCEL = 8;

/** The status that a gRPC client gives a call whose stream was reset, where that is not INTERNAL. */
const STATUS_AFTER_RESET: Readonly<Record<number, string>> = { [REFUSED_STREAM]: "UNAVAILABLE", [CANCEL]: "CANCELLED" };

/** The headers with which a provider ends a call. */
export type Trailers = Readonly<Record<string, string | string[] | undefined>>;

export function statusIn(trailers: Trailers): string {
  return statusName(Number(trailers["grpc-status"]));
}

/** Turns what happens on one HTTP/2 stream into the events of a call. Both engines use it, so their events agree. */
export class ProxiedCall implements LiveCall {
  readonly method: Method;
  private readonly deframers: Readonly<Record<Side, Deframer>> = { request: new Deframer(), response: new Deframer() };
  private hasEnded = false;
  private isRequestRefused = false;

  constructor(
    private readonly hooks: Pick<Hooks, "emit">,
    readonly launch: LiveLaunch,
    path: string,
    readonly startedAt: number,
  ) {
    this.method = methodAt(path);
    hooks.emit("callStarted", this);
  }

  /** Takes the next bytes of the request or the response. */
  received(side: Side, data: Buffer, at: number): void {
    // The rest of a refused request may have been on its way. That message has been reported already.
    if (side === "request" && this.isRequestRefused) return;
    for (const { size, compressed, data: message } of this.deframers[side].push(data)) {
      this.hooks.emit("messageSent", this, { side, at, size, compressed, data: message });
    }
  }

  answered(trailers: Trailers, at: number): void {
    const status = statusIn(trailers);
    // A provider refuses an oversized request at its first bytes, and core never sends the rest. Its size is known.
    const refused = status === "RESOURCE_EXHAUSTED" ? this.deframers.request.unfinished : undefined;
    if (refused) {
      this.isRequestRefused = true;
      this.hooks.emit("messageSent", this, { ...refused, side: "request", at, data: undefined });
    }
    const encoded = String(trailers["grpc-message"] ?? "");
    this.end(status, attempt([URIError], () => decodeURIComponent(encoded)) ?? encoded, at);
  }

  /** One side ended the stream without a gRPC status. */
  reset(by: Peer, errorCode: number, at: number): void {
    if (by === "core") {
      this.end("CANCELLED", CANCELLED_BY_CORE, at);
      return;
    }
    const status = STATUS_AFTER_RESET[errorCode] ?? "INTERNAL";
    this.end(status, `the provider ended the stream with no status (HTTP/2 code ${errorCode})`, at);
  }

  /** One side closed the whole connection. */
  dropped(by: Peer, at: number): void {
    this.end(DROPPED, DROPPED_BY[by], at);
  }

  /** Only the first ending counts: a stream is often reset or dropped after it was answered. */
  private end(status: string, statusMessage: string, at: number): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.hooks.emit("callEnded", this, { status, statusMessage, at: Math.max(at, this.startedAt) });
  }
}

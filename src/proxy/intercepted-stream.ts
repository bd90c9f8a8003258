import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  constants,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { WireAnswer } from "../plugin/server.js";
import { frame } from "../protocol/framing.js";
import { STATUSES } from "../protocol/status.js";
import { logFailure, tryOrLog } from "../system/debug.js";
import { now, whenClosed } from "../system/timers.js";
import { CANCEL, type ProxiedCall, REFUSED_STREAM, statusIn } from "./call.js";

/** Node would add a `date` header, which the provider did not send. */
const AS_SENT = { sendDate: false };

/** Node closes a lost connection's streams as if each had been reset, and marks the connection a turn later. */
async function whenCauseIsKnown(closed: Promise<void>): Promise<void> {
  await closed;
  await nextTurn();
}

/** How a call is forwarded once its whole request has been read. */
export interface Forwarding {
  /** The bytes to send in place of core's. */
  readonly body: Buffer;
  /** Gets the bytes of an answer with the status OK before core does. It may return another answer. */
  readonly review?: (body: Buffer) => Promise<WireAnswer | undefined>;
}

/** One call in the interceptor: core's HTTP/2 stream, and the provider's once the call is forwarded. */
export class InterceptedStream {
  /** Resolves when core's stream has closed. */
  readonly closed: Promise<void>;
  /** Whether the whole answer has come. Core may not have received all of it yet. */
  isAnswered = false;
  /** Aborted to end any wait that an addon has put on the call. */
  readonly release = new AbortController();
  private isCopyingRequest = false;
  private readonly coreSession: ServerHttp2Stream["session"];

  constructor(
    private readonly core: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
    readonly call: ProxiedCall,
  ) {
    this.closed = whenClosed(core);
    this.coreSession = core.session;
  }

  /** All that core sends, or undefined if it gives up the call first. */
  async readRequest(): Promise<Buffer | undefined> {
    const { core } = this;
    const chunks: Buffer[] = [];
    this.copyRequest();
    core.on("data", (chunk: Buffer) => chunks.push(chunk));
    await this.requestEnded();
    return this.isCoreWaiting && !core.aborted ? Buffer.concat(chunks) : undefined;
  }

  /** Answers core in the provider's place. Resolves when the call has ended. */
  async answer(answer: WireAnswer): Promise<void> {
    this.copyRequest();
    // Core sends its whole request before it waits for an answer.
    await this.requestEnded();
    if (this.isCoreWaiting) this.sendAnswer(answer);
    await this.endWithCore();
  }

  /**
   * Forwards headers, bytes, trailers, resets and back-pressure both ways. Resolves when the call has ended. If the
   * provider's connection is lost, core's stream is left open: the caller drops core's whole connection instead.
   */
  async forward(session: ClientHttp2Session | undefined, forwarding?: Forwarding): Promise<void> {
    const { core, call } = this;
    this.copyRequest();
    if (core.destroyed || (forwarding && core.closed)) return this.endWithCore();
    const provider = tryOrLog("start a call", () => session?.request(this.headers, { endStream: false }));
    if (!session || !provider) {
      // A session that is closed but not destroyed is finishing its calls after a GOAWAY frame.
      if (session?.destroyed === false) this.resetCore(REFUSED_STREAM);
      else call.dropped("provider", now());
      return this.closed;
    }

    provider.on("error", logFailure("keep a stream to the provider"));
    if (forwarding) provider.end(forwarding.body);
    else this.forwardRequest(provider);
    if (forwarding?.review) this.reviewResponse(provider, forwarding.review);
    else this.forwardResponse(provider);
    void whenCauseIsKnown(whenClosed(provider)).then(() => {
      if (this.isAnswered || core.destroyed) return;
      if (session.destroyed) call.dropped("provider", now());
      else this.resetCore(provider.rstCode);
    });
    await this.endWithCore(session);
    if (!provider.closed) provider.close(core.rstCode || CANCEL);
  }

  private get isCoreWaiting(): boolean {
    return !this.core.destroyed && !this.core.closed;
  }

  private async requestEnded(): Promise<void> {
    const { core } = this;
    if (!core.readableEnded) await Promise.race([new Promise((resolve) => core.on("end", resolve)), this.closed]);
  }

  private copyRequest(): void {
    if (this.isCopyingRequest) return;
    this.isCopyingRequest = true;
    this.core.on("data", (chunk: Buffer) => this.call.received("request", chunk, now()));
  }

  private forwardRequest(provider: ClientHttp2Stream): void {
    const { core } = this;
    core.pipe(provider, { end: false });
    core.on("end", () => {
      // Node also ends a stream that was reset, which the provider must not take for a complete request.
      if (!core.aborted && !core.rstCode) provider.end();
    });
  }

  private forwardResponse(provider: ClientHttp2Stream): void {
    const { core, call } = this;
    provider.on("response", (headers, flags) => {
      const isTrailersOnly = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
      if (isTrailersOnly) this.deliver(provider, headers, () => core.respond(headers, { ...AS_SENT, endStream: true }));
      // The answer is recorded even if core has gone, or the call would end as OK with no response.
      provider.on("data", (chunk: Buffer) => call.received("response", chunk, now()));
      if (isTrailersOnly || !this.isCoreWaiting) return;
      core.respond(headers, { ...AS_SENT, waitForTrailers: true });
      provider.pipe(core, { end: false });
    });

    let trailers: IncomingHttpHeaders | undefined;
    provider.on("trailers", (received: IncomingHttpHeaders) => {
      trailers = received;
      core.on("wantTrailers", () => core.sendTrailers(received));
    });
    provider.on("end", () => {
      if (trailers) this.deliver(provider, trailers, () => core.end());
    });
  }

  /** Like `forwardResponse`, but core gets nothing until the whole answer has come, and has been reviewed. */
  private reviewResponse(provider: ClientHttp2Stream, review: NonNullable<Forwarding["review"]>): void {
    const chunks: Buffer[] = [];
    let trailers: IncomingHttpHeaders | undefined;
    provider.on("response", (headers, flags) => {
      const isTrailersOnly = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
      if (isTrailersOnly) this.finish(headers, () => this.core.respond(headers, { ...AS_SENT, endStream: true }));
    });
    provider.on("data", (chunk: Buffer) => chunks.push(chunk));
    provider.on("trailers", (received: IncomingHttpHeaders) => {
      trailers = received;
    });
    provider.on("end", async () => {
      if (!trailers) return;
      this.isAnswered = true;
      const body = Buffer.concat(chunks);
      const replacement = statusIn(trailers) === "OK" ? await review(body) : undefined;
      if (replacement) this.sendAnswer(replacement);
      else this.send(body, trailers);
    });
  }

  private sendAnswer({ messages, status, statusMessage }: WireAnswer): void {
    const trailers = { "grpc-status": String(STATUSES.indexOf(status)) };
    const message = statusMessage === "" ? {} : { "grpc-message": encodeURIComponent(statusMessage) };
    this.send(Buffer.concat(messages.map(frame)), { ...trailers, ...message });
  }

  /** Gives core a whole answer. It is recorded even if core has gone. */
  private send(body: Buffer, trailers: IncomingHttpHeaders): void {
    const { core, call } = this;
    call.received("response", body, now());
    this.finish(trailers, () => {
      core.respond({ ":status": 200, "content-type": "application/grpc" }, { ...AS_SENT, waitForTrailers: true });
      core.on("wantTrailers", () => core.sendTrailers(trailers));
      core.end(body);
    });
  }

  /** Passes the provider's status on to core with `send`. */
  private deliver(provider: ClientHttp2Stream, trailers: IncomingHttpHeaders, send: () => void): void {
    const { core, call } = this;
    this.isAnswered = true;
    // A provider refuses an oversized request at its first bytes. The rest is read first, to show what made it so large.
    const isOversized = statusIn(trailers) === "RESOURCE_EXHAUSTED" && !call.method.requestStream;
    if (isOversized && !core.readableEnded) {
      core.unpipe(provider);
      core.on("end", () => this.finish(trailers, send));
      core.resume();
    } else {
      this.finish(trailers, send);
    }
  }

  private finish(trailers: IncomingHttpHeaders, send: () => void): void {
    this.isAnswered = true;
    this.call.answered(trailers, now());
    if (this.isCoreWaiting) send();
  }

  private resetCore(errorCode: number): void {
    this.call.reset("provider", errorCode, now());
    this.core.close(errorCode);
  }

  /** Waits for core's stream to close, and ends the call then if nothing else has ended it. */
  async endWithCore(provider?: ClientHttp2Session): Promise<void> {
    await whenCauseIsKnown(this.closed);
    const isConnectionOpen = this.coreSession?.destroyed === false;
    if (isConnectionOpen) this.call.reset("core", this.core.rstCode, now());
    else this.call.dropped(provider?.destroyed && !this.isAnswered ? "provider" : "core", now());
  }
}

/** Finds the gRPC calls in a copy of both directions of one HTTP/2 connection. It does no I/O. */
import { NO_ERROR, type Peer, type ProxiedCall, REFUSED_STREAM } from "./call.js";
import { type Http2Frame, Http2FrameReader } from "./http2-frames.js";

/** Calls that end in one chunk get times this far apart. That keeps their order, by which log lines are matched to them. */
const ENDING_STEP_MS = 0.001;

export class CallParser {
  private readonly readers: Readonly<Record<Peer, Http2FrameReader>> = {
    core: new Http2FrameReader("client", (frame) => this.readCoreFrame(frame)),
    provider: new Http2FrameReader("server", (frame) => this.readProviderFrame(frame)),
  };
  /** By stream id, the calls in which each side may still send. The two directions of a stream end separately. */
  private readonly sending = { core: new Map<number, ProxiedCall>(), provider: new Map<number, ProxiedCall>() };
  private newestStream = 0;
  /** After a GOAWAY frame, the provider ignores streams with a higher id than this. */
  private lastAcceptedStream = Number.POSITIVE_INFINITY;
  /** When the bytes that are being parsed were sent. */
  private at = 0;
  private hasProviderLeft = false;

  constructor(private readonly startCall: (path: string, at: number) => ProxiedCall) {}

  /** Takes the next bytes from one side. It throws if they are malformed, and must then be given no more. */
  push(from: Peer, chunk: Buffer, at: number): void {
    this.at = at;
    this.readers[from].push(chunk);
  }

  /** Core cancels its calls when a provider exits. From now on, such a call counts as dropped by the provider. */
  providerLeft(): void {
    this.hasProviderLeft = true;
  }

  /** Ends the calls that were still unanswered when one side closed the connection. */
  close(by: Peer, at: number): void {
    for (const call of this.sending.provider.values()) call.dropped(by, at);
    this.sending.core.clear();
    this.sending.provider.clear();
  }

  private readCoreFrame(frame: Http2Frame): void {
    const { at, sending } = this;
    // A client's GOAWAY is about streams that the server started, and gRPC has none.
    if (frame.kind === "goaway") return;
    if (frame.kind === "headers" && frame.stream > this.newestStream)
      this.openStream(frame.stream, frame.headers[":path"]);
    if (frame.kind === "data") sending.core.get(frame.stream)?.received("request", frame.data, at);
    if (frame.kind === "reset") {
      const call = sending.provider.get(frame.stream);
      if (this.hasProviderLeft) call?.dropped("provider", at);
      else call?.reset("core", frame.errorCode, at);
      sending.provider.delete(frame.stream);
    }
    if (frame.kind === "reset" || frame.endsStream) sending.core.delete(frame.stream);
  }

  private readProviderFrame(frame: Http2Frame): void {
    if (frame.kind === "goaway") {
      this.lastAcceptedStream = frame.lastStream;
      this.refuseIgnoredStreams();
      return;
    }
    const call = this.sending.provider.get(frame.stream);
    if (!call) return;
    if (frame.kind === "data") call.received("response", frame.data, this.at);
    if (frame.kind !== "reset" && !frame.endsStream) return;

    this.sending.provider.delete(frame.stream);
    if (frame.kind === "headers") call.answered(frame.headers, this.at);
    else call.reset("provider", frame.kind === "reset" ? frame.errorCode : NO_ERROR, this.at);
    this.at += ENDING_STEP_MS;
  }

  private openStream(stream: number, path = ""): void {
    const call = this.startCall(path, this.at);
    this.newestStream = stream;
    this.sending.core.set(stream, call);
    this.sending.provider.set(stream, call);
    // Core can start a call while the provider's GOAWAY is on its way.
    if (stream > this.lastAcceptedStream) this.refuseIgnoredStreams();
  }

  private refuseIgnoredStreams(): void {
    for (const [stream, call] of this.sending.provider) {
      if (stream <= this.lastAcceptedStream) continue;
      this.sending.provider.delete(stream);
      call.reset("provider", REFUSED_STREAM, this.at);
    }
  }
}

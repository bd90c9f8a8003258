import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  constants,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import { attemptAnything } from "../errors.js";
import { DROPPED_BY } from "../model/records.js";
import { Deframer } from "../protocol/framing.js";
import { methodAt } from "../protocol/methods.js";
import type { Side } from "../protocol/slots.js";
import { DROPPED, statusName } from "../protocol/status.js";
import type { CallWriter } from "../store/writer.js";

export type CallTap = Pick<CallWriter, "message" | "end">;

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_REFUSED_STREAM } = constants;

/** Node would add a `date` header. */
const AS_SENT = { sendDate: false };

/** What a gRPC client makes of a stream that was reset. */
const RESET_STATUSES: Readonly<Record<number, string>> = {
  [NGHTTP2_CANCEL]: "CANCELLED",
  [NGHTTP2_REFUSED_STREAM]: "UNAVAILABLE",
};

export function tapMessages(stream: NodeJS.ReadableStream, side: Side, call: Pick<CallTap, "message">): void {
  const deframer = new Deframer();
  stream.on("data", (chunk: Buffer) => {
    for (const frame of deframer.push(chunk)) call.message(side, frame);
  });
}

function endWithStatus(call: CallTap, headers: IncomingHttpHeaders): void {
  const message = String(headers["grpc-message"] ?? "");
  call.end(statusName(Number(headers["grpc-status"])), attemptAnything(() => decodeURIComponent(message)) ?? message);
}

/**
 * Forwards one HTTP/2 stream both ways: headers, bytes, trailers, resets and back-pressure. It never invents
 * an ending: when the provider's connection is lost, the stream is left for the caller to drop with core's.
 * `onAnswered` is called when the provider has said all that it will.
 */
export function relayStream(
  core: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  upstream: ClientHttp2Session,
  call: CallTap,
  onAnswered: () => void,
): void {
  const connection = core.session;
  const provider: ClientHttp2Stream | undefined = core.destroyed
    ? undefined
    : attemptAnything(() => upstream.request(headers, { endStream: false }));
  tapMessages(core, "request", call);
  if (!provider) {
    call.end(DROPPED, core.destroyed ? DROPPED_BY.core : DROPPED_BY.provider);
    return;
  }

  let trailers: IncomingHttpHeaders | undefined;
  let isAnswered = false;
  const answer = (status: IncomingHttpHeaders, send: () => void): void => {
    isAnswered = true;
    onAnswered();
    const finish = (): void => {
      endWithStatus(call, status);
      if (!core.destroyed && !core.closed) send();
    };
    // A provider refuses a message that is too large at its first bytes. The rest says what made it so.
    const isTooLarge = statusName(Number(status["grpc-status"])) === "RESOURCE_EXHAUSTED";
    if (isTooLarge && !core.readableEnded && isUnary(headers)) core.unpipe(provider).on("end", finish).resume();
    else finish();
  };

  core.pipe(provider, { end: false });
  core.on("end", () => !core.aborted && !core.rstCode && provider.end());
  core.on("wantTrailers", () => trailers && core.sendTrailers(trailers));
  core.on("close", () =>
    // Whether the whole connection went is known only after its streams have closed.
    setImmediate(() => {
      if (connection?.destroyed)
        call.end(DROPPED, upstream.destroyed && !isAnswered ? DROPPED_BY.provider : DROPPED_BY.core);
      else call.end("CANCELLED", "core cancelled the call");
      if (!provider.closed) provider.close(core.rstCode || NGHTTP2_CANCEL);
    }),
  );

  provider.on("error", () => {});
  provider.on("response", (response, flags) => {
    const isTrailersOnly = (flags & NGHTTP2_FLAG_END_STREAM) !== 0;
    if (isTrailersOnly) answer(response, () => core.respond(response, { ...AS_SENT, endStream: true }));
    if (isTrailersOnly || core.destroyed || core.closed) {
      provider.resume();
      return;
    }
    core.respond(response, { ...AS_SENT, waitForTrailers: true });
    tapMessages(provider, "response", call);
    provider.pipe(core, { end: false });
  });
  provider.on("trailers", (received: IncomingHttpHeaders) => {
    trailers = received;
  });
  provider.on("end", () => trailers && answer(trailers, () => core.end()));
  provider.on("close", () =>
    setImmediate(() => {
      if (isAnswered || core.destroyed) return;
      if (upstream.destroyed) return call.end(DROPPED, DROPPED_BY.provider);
      call.end(
        RESET_STATUSES[provider.rstCode] ?? "INTERNAL",
        `the provider ended the stream with no status (HTTP/2 code ${provider.rstCode})`,
      );
      core.close(provider.rstCode);
    }),
  );
}

function isUnary(headers: IncomingHttpHeaders): boolean {
  return !methodAt(headers[":path"] ?? "").requestStream;
}

/**
 * The engine for launches in which a call may be answered or changed by an addon, or must be seen before its provider is
 * chosen. It is an HTTP/2 server to core and an HTTP/2 client to the provider. It never decodes a message.
 */

import {
  type ClientHttp2Session,
  connect,
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Stream,
} from "node:http2";
import type { Socket } from "node:net";
import { isLongLivedStream, type Method, methodAt } from "../protocol/methods.js";
import { logFailure } from "../system/debug.js";
import { now, whenClosed } from "../system/timers.js";
import { CORE_INTERRUPTED } from "./addon.js";
import { canBeHeld, serveHeld } from "./held-call.js";
import { InterceptedStream } from "./intercepted-stream.js";
import type { ProxiedLaunch } from "./launch.js";

/** HTTP/2's default window of 64 KiB would cost a round trip for each 64 KiB of a large value. */
const STREAM_WINDOW_BYTES = 4 * 1024 * 1024;
const CONNECTION_WINDOW_BYTES = 4 * STREAM_WINDOW_BYTES;
/** grpc-go's limit, which a long error message in `grpc-message` can need. */
const MAX_HEADER_BYTES = 16 * 1024 * 1024;

const SESSION_OPTIONS = {
  // In megabytes. Node's default of 10 would refuse new streams while a large message is in flight.
  maxSessionMemory: 1024,
  maxSendHeaderBlockLength: MAX_HEADER_BYTES,
  settings: { initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEADER_BYTES },
};

/** One of core's connections, once it is known which launch it belongs to. */
class RoutedConnection {
  private readonly provider: Promise<ClientHttp2Session | undefined>;
  private readonly openStreams = new Map<InterceptedStream, Promise<void>>();

  constructor(
    private readonly core: Socket,
    private readonly launch: ProxiedLaunch,
  ) {
    this.provider = this.connect();
  }

  accept(core: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    const call = this.launch.startCall(headers[":path"] ?? "", now());
    // After Ctrl-C, core waits for the calls in flight.
    if (call.method.kind === "StopProvider") this.releaseHeldCalls(CORE_INTERRUPTED);
    const stream = new InterceptedStream(core, headers, call);
    const served = this.serve(stream).finally(() => this.openStreams.delete(stream));
    this.openStreams.set(stream, served);
  }

  /** Call this once core has left. The provider's side stays open until every call has noted who left first. */
  async close(): Promise<void> {
    await Promise.all(this.openStreams.values());
    (await this.provider)?.destroy();
  }

  private async connect(): Promise<ClientHttp2Session | undefined> {
    const { launch } = this;
    const socket = await launch.connectFor(this.core);
    if (!socket) {
      void this.dropCore();
      return undefined;
    }
    const session = connect("http://localhost", { ...SESSION_OPTIONS, createConnection: () => socket });
    session.on("connect", () => {
      if (!session.destroyed) session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    });
    session.on("remoteSettings", () => {
      launch.hasProviderSentData = true;
    });
    session.on("error", (error) => launch.connectionLost(error));
    session.on("close", () => {
      // Once core has left, it is tfwire that closes this session.
      if (!this.core.destroyed) launch.connectionLost();
      this.releaseHeldCalls();
      void this.dropCore();
    });
    return session;
  }

  private async serve(stream: InterceptedStream): Promise<void> {
    const { hooks } = this.launch;
    const answer = hooks.answerCall(stream.call);
    if (answer) return stream.answer({ messages: [answer], status: "OK", statusMessage: "" });
    const provider = await this.provider;
    if (this.launch.hold) await Promise.race([this.launch.hold, stream.closed]);
    if (hooks.holdsCalls && canBeHeld(stream.call.method)) return serveHeld(stream, provider, hooks);
    return stream.forward(provider);
  }

  private releaseHeldCalls(reason?: string): void {
    for (const stream of this.openStreams.keys()) stream.release.abort(reason);
  }

  /**
   * Closes the socket and not the HTTP/2 session. That would reset each stream first, and core would then report
   * "Plugin error" where a direct run reports "Plugin did not respond".
   */
  private async dropCore(): Promise<void> {
    if (this.core.destroyed) return;
    const deliveries = [...this.openStreams.keys()].filter(({ isAnswered }) => isAnswered).map(({ closed }) => closed);
    await this.launch.beforeDroppingCore(deliveries);
    this.core.destroy();
  }
}

/**
 * Serves one of core's connections. Resolves when both sides are closed and addons have had all its events.
 * `route` is called at the first call that asks something, so a connection that core only probes gets no launch.
 */
export async function intercept(core: Socket, route: (first: Method) => ProxiedLaunch): Promise<void> {
  const session = performServerHandshake(core, SESSION_OPTIONS);
  session.on("error", logFailure("keep core's connection"));
  session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);

  let connection: RoutedConnection | undefined;
  const waiting: { stream: ServerHttp2Stream; headers: IncomingHttpHeaders }[] = [];
  session.on("stream", (stream, headers) => {
    stream.on("error", logFailure("keep a stream from core"));
    waiting.push({ stream, headers });
    const method = methodAt(headers[":path"] ?? "");
    if (!connection && isLongLivedStream(method)) return;
    connection ??= new RoutedConnection(core, route(method));
    for (const each of waiting.splice(0)) connection.accept(each.stream, each.headers);
  });

  await whenClosed(core);
  await connection?.close();
}

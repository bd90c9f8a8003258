import {
  type ClientHttp2Session,
  connect,
  createServer,
  type IncomingHttpHeaders,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from "node:http2";
import { createServer as createListener, type Server, type Socket } from "node:net";
import { attemptAnything, errorCode, reasonOf } from "../errors.js";
import { DROPPED_BY } from "../model/records.js";
import { listen } from "../plugin/sockets.js";
import { describeTls, type MutualTls, secureServer } from "../plugin/tls.js";
import { frame } from "../protocol/framing.js";
import type { Endpoint } from "../protocol/handshake.js";
import { isMainSchema, isStandingStream, METHODS, type Method, methodAt } from "../protocol/methods.js";
import { DROPPED } from "../protocol/status.js";
import { CallWriter, type LaunchWriter } from "../store/writer.js";
import { within } from "../system/timers.js";
import { relayStream, tapMessages } from "./relay-stream.js";

/** The provider's side of one of core's connections. */
export interface Route {
  readonly launch: LaunchWriter;
  readonly socket: Promise<Socket>;
  /** Resolves once a provider that has gone has been reported, so that core hears of the panic before the silence. */
  readonly reported?: Promise<unknown>;
  /** Shutdown is answered here, and never reaches the provider. */
  readonly shieldsProvider?: boolean;
  readonly onClose?: () => void;
}

export interface RelayOptions {
  /** Without this, the relay serves plaintext. With it, it accepts only the holder of core's certificate. */
  readonly tls?: MutualTls;
  /** Called at a connection's first call that asks something, so core's probes are never routed. */
  readonly route: (first: Method) => Route;
}

/** HTTP/2's default window of 64 KiB would cost a round trip for each 64 KiB of a large value. */
const WINDOW_BYTES = 4 * 1024 * 1024;
const SESSION_OPTIONS = {
  maxSessionMemory: 1024,
  maxSendHeaderBlockLength: 16 * 1024 * 1024,
  settings: { initialWindowSize: WINDOW_BYTES, maxHeaderListSize: 16 * 1024 * 1024 },
};

/** How long core's connection is kept after the provider's is lost, for answers on their way and for the crash report. */
const LAST_WORDS_MS = 500;
/** A schema that takes longer to come is done without: the run matters more. */
const SCHEMA_PATIENCE_MS = 30_000;

/** Accepts core's connections, and relays each to a provider while recording it. It never decodes a message. */
export class Relay {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();

  constructor({ tls, route }: RelayOptions) {
    const server = createServer(SESSION_OPTIONS);
    const accept = (socket: Socket): void => {
      server.once("session", (session) => serve(session, socket, route)).emit("connection", socket);
    };
    this.server = tls ? secureServer(tls, accept) : createListener(accept);
    this.server.on("connection", (socket) => {
      this.sockets.add(socket.setNoDelay().on("close", () => this.sockets.delete(socket)));
    });
  }

  listen(endpoint: Endpoint): Promise<Endpoint> {
    return listen(this.server, endpoint);
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}

function serve(session: ServerHttp2Session, socket: Socket, route: RelayOptions["route"]): void {
  let connection: Connection | undefined;
  const held: [ServerHttp2Stream, IncomingHttpHeaders][] = [];
  session.on("error", () => {});
  session.setLocalWindowSize(WINDOW_BYTES * 4);
  session.on("stream", (stream, headers) => {
    const method = methodAt(headers[":path"] ?? "");
    held.push([stream.on("error", () => {}), headers]);
    if (!connection && isStandingStream(method)) return;
    connection ??= new Connection(session, socket, route(method));
    for (const each of held.splice(0)) connection.relay(...each);
  });
}

class Connection {
  private readonly upstream: Promise<ClientHttp2Session | undefined>;
  private schemaFetched: Promise<unknown> | undefined;
  private isShuttingDown = false;
  private hasAnswered = false;
  /** Answers that the provider has finished, and that core has yet to receive whole. */
  private readonly deliveries = new Set<Promise<unknown>>();

  constructor(
    private readonly core: ServerHttp2Session,
    private readonly coreSocket: Socket,
    private readonly route: Route,
  ) {
    const { launch, socket, onClose } = route;
    const coreLeg = attemptAnything(() => describeTls(coreSocket));
    this.upstream = socket
      .then((connected) => {
        // With TLS 1.3, a provider that refuses our certificate says so only after the handshake: by now, or in a moment.
        if (connected.destroyed) throw connected.errored ?? new Error("it closed the connection");
        if (coreLeg) launch.secured({ core: coreLeg, provider: describeTls(connected) });
        const session = connect("http://localhost", { ...SESSION_OPTIONS, createConnection: () => connected });
        session.on("connect", () => session.setLocalWindowSize(WINDOW_BYTES * 4));
        session.on("error", (error) => {
          if (!this.hasAnswered && /SSL|TLS|HTTP2/.test(errorCode(error) ?? "")) launch.failed(reasonOf(error));
        });
        return session.on("close", () => this.dropCore());
      })
      .catch((error: unknown) => {
        launch.failed(reasonOf(error));
        void this.dropCore();
        return undefined;
      });
    core.on("close", async () => {
      const upstream = await this.upstream;
      // After the calls have noted that it was core who left.
      setImmediate(() => setImmediate(() => upstream?.destroy()));
      onClose?.();
    });
  }

  async relay(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const call = new CallWriter(this.route.launch, headers[":path"] ?? "");
    if (call.method.kind === "Shutdown") this.isShuttingDown = true;
    if (call.method.kind === "Shutdown" && this.route.shieldsProvider) return answerEmpty(stream, call);
    const upstream = await this.upstream;
    if (!upstream) return call.end(DROPPED, DROPPED_BY.provider);
    if (call.method.subject && !this.route.launch.session.described.has(this.route.launch.provider)) {
      this.schemaFetched ??= within(SCHEMA_PATIENCE_MS, this.fetchSchemas(upstream, call.method));
      await this.schemaFetched;
    }
    relayStream(stream, headers, upstream, call, () => {
      this.hasAnswered = true;
      const delivered: Promise<unknown> = new Promise((resolve) => stream.on("close", resolve)).then(() =>
        this.deliveries.delete(delivered),
      );
      this.deliveries.add(delivered);
    });
  }

  /** Core asks for a schema once per command, which may have been before we were listening. */
  private async fetchSchemas(upstream: ClientHttp2Session, like: Method): Promise<void> {
    const service = like.path.slice(0, like.path.lastIndexOf("/") + 1);
    const wanted = METHODS.filter(
      (method) =>
        method.path.startsWith(service) && (isMainSchema(method) || method.kind === "GetResourceIdentitySchemas"),
    );
    for (const method of wanted) {
      const stream = attemptAnything(() =>
        upstream.request({
          ":method": "POST",
          ":path": method.path,
          "content-type": "application/grpc",
          te: "trailers",
        }),
      );
      if (!stream) return;
      tapMessages(stream, "response", { message: (_side, { data }) => data && this.route.launch.schema(method, data) });
      await new Promise((resolve) =>
        stream
          .on("error", resolve)
          .on("close", resolve)
          .end(frame(Buffer.alloc(0))),
      );
    }
  }

  /** Destroying the session would reset its streams first, which core logs, and which turns core's "Plugin did not respond" into "Plugin error". */
  private async dropCore(): Promise<void> {
    if (this.core.destroyed) return;
    await within(LAST_WORDS_MS, Promise.all([...this.deliveries, !this.isShuttingDown && this.route.reported]));
    this.coreSocket.destroy();
  }
}

function answerEmpty(stream: ServerHttp2Stream, call: CallWriter): void {
  stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
  stream
    .on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }))
    .resume()
    .end(frame(Buffer.alloc(0)));
  call.end("OK");
}

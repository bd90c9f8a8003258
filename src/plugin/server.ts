import { createServer, type Socket } from "node:net";
import { Server, ServerCredentials, type ServerDuplexStream } from "@grpc/grpc-js";
import { reasonOf } from "../errors.js";
import type { Endpoint } from "../protocol/handshake.js";
import { isStandingStream, METHODS, type Method } from "../protocol/methods.js";
import { STATUSES } from "../protocol/status.js";
import { asBuffer } from "../values/value.js";
import { asIs, GRPC_OPTIONS } from "./grpc-options.js";
import { listen } from "./sockets.js";

/** How a call ends, in bytes. */
export interface WireAnswer {
  readonly messages: readonly Uint8Array[];
  readonly status: string;
  readonly statusMessage: string;
}

export type CallHandler = (method: Method, requests: readonly Buffer[]) => WireAnswer | Promise<WireAnswer>;

export interface PluginServer {
  readonly endpoint: Endpoint;
  close(): void;
}

const SERVED = METHODS.filter((method) => !isStandingStream(method));

/** On the wire every kind of call is a two-way stream, so one function serves them all. */
function serveCall(method: Method, call: ServerDuplexStream<Buffer, Buffer>, handle: CallHandler): void {
  const requests: Buffer[] = [];
  call.on("data", (message: Buffer) => requests.push(message));
  call.on("end", async () => {
    const failure = (error: unknown): WireAnswer => ({
      messages: [],
      status: "INTERNAL",
      statusMessage: reasonOf(error),
    });
    const { messages, status, statusMessage } = await Promise.resolve()
      .then(() => handle(method, requests))
      .catch(failure);
    for (const message of messages) call.write(asBuffer(message));
    if (status === "OK") call.end();
    else call.emit("error", { code: STATUSES.indexOf(status), details: statusMessage });
  });
}

/** Serves the plugin protocols in plaintext. Each connection stands for one provider process, and gets its own handler. */
export async function servePlugin(endpoint: Endpoint, connect: () => CallHandler): Promise<PluginServer> {
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    const [server, handle] = [new Server(GRPC_OPTIONS), connect()];
    for (const method of SERVED)
      server.register(
        method.path,
        (call: ServerDuplexStream<Buffer, Buffer>) => serveCall(method, call, handle),
        asIs,
        asIs,
        "bidi",
      );
    sockets.add(socket.setNoDelay());
    socket
      .on("error", () => {})
      .on("close", () => {
        sockets.delete(socket);
        server.forceShutdown();
      });
    server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection(socket);
  });
  return {
    endpoint: await listen(listener, endpoint),
    close: () => {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

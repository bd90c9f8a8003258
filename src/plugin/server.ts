/** A gRPC server that takes the place of a plugin. */
import { createServer, type Socket } from "node:net";
import { Server, ServerCredentials, type ServerDuplexStream } from "@grpc/grpc-js";
import { reasonOf } from "../errors.js";
import type { Endpoint } from "../protocol/handshake.js";
import { isLongLivedStream, METHODS, type Method } from "../protocol/methods.js";
import { STATUSES } from "../protocol/status.js";
import { logFailure } from "../system/debug.js";
import { asBuffer } from "../values/value.js";
import { GRPC_OPTIONS, passBytes } from "./grpc-options.js";
import { listen } from "./sockets.js";

/** The outcome of a call: its responses, as bytes, and its gRPC status. */
export interface WireAnswer {
  readonly messages: readonly Uint8Array[];
  /** A name from `STATUSES`. */
  readonly status: string;
  readonly statusMessage: string;
}

/** Answers one call, once all of its requests have arrived. If it throws, the call ends with the status INTERNAL. */
export type CallHandler = (method: Method, requests: readonly Buffer[]) => WireAnswer | Promise<WireAnswer>;

export interface PluginServer {
  readonly endpoint: Endpoint;
  /** Stops listening, and drops every connection. */
  close(): void;
}

type ServerCall = ServerDuplexStream<Buffer, Buffer>;

/** Core accepts UNIMPLEMENTED for go-plugin's two long-lived streams. */
const SERVED_METHODS = METHODS.filter((method) => !isLongLivedStream(method));

async function answerCall(method: Method, requests: readonly Buffer[], handle: CallHandler): Promise<WireAnswer> {
  try {
    return await handle(method, requests);
  } catch (error) {
    return { messages: [], status: "INTERNAL", statusMessage: reasonOf(error) };
  }
}

/** On the wire every kind of call is a two-way stream, so this one function serves them all. */
function serveCall(method: Method, call: ServerCall, handle: CallHandler): void {
  const requests: Buffer[] = [];
  call.on("data", (message: Buffer) => requests.push(message));
  call.on("end", async () => {
    const { messages, status, statusMessage } = await answerCall(method, requests, handle);
    for (const message of messages) call.write(asBuffer(message));
    // In grpc-js, a server sends any other status by emitting it as an error.
    if (status === "OK") call.end();
    else call.emit("error", { code: STATUSES.indexOf(status), details: statusMessage });
  });
}

/** grpc-js does not tell a handler which connection a call came on, so each connection gets a server of its own. */
function serveConnection(socket: Socket, handle: CallHandler): void {
  const server = new Server(GRPC_OPTIONS);
  for (const method of SERVED_METHODS) {
    const serve = (call: ServerCall): void => serveCall(method, call, handle);
    server.register(method.path, serve, passBytes, passBytes, "bidi");
  }
  socket.setNoDelay();
  socket.on("error", logFailure("keep a connection from core open"));
  socket.on("close", () => server.forceShutdown());
  server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection(socket);
}

/**
 * Serves both protocols in plaintext. Each connection stands for one provider process, and gets a handler of its own.
 */
export async function servePlugin(endpoint: Endpoint, createHandler: () => CallHandler): Promise<PluginServer> {
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
    serveConnection(socket, createHandler());
  });
  return {
    endpoint: await listen(listener, endpoint),
    close: () => {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

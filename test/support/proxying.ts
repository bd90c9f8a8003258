/** The proxy's engines between a bare HTTP/2 client and server, with an addon that notes every event. */
import { connect, createServer } from "node:http2";
import { onTestFinished, vi } from "vitest";
import { ANY_LOOPBACK_PORT, connectTo, listen } from "../../src/plugin/sockets.js";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";
import { intercept } from "../../src/proxy/interceptor.js";
import { ProxiedLaunch } from "../../src/proxy/launch.js";
import { Listener } from "../../src/proxy/listener.js";
import { splice } from "../../src/proxy/splice.js";

export const ENGINES = { splice, interceptor: (core, launch) => intercept(core, () => launch) };

export const LAUNCH = { provider: "a/b", binary: "/bin/provider", version: null, mutualTls: false };

export const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });

export const ignore = () => {};

/** An addon, and what it has been told. */
export function watcher() {
  const seen = { calls: [], failures: [], gaps: [], fetched: [] };
  const byCall = new Map();
  const addon = {
    callStarted: (call) => {
      byCall.set(call, { path: call.method.path, request: [], response: [], status: "PENDING" });
      seen.calls.push(byCall.get(call));
    },
    messageSent: (call, { side, data, size }) => byCall.get(call)[side].push(data?.toString("latin1") ?? { size }),
    callEnded: (call, { status, statusMessage }) => Object.assign(byCall.get(call), { status, statusMessage }),
    launchFailed: (_launch, reason) => seen.failures.push(reason),
    trafficMissed: (description) => seen.gaps.push(description),
    answerFetched: (_launch, method, message) => seen.fetched.push([method.name, message.toString()]),
  };
  return { seen, addon };
}

/** Puts an engine in front of a server. `addons` are factories, by name. */
export async function proxyTo(server, engine, { addons = {}, details = {}, exitReported = undefined } = {}) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", ignore)));
  const provider = await listen(server, ANY_LOOPBACK_PORT);

  const warnings = [];
  const hooks = new Hooks(new Backlog(), (message) => warnings.push(message));
  for (const [name, create] of Object.entries(addons)) hooks.add(name, create);
  const { seen, addon } = watcher();
  hooks.add("watcher", () => addon);
  const launch = new ProxiedLaunch(
    hooks,
    { ...LAUNCH, ...details },
    { connect: () => connectTo(provider), exitReported },
  );
  const listener = new Listener((core) => ENGINES[engine](core, launch));
  const endpoint = await listener.listen(ANY_LOOPBACK_PORT);
  onTestFinished(async () => {
    await listener.close();
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { seen, warnings, endpoint, listener, sockets, launch };
}

/** `serve` gets each of the provider's streams. `request` starts a call as core. */
export async function proxied(engine, serve, options?) {
  const server = createServer({ maxSessionMemory: 1024 });
  server.on("stream", (stream, headers) => serve(stream.on("error", ignore), headers));
  const proxy = await proxyTo(server, engine, options);
  const core = await connectTo(proxy.endpoint);
  const client = connect("http://localhost", { createConnection: () => core, maxSessionMemory: 1024 });
  client.on("error", ignore);
  onTestFinished(() => client.destroy());
  const request = (path = "/future.Service/Chat", headers = {}) =>
    client.request({ ":method": "POST", ":path": path, ...headers }).on("error", ignore);
  return { ...proxy, server, core, request };
}

/** Answers a call with these bytes and a status. */
export function answer(stream, body = Buffer.alloc(0), trailers = { "grpc-status": "0" }) {
  stream.respond({ ":status": 200 }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers));
  stream.resume().end(body);
}

/** One set of tests for both engines: core and the provider see the same, and addons are told the same. */
import { once } from "node:events";
import { connect, constants } from "node:http2";
import { createServer } from "node:net";
import { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { connectTo } from "../../src/plugin/sockets.js";
import { frame } from "../../src/protocol/framing.js";
import { Backlog } from "../../src/proxy/backlog.js";
import { Hooks } from "../../src/proxy/hooks.js";
import { ProxiedLaunch } from "../../src/proxy/launch.js";
import { splice } from "../../src/proxy/splice.js";
import { Latch, now, whenClosed } from "../../src/system/timers.js";
import { answer, ENGINES, ignore, LAUNCH, proxied, proxyTo, soon, watcher } from "../support/proxying.js";

const message = (text: string) => frame(Buffer.from(text));
const PLAN = "/tfplugin6.Provider/PlanResourceChange";
const statuses = ({ calls }) => calls.map(({ status, statusMessage }) => `${status} ${statusMessage}`);

describe.each(Object.keys(ENGINES))("%s", (engine) => {
  test("an unknown method streams both ways, with its headers and trailers", async () => {
    const { seen, request } = await proxied(engine, (stream, headers) => {
      stream.respond({ ":status": 200, "x-seen": headers["x-custom"] }, { waitForTrailers: true });
      stream.on("wantTrailers", () =>
        stream.sendTrailers({ "grpc-status": 9, "grpc-message": "caf%C3%A9", "x-last": "yes" }),
      );
      stream.pipe(stream);
    });
    const stream = request(undefined, { "x-custom": "1" });
    const ends = Promise.all([once(stream, "response"), once(stream, "trailers")]);
    for (const text of ["one", "two"]) {
      stream.write(message(text));
      expect(await once(stream, "data")).toEqual([message(text)]);
    }
    const call = { path: "/future.Service/Chat", request: ["one", "two"], response: ["one", "two"] };
    await soon(() => expect(seen.calls).toEqual([{ ...call, status: "PENDING" }]));

    stream.end();
    const [[headers], [trailers]] = await ends;
    expect([headers["x-seen"], trailers["x-last"]]).toEqual(["1", "yes"]);
    await soon(() => expect(seen.calls).toEqual([{ ...call, status: "FAILED_PRECONDITION", statusMessage: "café" }]));
  });

  test("a trailers-only answer stays one, and a malformed grpc-message is kept as it is", async () => {
    const { seen, request } = await proxied(engine, (stream) =>
      stream.respond({ ":status": 200, "grpc-status": "12", "grpc-message": "100%" }, { endStream: true }),
    );
    const [headers, flags] = await once(request().end(), "response");
    expect([headers["grpc-status"], flags & constants.NGHTTP2_FLAG_END_STREAM]).toEqual(["12", 1]);
    await soon(() => expect(statuses(seen)).toEqual(["UNIMPLEMENTED 100%"]));
  });

  test("resets pass in both directions", async () => {
    const waiting = [];
    const { seen, request } = await proxied(engine, (stream, headers) =>
      headers["x-refuse"] ? stream.close(constants.NGHTTP2_REFUSED_STREAM) : waiting.push(stream),
    );
    const refused = request(PLAN, { "x-refuse": "1" }).resume();
    await whenClosed(refused);
    const cancelled = request();
    await soon(() => expect(waiting).toHaveLength(1));
    cancelled.close(constants.NGHTTP2_CANCEL);
    await soon(() => expect([refused.rstCode, waiting[0].rstCode]).toEqual([7, 8]));
    await soon(() =>
      expect(statuses(seen)).toEqual([
        "UNAVAILABLE the provider ended the stream with no status (HTTP/2 code 7)",
        "CANCELLED core cancelled the call",
      ]),
    );
  });

  test("messages far larger than any window pass both ways, and are seen whole", async () => {
    const large = "0123456789abcdef".repeat(2 ** 20);
    const { seen, request } = await proxied(engine, async (stream) =>
      answer(stream, await buffer(stream.iterator({ destroyOnReturn: false }))),
    );
    expect((await buffer(request(PLAN).end(message(large)))).equals(message(large))).toBe(true);
    await soon(() => expect(statuses(seen)).toEqual(["OK "]));
    expect([seen.calls[0].request[0] === large, seen.calls[0].response[0] === large]).toEqual([true, true]);
  });

  test("a request that the provider refuses at its first bytes has its size", async () => {
    const size = 9 * 2 ** 20;
    const { seen, request } = await proxied(engine, (stream) =>
      stream.once("data", () => stream.pause().respond({ ":status": 200, "grpc-status": "8" }, { endStream: true })),
    );
    request(PLAN).end(frame(Buffer.alloc(size)));
    await soon(() => expect(statuses(seen)).toEqual(["RESOURCE_EXHAUSTED "]));
    expect(seen.calls[0].request.map((each) => each.size ?? each.length)).toEqual([size]);
  });

  test.each([10, 3_000_000])("requests of %i bytes pass once and whole after a hold", async (size) => {
    const release = new Latch();
    const addons = { holds: () => ({ callStarted: ({ launch }) => launch.holdUntil(release.opened) }) };
    const echo = async (stream) => answer(stream, await buffer(stream.iterator({ destroyOnReturn: false })));
    const { seen, request } = await proxied(engine, echo, { addons });
    const bodies = ["a", "b", "c"].map((letter) => message(letter.repeat(size)));
    const answers = [buffer(request(PLAN).end(bodies[0]))];
    await soon(() => expect(seen.calls).toHaveLength(1));
    for (const body of bodies.slice(1)) {
      answers.push(buffer(request(PLAN).end(body)));
      await sleep(10);
    }
    expect(seen.calls.slice(1).flatMap(({ response }) => response)).toEqual([]);

    release.open();
    const echoed = await Promise.all(answers);
    expect(echoed.map((each, index) => each.equals(bodies[index]))).toEqual([true, true, true]);
  });

  test("when the provider dies, core keeps its connection until the crash is reported, and then loses it", async () => {
    const reported = new Latch();
    let arrived = 0;
    const { seen, request, core, sockets } = await proxied(engine, () => arrived++, { exitReported: reported.opened });
    const events = [];
    core.on("close", () => events.push("core dropped"));
    request(PLAN).end(message("a"));
    await soon(() => expect(arrived).toBe(1));
    sockets[0].destroy();
    await whenClosed(sockets[0]);
    setImmediate(() => {
      events.push("crash reported");
      reported.open();
    });
    await soon(() => expect(statuses(seen)).toEqual(["DROPPED the provider closed the connection"]));
    await soon(() => expect(events).toEqual(["crash reported", "core dropped"]));
  });

  test("when core dies, the provider's connection is closed and the call is put down to core", async () => {
    let arrived = 0;
    const { seen, request, core, sockets } = await proxied(engine, () => arrived++);
    request(PLAN).end(message("a"));
    await soon(() => expect(arrived).toBe(1));
    core.destroy();
    await whenClosed(sockets[0]);
    await soon(() => expect(statuses(seen)).toEqual(["DROPPED core closed the connection"]));
  });

  test("once the listener's close has resolved, every call has ended", async () => {
    let arrived = 0;
    const { seen, request, listener } = await proxied(engine, () => arrived++);
    for (const text of ["a", "b"]) request(PLAN).end(message(text));
    await soon(() => expect(arrived).toBe(2));
    await listener.close();
    expect(seen.calls.map(({ status }) => status)).toEqual(["DROPPED", "DROPPED"]);
  });

  test("a provider that does not speak HTTP/2 is a failed launch", async () => {
    const server = createServer((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
    const { seen, endpoint } = await proxyTo(server, engine);
    const client = connect(`http://${endpoint.address}`).on("error", ignore);
    await whenClosed(client.request({ ":method": "POST", ":path": PLAN }).on("error", ignore).resume());
    await soon(() => expect(seen.failures).toHaveLength(1));
    expect(seen.gaps).toEqual([]);
  });

  test.each(["end", "resetAndDestroy"])(
    "a provider that leaves by %s before it sends anything is a failed launch",
    async (leave) => {
      const server = createServer((socket) => socket.once("data", () => socket[leave]()));
      const { seen, endpoint } = await proxyTo(server, engine);
      const client = connect(`http://${endpoint.address}`).on("error", ignore);
      await whenClosed(client.request({ ":method": "POST", ":path": PLAN }).on("error", ignore).resume());
      await soon(() => expect(seen.failures).toEqual(["it closed the connection before it sent anything"]));
    },
  );

  test("core leaving before the provider has sent anything is no failed launch", async () => {
    const server = createServer();
    const { seen, endpoint, listener } = await proxyTo(server, engine);
    const accepted = once(server, "connection");
    const client = connect(`http://${endpoint.address}`).on("error", ignore);
    client.request({ ":method": "POST", ":path": PLAN }).on("error", ignore);
    const [socket] = await accepted;
    await once(socket, "data");
    await listener.close();
    await whenClosed(socket);
    expect(seen.failures).toEqual([]);
  });

  test("addons that throw or reject are each reported once, and neither traffic nor other addons stop", async () => {
    const fail = () => {
      throw new Error("oops");
    };
    const addons = {
      broken: fail,
      throws: () => ({ callStarted: fail, answerCall: fail, callEnded: fail }),
      rejects: () => ({ messageSent: async () => fail() }),
    };
    const { seen, warnings, request } = await proxied(engine, (stream) => answer(stream, message("yes")), { addons });
    for (const _ of [1, 2]) expect(await buffer(request(PLAN).end(message("?")))).toEqual(message("yes"));
    await soon(() => expect(statuses(seen)).toEqual(["OK ", "OK "]));
    expect(warnings).toEqual([
      "the addon broken failed in its set-up, and the command goes on: oops",
      "the addon throws failed in callStarted, and the command goes on: oops",
      "the addon rejects failed in messageSent, and the command goes on: oops",
    ]);
  });
});

describe("the splice alone", () => {
  const PREFACE = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0", "latin1");
  /** A HEADERS frame with only `:path: /a/b`. */
  const HEADERS = Buffer.from("00000601040000000104042f612f62", "hex");

  test("a call's start is timed before the provider gets it, so that its log lines fall within the call", async () => {
    const times = { started: undefined, forwarded: undefined };
    const hooks = new Hooks(new Backlog(), ignore);
    hooks.add("times", () => ({ callStarted: ({ startedAt }) => Object.assign(times, { started: startedAt }) }));
    const provider = new Duplex({ read: ignore, write: () => Object.assign(times, { forwarded: now() }) });
    const core = new Duplex({ read: ignore, write: ignore });
    const spliced = splice(core, new ProxiedLaunch(hooks, LAUNCH, { connect: async () => provider }));
    core.push(Buffer.concat([PREFACE, HEADERS]));
    await soon(() => expect(times.started).toBeDefined());
    expect(times.started).toBeLessThanOrEqual(times.forwarded);
    core.destroy();
    await spliced;
  });

  test("a call that core cancels once the provider has gone was dropped by the provider", async () => {
    const CANCEL = Buffer.from("00000403000000000100000008", "hex");
    const { seen, addon } = watcher();
    const hooks = new Hooks(new Backlog(), ignore);
    hooks.add("watcher", () => addon);
    const [core, provider] = [0, 1].map(() => new Duplex({ read: ignore, write: (_chunk, _encoding, done) => done() }));
    const spliced = splice(core, new ProxiedLaunch(hooks, LAUNCH, { connect: async () => provider }));
    core.push(Buffer.concat([PREFACE, HEADERS]));
    await soon(() => expect(seen.calls).toHaveLength(1));
    provider.push(null);
    await once(provider, "end");
    core.push(CANCEL);
    await soon(() => expect(statuses(seen)).toEqual(["DROPPED the provider closed the connection"]));
    core.destroy();
    await spliced;
  });

  test.each([
    ["EPIPE", "it closed the connection before it sent anything"],
    ["ETIMEDOUT", "the error's own words"],
  ])("%s before the provider's first data is reported as: %s", async (code, reason) => {
    const { seen, addon } = watcher();
    const hooks = new Hooks(new Backlog(), ignore);
    hooks.add("watcher", () => addon);
    const error = Object.assign(new Error("the error's own words"), { code });
    const provider = new Duplex({ read: ignore, write: (_chunk, _encoding, done) => done(error) });
    const core = new Duplex({ read: ignore, write: ignore });
    Object.assign(core, { destroySoon: () => core.destroy() });
    core.push(PREFACE);
    await splice(core, new ProxiedLaunch(hooks, LAUNCH, { connect: async () => provider }));
    expect(seen.failures).toEqual([reason]);
  });

  test("passes bytes that it cannot parse untouched, and reports a gap", async () => {
    // A CONTINUATION frame with no HEADERS frame before it, and then noise.
    const sent = Buffer.concat([PREFACE, Buffer.from("000001090400000001ff", "hex"), Buffer.alloc(3_000_000, "noise")]);
    const { seen, endpoint } = await proxyTo(
      createServer((socket) => socket.pipe(socket)),
      "splice",
    );
    const core = await connectTo(endpoint);
    const echoed = [];
    core.on("data", (chunk) => echoed.push(chunk)).write(sent);
    await soon(() => expect(Buffer.concat(echoed).equals(sent)).toBe(true));
    expect(seen.gaps).toEqual(["Some calls to a/b could not be read: a CONTINUATION frame continues no header block."]);
  });

  test("a hold that starts with a chunk larger than the write buffer loses and repeats nothing", async () => {
    const release = new Latch();
    const hooks = new Hooks(new Backlog(), ignore);
    hooks.add("holds", () => ({ callStarted: ({ launch }) => launch.holdUntil(release.opened) }));
    const arrived = [];
    // As with TLS, a write is not finished at once.
    const write = (chunk, _encoding, done) => {
      arrived.push(chunk);
      setImmediate(done);
    };
    const provider = new Duplex({ read: ignore, write });
    const core = new Duplex({ read: ignore, write: ignore });
    const spliced = splice(core, new ProxiedLaunch(hooks, LAUNCH, { connect: async () => provider }));

    // The parser skips these frames, which are of an unknown type.
    const filler = (text) => Buffer.concat([Buffer.from("004000ff0000000000", "hex"), Buffer.alloc(0x4000, text)]);
    const first = Buffer.concat([PREFACE, HEADERS, ...["a", "b", "c", "d"].map(filler)]);
    const later = [filler("e"), filler("f")];
    for (const chunk of [first, ...later]) {
      core.push(chunk);
      await sleep(5);
    }
    expect(Buffer.concat(arrived).length).toBe(first.length);

    release.open();
    const sent = Buffer.concat([first, ...later]);
    await soon(() => expect(Buffer.concat(arrived).equals(sent)).toBe(true));
    core.destroy();
    await spliced;
  });
});

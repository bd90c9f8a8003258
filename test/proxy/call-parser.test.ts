/** node:http2 holds a conversation with itself, and the parser must find in its bytes what the two ends saw. */
import { once } from "node:events";
import { connect, constants, performServerHandshake } from "node:http2";
import { Duplex } from "node:stream";
import { expect, test } from "vitest";
import { Deframer, frame } from "../../src/protocol/framing.js";
import { STATUSES } from "../../src/protocol/status.js";
import { ProxiedCall } from "../../src/proxy/call.js";
import { CallParser } from "../../src/proxy/call-parser.js";
import { Http2FrameReader, MAX_HEADER_BLOCK_BYTES, NotHttp2Error } from "../../src/proxy/http2-frames.js";
import { whenClosed } from "../../src/system/timers.js";
import { fc } from "../support/arbitraries.js";
import { ignore, LAUNCH, watcher } from "../support/proxying.js";

const { PADDING_STRATEGY_NONE, PADDING_STRATEGY_ALIGNED, PADDING_STRATEGY_MAX, NGHTTP2_CANCEL } = constants;

// The long ones span DATA frames, and as a header they need CONTINUATION frames.
const text = fc.oneof(
  { weight: 5, arbitrary: fc.string({ unit: "grapheme", maxLength: 20 }) },
  fc
    .tuple(fc.string({ minLength: 1, maxLength: 3 }), fc.integer({ min: 17_000, max: 20_000 }))
    .map(([unit, length]) => "~".padEnd(length, unit)),
);

const scriptedCall = fc.record({
  path: fc.stringMatching(/^\/[a-z.]{1,12}\/[A-Za-z]{1,12}$/),
  metadata: text,
  request: fc.array(text, { maxLength: 3 }),
  response: fc.array(text, { maxLength: 3 }),
  ending: fc.constantFrom("trailers", "trailers-only", "no status", "reset", "cancel", "unanswered"),
  status: fc.integer({ min: 0, max: 16 }),
  statusMessage: text,
  resetCode: fc.constantFrom(1, 2, 7, 8, 11),
});

const conversation = fc.record({
  calls: fc.array(scriptedCall, { minLength: 1, maxLength: 5 }),
  paddingStrategy: fc.constantFrom(PADDING_STRATEGY_NONE, PADDING_STRATEGY_ALIGNED, PADDING_STRATEGY_MAX),
  headerTableSize: fc.constantFrom(0, 100, 4096, 65_536),
  /** The index of the last call that a final GOAWAY frame accepts. */
  goawayAfter: fc.option(fc.nat(4), { nil: undefined }),
});

/** Two joined streams, with a log of what each side wrote. */
function wiretap() {
  const log = [];
  const end = (from, peer) =>
    new Duplex({
      read: ignore,
      write: (chunk, _encoding, done) => {
        log.push({ from, chunk: Buffer.from(chunk) });
        const copy = Buffer.from(chunk);
        setImmediate(() => ends[peer].push(copy));
        done();
      },
    });
  const ends = { core: end("core", "provider"), provider: end("provider", "core") };
  return { log, ...ends };
}

function collect(stream, messages) {
  const deframer = new Deframer();
  stream.on("data", (chunk) => messages.push(...deframer.push(chunk).map(({ data }) => data.toString("latin1"))));
}

const bodyOf = (messages) => Buffer.concat(messages.map((each) => frame(Buffer.from(each))));

function serve(stream, { ending, response, status, statusMessage, resetCode }) {
  const trailers = { "grpc-status": status, "grpc-message": encodeURIComponent(statusMessage) };
  if (ending === "trailers-only") stream.respond(trailers, { endStream: true });
  if (ending === "reset") stream.close(resetCode);
  if (ending !== "trailers" && ending !== "no status") return;
  stream.respond({}, { waitForTrailers: ending === "trailers" });
  stream.on("wantTrailers", () => stream.sendTrailers(trailers)).end(bodyOf(response));
}

/** How a gRPC client would say that a stream ended, from what node:http2 told it. */
function endingOf(stream, trailers, wasCancelled) {
  if (trailers)
    return {
      status: STATUSES[trailers["grpc-status"]],
      statusMessage: decodeURIComponent(trailers["grpc-message"] ?? ""),
    };
  if (wasCancelled) return { status: "CANCELLED", statusMessage: "core cancelled the call" };
  if (!stream.closed) return { status: "DROPPED", statusMessage: "the provider closed the connection" };
  return {
    status: { 7: "UNAVAILABLE", 8: "CANCELLED" }[stream.rstCode] ?? "INTERNAL",
    statusMessage: `the provider ended the stream with no status (HTTP/2 code ${stream.rstCode})`,
  };
}

/** Returns the bytes of a conversation, and its calls as the two ends saw them. */
async function converse({ calls, paddingStrategy, headerTableSize, goawayAfter }) {
  const wire = wiretap();
  const options = {
    paddingStrategy,
    maxSendHeaderBlockLength: 2 ** 20,
    maxDeflateDynamicTableSize: headerTableSize,
    settings: { headerTableSize, maxHeaderListSize: 2 ** 20 },
  };
  const server = performServerHandshake(wire.provider, options).on("error", ignore);
  const client = connect("http://localhost", { ...options, createConnection: () => wire.core }).on("error", ignore);
  await Promise.all([once(client, "localSettings"), once(server, "localSettings")]);

  const seen = calls.map(() => ({ request: [], response: [] }));
  const streams = calls.map((call, index) => {
    const stream = client.request({
      ":method": "POST",
      ":path": call.path,
      "x-meta": encodeURIComponent(call.metadata),
    });
    stream.on("error", ignore).end(bodyOf(call.request));
    collect(stream, seen[index].response);
    return stream;
  });
  const trailers = [];
  const served = streams.map((stream, index) => {
    for (const event of ["response", "trailers"]) {
      stream.on(event, (headers) => {
        if (headers["grpc-status"]) trailers[index] = headers;
      });
    }
    return new Promise((resolve) =>
      server.on("stream", (theirs, headers) => {
        if (theirs.id !== stream.id) return;
        seen[index].path = headers[":path"];
        collect(theirs.on("error", ignore), seen[index].request);
        theirs.on("end", () => {
          serve(theirs, calls[index]);
          if (calls[index].ending === "cancel") stream.close(NGHTTP2_CANCEL);
          resolve(calls[index].ending === "unanswered" || Promise.all([whenClosed(stream), whenClosed(theirs)]));
        });
      }),
    );
  });
  await Promise.all(served);
  if (goawayAfter !== undefined) {
    const lastStream = 2 * Math.min(goawayAfter, calls.length - 1) + 1;
    const ignored = streams.filter((_, index) => index > goawayAfter);
    server.goaway(0, lastStream);
    await Promise.all([once(client, "goaway"), ...ignored.map(whenClosed)]);
  }

  const expected = seen.map((call, index) => ({
    ...call,
    ...endingOf(streams[index], trailers[index], calls[index].ending === "cancel"),
  }));
  const log = [...wire.log];
  for (const each of [client, server, wire.core, wire.provider]) each.destroy();
  return { log, expected };
}

/** Joins what each side wrote without a pause, and cuts it into pieces of these sizes in turn. */
function* resplit(log, sizes) {
  const turns = [];
  for (const { from, chunk } of log) {
    if (turns.at(-1)?.from !== from) turns.push({ from, chunks: [] });
    turns.at(-1).chunks.push(chunk);
  }
  let count = 0;
  for (const { from, chunks } of turns) {
    for (let rest = Buffer.concat(chunks); rest.length > 0; count++) {
      const size = sizes[count % sizes.length];
      yield { from, chunk: rest.subarray(0, size) };
      rest = rest.subarray(size);
    }
  }
}

function parse(pieces) {
  const { seen, addon } = watcher();
  const hooks = { emit: (event, ...args) => addon[event](...args) };
  const parser = new CallParser((path, at) => new ProxiedCall(hooks, LAUNCH, path, at));
  for (const { from, chunk } of pieces) parser.push(from, chunk, 0);
  parser.close("provider", 0);
  return seen.calls;
}

/** The kinds of frame that one side sent, to show that the conversations are not all plain. */
function frameKinds(log, side) {
  const bytes = Buffer.concat(log.filter(({ from }) => from === side).map(({ chunk }) => chunk));
  const kinds = [];
  for (let offset = side === "core" ? 24 : 0; offset < bytes.length; offset += 9 + bytes.readUIntBE(offset, 3)) {
    const name = { 0: "DATA", 1: "HEADERS", 3: "RST_STREAM", 7: "GOAWAY", 9: "CONTINUATION" }[bytes[offset + 3]];
    kinds.push(`${side} ${bytes[offset + 4] & 8 ? "padded " : ""}${name}`);
  }
  return kinds;
}

test("however the bytes are split, the parser finds the calls that node:http2 saw", async () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 40_000 })), {
    minLength: 1,
  });
  const kinds = new Set();
  await fc.assert(
    fc.asyncProperty(conversation, sizes, async (script, pieceSizes) => {
      const { log, expected } = await converse(script);
      expect(parse(log)).toEqual(expected);
      expect(parse(resplit(log, pieceSizes))).toEqual(expected);
      for (const kind of [...frameKinds(log, "core"), ...frameKinds(log, "provider")]) kinds.add(kind);
    }),
    { numRuns: 150 },
  );
  const fromBoth = ["padded DATA", "padded HEADERS", "CONTINUATION", "RST_STREAM"];
  const wanted = [...fromBoth.flatMap((kind) => [`core ${kind}`, `provider ${kind}`]), "provider GOAWAY"];
  expect([...kinds]).toEqual(expect.arrayContaining(wanted));
});

const SETTINGS = "000000040000000000";

function readServerFrames(...hex) {
  const frames = [];
  new Http2FrameReader("server", (each) => frames.push(each)).push(Buffer.from(hex.join(""), "hex"));
  return frames;
}

test("a HEADERS frame may have padding and a priority, and unknown frames are skipped", () => {
  const unknown = "000002ee0000000000abcd";
  const headers = ["000009012d00000003", "02", "0000000010", "88", "0000"];
  expect(readServerFrames(SETTINGS, unknown, ...headers)).toEqual([
    { kind: "headers", stream: 3, headers: { ":status": "200" }, endsStream: true },
  ]);
});

test.each([
  ["no SETTINGS first", ["000000000000000001"], NotHttp2Error],
  ["too much padding", [SETTINGS, "000002000800000001", "0200"], /more padding than payload/],
  ["an interrupted header block", [SETTINGS, "00000101000000000188", SETTINGS], /interrupts a header block/],
  ["a stray CONTINUATION", [SETTINGS, "00000101000000000188", "00000109040000000388"], /continues no header block/],
  ["a header that is in no table", [SETTINGS, "000001010400000001f0"], /Indexed field/],
])("%s is an error", (_name, hex, error) => {
  expect(() => readServerFrames(...hex)).toThrow(error);
});

test("a header block that never ends is refused at the limit", () => {
  const reader = new Http2FrameReader("server", expect.unreachable);
  const continuation = Buffer.concat([Buffer.from("100000090000000001", "hex"), Buffer.alloc(2 ** 20)]);
  reader.push(Buffer.from(`${SETTINGS}000000010000000001`, "hex"));
  expect(() => {
    for (let sent = 0; sent <= MAX_HEADER_BLOCK_BYTES; sent += 2 ** 20) reader.push(continuation);
  }).toThrow(`the limit is ${MAX_HEADER_BLOCK_BYTES}`);
});

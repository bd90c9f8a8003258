import { describe, expect, test } from "vitest";
import { callLogs } from "../../src/model/call-logs.js";
import { findMethod } from "../../src/protocol/methods.js";
import { fc } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";
import { jsonLine, logText, requestLines } from "../support/provider-log.js";

const READ = { launch: 1, method: findMethod("ReadResource", 6), typeName: "scripted_thing", status: "OK" };
const call = (startedAt: number, endedAt: number | null, fields = {}) => ({
  ...READ,
  failed: false,
  name: "",
  startedAt,
  endedAt,
  ...fields,
});

/** The log of each call. `chunks` are the provider's stderr, or just its text. */
function logsOf(calls, chunks, findings = []) {
  const numbered = calls.map((each, index) => ({ ...each, id: index + 1 }));
  const output = typeof chunks === "string" ? [{ at: 9000, text: chunks }] : chunks;
  const recording = {
    calls: () => numbered,
    findings: () => findings,
    decode: ({ name }) => ({ request: [valueFrom({ name })], response: [] }),
    output: (_launch, since) => output.filter(({ at }) => at >= since).map((each) => ({ ...each, stream: "stderr" })),
  };
  return numbered.map((each) => callLogs(recording, each));
}

/** The request id of each call, with a `?` if it is a guess. */
const idsOf = (...args) =>
  logsOf(...args).map((lines) =>
    [...new Set(lines.map(({ fields, guess }) => fields.tf_req_id + (guess ? "?" : "")))].join(),
  );
const messages = (lines) => lines.map(({ message, guess }) => (guess ? `? ${message}` : message));

describe("a request", () => {
  test("belongs to the call of its method and type that it lies within", () => {
    const log = logText(
      requestLines("type", 10.5, 19.5, { type: "other" }),
      requestLines("method", 10.5, 19.5, { rpc: "PlanResourceChange" }),
      requestLines("first", 10.5, 19.5),
      requestLines("second", 20.5, 21.5),
    );
    expect(idsOf([call(10, 20), call(20.2, 22), call(30, 40)], log)).toEqual(["first", "second", ""]);
  });

  test("is matched under its protocol 5 name too", () => {
    const validate = call(10, 20, { method: findMethod("ValidateResourceConfig", 6) });
    expect(idsOf([validate], logText(requestLines("a", 11, 12, { rpc: "ValidateResourceTypeConfig" })))).toEqual(["a"]);
  });

  test("is certain if its other calls are needed by other requests", () => {
    const log = logText(requestLines("long", 11.5, 29.5), requestLines("short", 12.5, 19.5));
    expect(idsOf([call(10, 20), call(10, 30)], log)).toEqual(["short", "long"]);
  });

  test("is a guess if only the order of the answers, or else of the starts, tells", () => {
    const log = logText(requestLines("a", 11.5, 18.5), requestLines("b", 12.5, 17.5));
    expect(idsOf([call(10, 20.001), call(10, 20.002)], log)).toEqual(["b?", "a?"]);
    expect(idsOf([call(10, 20), call(10, 20)], log)).toEqual(["a?", "b?"]);
  });

  test("is told apart by its error", () => {
    const log = logText(requestLines("bad", 11.5, 17.5, { errors: 1 }), requestLines("good", 12.5, 18.5));
    expect(idsOf([call(10, 20), call(10, 20, { failed: true })], log)).toEqual(["good", "bad"]);
  });

  test.each([
    ["a name of its own", ["GET /pets/rex", "GET /pets/tom"], ["b", "a"]],
    ["a name in only one of them", ["GET /pets/rex", "waiting"], ["b", "a"]],
    ["not a name that both log", ["found rex", "found rex"], ["a?", "b?"]],
    ["not a line with both names", ["found rex and tom", "waiting"], ["a?", "b?"]],
    ["not a short number", ["status 404", "waiting"], ["a?", "b?"]],
  ])("is told apart by %s", (_name, [first, second], ids) => {
    const log = logText(
      requestLines("a", 11.5, 17.5, { says: first }),
      requestLines("b", 12.5, 18.5, { says: second }),
    );
    expect(idsOf([call(10, 20, { name: "tom" }), call(10, 20, { name: "rex 404" })], log)).toEqual(ids);
  });

  test("that has not finished belongs to no call that was answered", () => {
    const log = logText(requestLines("hangs", 11.5, 0, { ends: "unfinished" }), requestLines("done", 12.5, 18.5));
    expect(idsOf([call(10, 20), call(10, null, { status: "PENDING" })], log)).toEqual(["done", "hangs"]);
  });

  test("that panicked goes to the call that the crash's finding names, if it can", () => {
    const log = logText(
      requestLines("a", 11.5, 0, { ends: "unfinished" }),
      requestLines("b", 12.5, 13.5, { ends: "unwound" }),
    );
    const calls = [call(10, 20, { status: "DROPPED" }), call(10, 20, { status: "DROPPED" })];
    expect(idsOf(calls, log)).toEqual(["a?", "b?"]);
    expect(idsOf(calls, log, [{ rule: "crash", launch: 1, call: 1 }])).toEqual(["b?", "a?"]);
  });

  test("is found although the provider's clock is a little off", () => {
    expect(idsOf([call(10, 20)], logText(requestLines("a", 8.5, 18.5)))).toEqual(["a"]);
  });

  test("has all of its many lines, in order", () => {
    const numbers = Array.from({ length: 20_000 }, (_, index) => String(index));
    const lines = numbers.map((number) => jsonLine(11.5, number, { tf_req_id: "a" }));
    expect(messages(logsOf([call(10, 20)], logText(lines))[0]).join()).toBe(numbers.join());
  });
});

describe("a line without a request id", () => {
  const plain = (at: number, text: string) => ({ at, text });
  const plainOnly = (logs) => logs.map((lines) => messages(lines.filter(({ fields }) => !fields.tf_req_id)));

  test("is a guess, and is timed by the lines around it, however late it was read", () => {
    const log = logText(
      requestLines("a", 10.5, 19.5),
      plain(15, "one"),
      requestLines("b", 30.5, 39.5),
      plain(35, "two"),
    );
    expect(plainOnly(logsOf([call(10, 20), call(30, 40)], log))).toEqual([["? one"], ["? two"]]);
  });

  test("is timed by when it was read, if no line has a time", () => {
    const chunks = [plain(1090, "one\n"), plain(2090, "two\n")];
    expect(plainOnly(logsOf([call(1000, 1010), call(2000, 2010)], chunks))).toEqual([["? one"], ["? two"]]);
  });

  test("can be from a call that started later in the millisecond to which its time is cut", () => {
    const log = logText(jsonLine(9, "before"), jsonLine(10, "within"));
    expect(plainOnly(logsOf([call(10.4, 20)], log))).toEqual([["? within"]]);
  });

  test("is left out if it names another method, or a value of another call", () => {
    const lines = [plain(15, "reading rex"), plain(15, "reading"), jsonLine(16, "x", { tf_rpc: "PlanResourceChange" })];
    const calls = [call(10, 20, { name: "tom" }), call(10, 20, { name: "rex" })];
    expect(plainOnly(logsOf(calls, logText(lines)))).toEqual([["? reading"], ["? reading rex", "? reading"]]);
  });

  test("belongs only to the calls that were not answered, if it is part of a crash report", () => {
    const calls = [call(1000, 1100), call(1000, 1100, { status: "DROPPED" })];
    expect(plainOnly(logsOf(calls, [plain(1150, "panic: boom\nmain()\n")]))).toEqual([
      [],
      ["? panic: boom", "? main()"],
    ]);
  });

  test.each([
    ["a traceback", "Traceback (most recent call last):\n  frame\nKeyError: 7\n", 3],
    ["the panic of a thread", "thread 'worker' panicked at main.rs:2:5:\nboom\n", 2],
    ["a fatal panic", "panic: boom\nmain()\n", 0],
  ])("in %s belongs to a call that got an error only if the provider can outlive that", (_name, report, count) => {
    const outcomes = [{ status: "UNKNOWN" }, { failed: true }, { status: "UNIMPLEMENTED" }, {}];
    const calls = outcomes.map((outcome) => call(1000, 1100, outcome));
    expect(logsOf(calls, [plain(1150, report)]).map(({ length }) => length)).toEqual([count, count, 0, 0]);
  });

  test("after a traceback is no part of it", () => {
    const text = "Traceback (most recent call last):\n  frame\nKeyError: 7\nretrying\n";
    expect(logsOf([call(1000, 1100)], [plain(1150, text)])).toMatchObject([[{ message: "retrying", level: "debug" }]]);
  });
});

describe("in any run of concurrent calls", () => {
  const delay = fc.integer({ min: 1, max: 3000 }).map((microseconds) => microseconds / 1000 + 0.1);
  const timings = fc.record({ gap: fc.constantFrom(0, 0, 0.3, 2, 9), wait: delay, work: delay, reply: delay });
  // The long runs are matched in more than one batch.
  const runs = fc.oneof(
    { weight: 15, arbitrary: fc.array(timings, { maxLength: 10 }) },
    { weight: 1, arbitrary: fc.array(timings, { minLength: 55, maxLength: 60 }) },
  );

  /** The request of the call at each index has that index for its id. */
  function idsIn(run, { isNamed }) {
    let startedAt = 100;
    const pairs = run.map(({ gap, wait, work, reply }, index) => {
      startedAt += gap;
      const name = `pet-${index}`;
      const from = startedAt + wait;
      const lines = requestLines(String(index), from, from + work, { says: isNamed ? `reading ${name}` : undefined });
      return { call: call(startedAt, from + work + reply, { name }), lines };
    });
    return idsOf(
      pairs.map((pair) => pair.call),
      logText(...pairs.map(({ lines }) => lines)),
    );
  }

  test("each call gets a request of its own, and one that is not marked as a guess is right", () => {
    const property = fc.property(runs, (run) => {
      const ids = idsIn(run, { isNamed: false });
      expect(ids.filter((id, index) => !/^\d+\?$/.test(id) && id !== String(index))).toEqual([]);
      expect(new Set(ids.map((id) => id.replace("?", ""))).size).toBe(run.length);
    });
    fc.assert(property, { numRuns: 60 });
  });

  test("each call gets its own request for certain, if the log names the objects", () => {
    const property = fc.property(runs, (run) => {
      expect(idsIn(run, { isNamed: true })).toEqual(run.map((_, index) => String(index)));
    });
    fc.assert(property, { numRuns: 30 });
  });
});

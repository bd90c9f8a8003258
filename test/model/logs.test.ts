import { expect, test } from "vitest";
import { callLogs, launchLogs, plainOutput } from "../../src/model/logs.js";
import { findMethod } from "../../src/protocol/methods.js";
import { valueFrom } from "../support/calls.js";

const call = {
  launch: 1,
  method: findMethod("ReadResource", 6),
  typeName: "a_b",
  status: "OK",
  startedAt: 1000,
  endedAt: 1100,
};

const logLine = (at: number, message: string, fields = {}) =>
  JSON.stringify({
    "@level": "debug",
    "@message": message,
    "@timestamp": new Date(at).toISOString(),
    tf_req_id: "mine",
    tf_rpc: "ReadResource",
    tf_resource_type: "a_b",
    ...fields,
  });
const chunk = (lines: string[], at = 1050, stream = "stderr") => ({ stream, at, text: `${lines.join("\n")}\n` });
const printing = (...chunks) => ({ output: () => chunks, calls: () => [] });
const messages = (lines) => [...lines].map(({ message }) => message);

test("a call gets the request of its method and type that fills its time best, and plain lines from that time", () => {
  const recording = printing(
    chunk([
      logLine(1000, "other type", { tf_req_id: "type", tf_resource_type: "x_y" }),
      logLine(1000, "other method", { tf_req_id: "method", tf_rpc: "PlanResourceChange" }),
      logLine(1000, "starts in time", { tf_req_id: "longer" }),
      logLine(1001, "first"),
      logLine(1040, "inside", { tf_req_id: "shorter" }),
      "plain",
      logLine(1099, "last"),
      logLine(1150, "ends too late", { tf_req_id: "longer" }),
    ]),
  );
  expect(messages(callLogs(recording, call))).toEqual(["first", "plain", "last"]);
});

test("a request is matched under its protocol 5 name too", () => {
  const validate = { ...call, method: findMethod("ValidateDataResourceConfig", 6) };
  const recording = printing(chunk([logLine(1001, "found", { tf_rpc: "ValidateDataSourceConfig" })]));
  expect(messages(callLogs(recording, validate))).toEqual(["found"]);
});

test("a panic that is read after the end of a call belongs to it only if the call failed", () => {
  const recording = printing(chunk(["panic: boom", "goroutine 1"], 2000));
  expect(messages(callLogs(recording, { ...call, status: "DROPPED" }))).toEqual(["panic: boom", "goroutine 1"]);
  expect(callLogs(recording, call)).toEqual([]);
});

test.each([
  ["JSON log line", logLine(1060, "later")],
  ["plain log line", "2026/01/02 03:04:05 [DEBUG] later"],
])("a crash report is an error up to the next %s, wherever a read splits it", (_, next) => {
  const lines = ["before", "panic: boom", "", "goroutine 1", "\tmain.go:7", next, "after"];
  for (let cut = 1; cut < lines.length; cut++) {
    const recording = printing(chunk(lines.slice(0, cut)), chunk(["other"], 1050, "stdout"), chunk(lines.slice(cut)));
    const errors = [...launchLogs(recording, 1)].filter(({ level }) => level === "error");
    expect(messages(errors), `split after line ${cut}`).toEqual(lines.slice(1, 5));
  }
});

test("all of the many lines of one request are returned in order", () => {
  const numbers = Array.from({ length: 20_000 }, (_, index) => String(index));
  const recording = printing(chunk(numbers.map((number) => logLine(1001, number))));
  expect(messages(callLogs(recording, call)).join()).toBe(numbers.join());
});

test("a launch's lines include those that go-plugin streamed", () => {
  const recording = {
    ...printing(chunk(["printed"])),
    calls: () => [call, { method: findMethod("StreamStdio", 6), startedAt: 7 }],
    decode: () => ({ response: [valueFrom({ channel: "STDOUT", data: { $text: "one\r\ntwo\n" } })] }),
  };
  expect([...launchLogs(recording, 1)]).toMatchObject([
    { message: "printed", stream: "stderr", at: 1050 },
    { message: "one", stream: "stdout", at: 7 },
    { message: "two", stream: "stdout", at: 7 },
  ]);
});

test("plain output leaves out JSON log lines and the other stream", () => {
  const recording = printing(chunk(["a", logLine(1, "json"), "{b}"]), chunk(["c"], 1, "stdout"));
  expect(plainOutput(recording, 1, "stderr")).toBe("a\n{b}\n");
});

test("long plain output is cut to its end, or to the start of a crash report", () => {
  const noise = Array.from({ length: 300 }, () => chunk(["x".repeat(1023)]));
  const tail = plainOutput(printing(...noise, chunk(["end"])), 1, "stderr");
  expect([tail.length, tail.slice(-4)]).toEqual([65_536, "end\n"]);
  const crash = plainOutput(printing(...noise, chunk(["panic: boom"]), ...noise), 1, "stderr");
  expect([crash.length, crash.slice(0, 11)]).toEqual([65_536, "panic: boom"]);
});

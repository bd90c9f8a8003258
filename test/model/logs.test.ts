import { expect, test } from "vitest";
import { launchLogs, plainOutput } from "../../src/model/logs.js";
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

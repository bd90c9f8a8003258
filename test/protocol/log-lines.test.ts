import { expect, test } from "vitest";
import { crashReport, parseLogLine } from "../../src/protocol/log-lines.js";

test("a JSON line gives its level, message, fields, and its time to the microsecond", () => {
  const line = '{"@level":"warn","@message":"m","@timestamp":"1970-01-01T00:00:01.002500Z","tf_rpc":"Read"}';
  expect(parseLogLine(line)).toEqual({ level: "warn", message: "m", at: 1002.5, fields: { tf_rpc: "Read" } });
});

test("members of the wrong type are ignored", () => {
  const line = '{"@level":"loud","@message":1,"@timestamp":{"toString":1}}';
  expect(parseLogLine(line)).toEqual({ level: "debug", message: "", at: undefined, fields: {} });
});

test.each([
  ["[ERROR] no", "error"],
  ["2026/01/02 03:04:05.678 [INFO] yes", "info"],
  ["not first [WARN]", "debug"],
  ["{not json", "debug"],
  ["panic: nil map", "error"],
])("the plain line %j has the level %s", (line, level) => {
  expect(parseLogLine(line)).toEqual({ level, message: line, fields: {} });
});

test.each([
  "panic: nil map",
  "fatal error: concurrent map writes",
  "Traceback (most recent call last):",
  "Unhandled exception. System.Exception",
  "thread 'main' (12) panicked at src/main.rs:1:1:",
])("a crash report starts at %j", (first) => {
  expect(crashReport(`do not panic: all is well\n${first}\n  frame\n`)).toBe(`${first}\n  frame\n`);
});

test("a long line that only looks like the start of a Rust panic is no crash", () => {
  expect(crashReport(`thread '${"' ".repeat(500_000)}`)).toBeUndefined();
});

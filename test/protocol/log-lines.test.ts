import { expect, test } from "vitest";
import { crashedFunctions, crashReport, crashSummary, lastError, parseLogLine } from "../../src/protocol/log-lines.js";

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

test.each([
  ["panic: boom\n\ngoroutine 1 [running]:\n", "panic: boom"],
  ['Traceback (most recent call last):\n  File "main.py", line 1\n    run()\nKeyError: 7\n', "KeyError: 7"],
  ["thread 'main' panicked at src/main.rs:2:5:\nboom\n", "thread 'main' panicked at src/main.rs:2:5: boom"],
])("the summary of %j", (report, summary) => {
  expect(crashSummary(report)).toBe(summary);
});

const traceback = (exception: string) => `Traceback (most recent call last):\n  File "main.py", line 1\n${exception}\n`;

test("of several tracebacks, the crash report is the last one with those that led to it", () => {
  const link = "\nDuring handling of the above exception, another exception occurred:\n\n";
  const chain = traceback("KeyError: 7") + link + traceback("SystemError: no key");
  expect(crashReport(`${traceback("OSError: busy")}retrying\n${chain}`)).toBe(chain);
  expect(crashSummary(chain)).toBe("SystemError: no key");
});

test("a panic is the crash report, whether a traceback comes before or after it", () => {
  const panic = `panic: the script failed:\n${traceback("KeyError: 7")}`;
  expect(crashReport(traceback("OSError: busy") + panic)).toBe(panic);
});

const jsonLine = (level: string, message: string) =>
  JSON.stringify({ "@level": level, "@message": message, "@timestamp": "2026-01-02T03:04:05.000000Z" });

test.each([
  ["plain lines", "no such library\nsee the manual\n", "no such library"],
  ["plain lines after log lines", `[DEBUG] starting\n${jsonLine("debug", "on")}\nno token\n`, "no token"],
  [
    "an exception",
    "/main.js:1\nrun();\n^\n\nTypeError: run is no function\n    at main\n",
    "TypeError: run is no function",
  ],
  ["a logged error", `${jsonLine("error", "cannot listen")}\n${jsonLine("debug", "exiting")}\n`, "cannot listen"],
  ["only harmless log lines", "[DEBUG] retrying after error: timeout\n", undefined],
  ["nothing", "", undefined],
])("the last error in %s", (_name, output, error) => {
  expect(lastError(output)).toBe(error);
});

test("the functions of the goroutine that crashed, without their arguments", () => {
  const crashed = "main.(*pet).Create(0x1, {0x2})\n\tpet.go:3 +0x1\nmain.serve(...)\n\tmain.go:9\ncreated by main.main";
  const report = `panic: f(x)\n\ngoroutine 7 [running]:\n${crashed}\n\ngoroutine 8 [select]:\nmain.other()\n`;
  expect(crashedFunctions(report)).toEqual(["main.(*pet).Create", "main.serve"]);
});

import { expect, test } from "vitest";
import { count, formatDuration, formatExit, formatSessions, formatSize } from "../../src/render/units.js";

test.each([
  [2.74, "2.7ms"],
  [9.96, "10ms"],
  [999.7, "1.0s"],
  [59_960, "1m00s"],
  [125_000, "2m05s"],
])("%d milliseconds read %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test.each([
  [0, "0B"],
  [1023, "1023B"],
  [1536, "1.5KiB"],
  [12 * 2 ** 20, "12MiB"],
  [2 ** 41, "2048GiB"],
])("%d bytes read %s", (bytes, text) => {
  expect(formatSize(bytes)).toBe(text);
});

test("an exit is its signal, or else its status, if either is known", () => {
  expect(formatExit({ exitCode: null, signal: "SIGKILL" })).toBe("SIGKILL");
  expect(formatExit({ exitCode: 0, signal: null })).toBe("exit 0");
  expect(formatExit({ exitCode: null, signal: null })).toBe("ended");
});

test("a count has its noun in the right number", () => {
  expect([count(0, "call"), count(1, "launch"), count(2, "launch")]).toEqual(["0 calls", "1 launch", "2 launches"]);
});

test("sessions are spelt as --session takes them", () => {
  const spelt = [[3], [3, 4], [3, 4, 5], [3, 4, 7]].map(formatSessions);
  expect(spelt).toEqual(["session 3", "sessions 3,4", "sessions 3-5", "sessions 3,4,7"]);
});

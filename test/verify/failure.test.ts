import { expect, test } from "vitest";
import { describeFailedCall } from "../../src/verify/failure.js";

test.each([
  ["panic: boom\n\ngoroutine 1 [running]:\n", "panic: boom"],
  ["Traceback (most recent call last):\n  frame\nKeyError: 7\n", "KeyError: 7"],
])("the crash %j is summed up by the line that says what went wrong", async (stderr, summary) => {
  const call = { method: { name: "ReadResource" }, status: "UNAVAILABLE", statusMessage: "" };
  const plugin = { stderr, exited: Promise.resolve({ exitCode: 1, signal: null }) };
  const { message } = await describeFailedCall(call, { plugin });
  expect(message).toBe(`The provider crashed in ReadResource (exit 1): ${summary}.`);
});

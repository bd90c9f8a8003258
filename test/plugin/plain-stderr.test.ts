import { expect, test } from "vitest";
import { PlainStderr } from "../../src/plugin/plain-stderr.js";

test("JSON lines are left out, wherever the bytes are cut", () => {
  const data = Buffer.from('{"@message":"a"}\npanic: é {x}\n{"@message":"b"}\n\tframe');
  for (let cut = 0; cut <= data.length; cut++) {
    const stderr = new PlainStderr();
    stderr.write(data.subarray(0, cut));
    stderr.write(data.subarray(cut));
    expect(stderr.text).toBe("panic: é {x}\n\tframe");
  }
});

test("only the end of a long output is kept", () => {
  const stderr = new PlainStderr();
  stderr.write(Buffer.from(`${"x".repeat(300_000)}end`));
  expect([stderr.text.length, stderr.text.slice(-3)]).toEqual([256 * 1024, "end"]);
});

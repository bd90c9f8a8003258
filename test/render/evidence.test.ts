import { expect, test } from "vitest";
import { outputLines } from "../../src/render/evidence.js";
import { plainText } from "../../src/render/styled.js";
import { string } from "../../src/values/value.js";

const FRAMES = Array.from({ length: 30 }, (_, index) => `  frame ${index}`);

const shown = (...lines: string[]) =>
  outputLines({ details: { panic: string(lines.join("\n")) } }).map((line) => plainText(line).trim());

test("a long panic is cut at its end", () => {
  const lines = shown("panic: boom", ...FRAMES);
  expect(lines.slice(1, 3)).toEqual(["panic: boom", "frame 0"]);
  expect(lines.at(-1)).toContain("15 more lines");
});

test("a long traceback is cut at its start, since it ends with the innermost frame", () => {
  const lines = shown("Traceback (most recent call last):", ...FRAMES, "KeyError: 7");
  expect(lines[1]).toContain("16 more lines");
  expect(lines.slice(-2)).toEqual(["frame 29", "KeyError: 7"]);
});

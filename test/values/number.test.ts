import { expect, test } from "vitest";
import { compareNumbers, parseNumber } from "../../src/values/number.js";

test.each([
  ["1.50", "1.5"],
  ["-0.0", "0"],
  ["+007", "7"],
  ["12e-4", "0.0012"],
  ["1.2E3", "1200"],
  ["-Inf", "-Infinity"],
  ["1e999999999", undefined],
  ["0x10", undefined],
  [".", undefined],
])("the number %s is %s", (given, canonical) => {
  expect(parseNumber(given)).toBe(canonical);
});

test("numbers are ordered exactly", () => {
  const ordered = [
    "-Infinity",
    "-1.5",
    "-0.25",
    "0",
    "0.1",
    "9007199254740992",
    "9007199254740992.5",
    "9007199254740993",
    "Infinity",
  ];
  expect(ordered.toReversed().sort(compareNumbers)).toEqual(ordered);
});

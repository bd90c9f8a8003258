import fc from "fast-check";
import { expect, test } from "vitest";
import { spellingDifference } from "../../../src/analysis/causes/spelling.js";

test.each([
  ["utf8", "UTF8", "case"],
  ["a  b\n", "a b", "white space"],
  ["one\r\ntwo", "one\ntwo", "white space"],
  ['{"b": 1, "a": [2]}', '{"a":[2],"b":1.0}', "JSON layout"],
  ["b: 1\na: [x, y]\n", "a:\n  - x\n  - 'y'\nb: 1", "YAML layout"],
  ['{"a": "x"}', "a: x", "YAML layout"],
  ["1.50", "1.5", "the notation of a number"],
  ["2000m", "2", "units"],
  ["0.5", "500m", "units"],
  ["1Gi", "1024Mi", "units"],
  ["36h", "129600", "units"],
  ["90m", "1h30m0s", "units"],
  ["PT1H", "60m", "units"],
  ["2030-01-01T01:00:00+01:00", "2030-01-01T00:00:00.000Z", "the form of a time"],
  ["example.test.", "example.test", "a final dot or slash"],
])("%j and %j differ in %s", (a, b, difference) => {
  expect([spellingDifference(a, b), spellingDifference(b, a)]).toEqual([difference, difference]);
});

test.each([
  ["a b", "ab"],
  ["1Gi", "1G"],
  ["9007199254740993", "9007199254740992"],
  ["9007199254740993s", "9007199254740992"],
  ["a: 9007199254740993", "a: 9007199254740992"],
  ['{"a":"x"}', '{"a":"y"}'],
  ["- a\n- b", "- b\n- a"],
  ["2030-01-01T00:00:00.0001Z", "2030-01-01T00:00:00.0002Z"],
  ["1x", "1"],
  ["/", "."],
  ["a: &x [*x]", "a: &y [*y] "],
  [`a: ${"[".repeat(5000)}`, `b: ${"[".repeat(5000)}`],
])("%#: two different values are no spellings of each other", (a, b) => {
  expect(spellingDifference(a, b)).toBeUndefined();
});

test("an amount of any size equals its value in a smaller unit, and no other", () => {
  const check = (hours: bigint) => {
    expect(spellingDifference(`${hours}h`, `${hours * 3600n}`)).toBe("units");
    expect(spellingDifference(`${hours}h`, `${hours * 3600n + 1n}`)).toBeUndefined();
  };
  fc.assert(fc.property(fc.bigInt(1n, 10n ** 30n), check), { seed: 1 });
});

test("the order of two texts does not matter", () => {
  const text = fc.string({ unit: fc.constantFrom(...'aA1 .:-m\n[]{}"') });
  const check = (a: string, b: string) => spellingDifference(a, b) === spellingDifference(b, a);
  fc.assert(fc.property(text, text, check), { seed: 1, numRuns: 300 });
});

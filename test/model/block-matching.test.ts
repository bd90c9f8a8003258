import { expect, test } from "vitest";
import { lengthOfKeysIn, maySend } from "../../src/model/block-matching.js";
import { valueFrom } from "../support/calls.js";
import { UNKNOWN } from "../support/scripted.js";

const INDEX = { depth: 0 };

test.each([
  ["a", ["a"], true],
  ["ab", ["a"], false],
  ["web-3", ["web-", INDEX], true],
  ["web-31", ["web-", INDEX], false],
  ["x-4", [null, "-", { depth: 0, plus: 1 }], true],
  ["x-14", [null, "-", { depth: 0, plus: 1 }], false],
  ["aba", ["ab", null, "ba"], false],
  ["a1b2c", ["a", null, "b", null, "c"], true],
  ["é", ["e", "\u0301"], true],
  [3, [INDEX], true],
  [4, [INDEX], false],
  [5, ["05"], true],
  [true, ["1"], true],
  [true, ["false"], false],
  [null, ["a"], false],
  [UNKNOWN, ["a"], true],
  [["b", "a"], ["a"], true],
  [["b"], ["a"], false],
])("whether %j can come from %j is %s", (name, text, expected) => {
  expect(maySend({ literals: [{ path: ["name"], text }] }, [3], valueFrom({ name }))).toBe(expected);
});

test("a literal in a nested block needs only one element that has it", () => {
  const block = { literals: [{ path: ["rule", "port"], text: ["80"] }] };
  const rules = [[{ port: 22 }, { port: 80 }], [{ port: 22 }], [], UNKNOWN, [{ other: 1 }]];
  expect(rules.map((rule) => maySend(block, [], valueFrom({ rule })))).toEqual([true, false, false, true, true]);
});

test("a block cannot send an argument that it does not have", () => {
  const configs = [
    { name: "a", size: null, rule: [] },
    { name: "a", size: 1 },
  ].map(valueFrom);
  expect(configs.map((config) => maySend({ arguments: ["name"], literals: [] }, [], config))).toEqual([true, false]);
});

test("a longer key that turns up in the values is the better hint", () => {
  const config = valueFrom({ name: "app-web2" });
  expect([["web"], ["web2"], ["db"], [2]].map((keys) => lengthOfKeysIn(config, keys))).toEqual([3, 4, 0, 0]);
});

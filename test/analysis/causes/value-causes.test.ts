import fc from "fast-check";
import { expect, test } from "vitest";
import { valueCause } from "../../../src/analysis/causes/value-causes.js";
import { changedPaths } from "../../../src/analysis/changes/transitions.js";
import { formatPath } from "../../../src/values/path.js";
import { valueFrom } from "../../support/calls.js";
import { UNKNOWN } from "../../support/scripted.js";

const set = (...items) => ({ kind: "set", items: items.map(valueFrom) });
const asValue = (plain) => (plain === undefined || plain?.kind === "set" ? plain : valueFrom(plain));
const kindOf = (before, after) => valueCause({ before: asValue(before), after: asValue(after) })?.kind;

test.each([
  ["null-or-empty", null, ""],
  ["null-or-empty", [], null],
  ["null-or-empty", undefined, null],
  ["null-or-empty", null, false],
  ["null-or-empty", { a: null, b: "x" }, { a: [], b: "x" }],
  ["null-or-empty", '{"a":1,"note":null}', '{"a":1}'],
  ["respelled", "utf8", "UTF8"],
  ["respelled", "5", 5],
  ["respelled", set("tcp", "udp"), set("UDP", "TCP")],
  ["respelled", '{"Action":["get"]}', '{"Action":"get"}'],
  ["respelled", { cpu: "2000m", note: null }, { cpu: "2", note: "" }],
  ["reordered", ["a", "b"], ["b", "a"]],
  ["reordered", "a, b", "b,a"],
  ["reordered", '{"allow":["x","y"]}', '{"allow":["y","x"]}'],
  [
    "reordered",
    [
      { id: UNKNOWN, port: 1 },
      { id: UNKNOWN, port: 2 },
    ],
    [
      { id: "p", port: 2 },
      { id: "q", port: 1 },
    ],
  ],
  ["not-returned", { password: "x" }, null],
  ["not-returned", "hunter", ""],
  ["not-returned", ["a", "b", "c"], ["a", "c"]],
  ["not-returned", '{"a":1,"b":2}', '{"a":1}'],
  ["server-added", { a: "1" }, { a: "1", owner: "api" }],
  ["server-added", set(1), set(1, 2)],
  ["server-added", ["b"], ["a", "b"]],
  ["server-added", '{"a":1}', '{"a":1,"revision":2}'],
  [undefined, "a", "b"],
  [undefined, 0, 3],
  [undefined, true, false],
  [undefined, set("ALL"), set("SELECT", "UPDATE")],
  [undefined, { a: "1", b: "2" }, { a: "1", c: "3" }],
  [undefined, { a: "1", b: "2" }, { a: "2", b: "1" }],
  [undefined, UNKNOWN, "a"],
  [undefined, null, UNKNOWN],
])("%s: %j came back as %j", (kind, before, after) => {
  expect(kindOf(before, after)).toBe(kind);
});

const distinctWords = fc.uniqueArray(fc.stringMatching(/^[a-z]{3,6}$/), { minLength: 2, maxLength: 8 });

test("a rotated list is reordered, and counts as one change", () => {
  const check = ([first, ...rest]) => {
    expect(kindOf([first, ...rest], [...rest, first])).toBe("reordered");
    const pair = { before: valueFrom({ list: [first, ...rest] }), after: valueFrom({ list: [...rest, first] }) };
    expect(changedPaths(pair).map(formatPath)).toEqual([".list"]);
  };
  fc.assert(fc.property(distinctWords, check), { seed: 1 });
});

test("what is added in one direction is not returned in the other, wherever it stands", () => {
  const check = (words: string[], index: number) => {
    const fewer = words.toSpliced(index % words.length, 1);
    expect([kindOf(fewer, words), kindOf(words, fewer)]).toEqual(["server-added", "not-returned"]);
  };
  fc.assert(fc.property(distinctWords, fc.nat(), check), { seed: 1 });
});

import { expect, test } from "vitest";
import { conform } from "../../src/values/conform.js";
import { deepDiff, diff } from "../../src/values/diff.js";
import { fingerprint, same } from "../../src/values/equality.js";
import { compareNumbers, parseNumber } from "../../src/values/number.js";
import { formatPath, parsePath } from "../../src/values/path.js";
import { parseType } from "../../src/values/type.js";
import { mapChildren } from "../../src/values/value.js";
import { fc, text, typedValue } from "../support/arbitraries.js";
import { plainOf, valueFrom } from "../support/calls.js";

const withSetsReversed = (value) => {
  const inner = mapChildren(value, withSetsReversed);
  return inner.kind === "set" ? { ...inner, items: inner.items.toReversed() } : inner;
};

test("sets are the same in any order", () => {
  fc.assert(
    fc.property(typedValue, ({ value }) => {
      const other = withSetsReversed(value);
      expect([same(value, other), diff(value, other), fingerprint(other)]).toEqual([true, [], fingerprint(value)]);
    }),
  );
});

test.each([
  [null, ""],
  [null, []],
  [null, { $unknown: {} }],
  [[], {}],
  ["1", 1],
  [
    [1, 2],
    [2, 1],
  ],
  [["a,b"], ["a", "b"]],
  [{ a: null }, {}],
])("%j is not %j", (a, b) => {
  expect(same(valueFrom(a), valueFrom(b))).toBe(false);
  expect(diff(valueFrom(a), valueFrom(b))).not.toEqual([]);
});

test("strings are compared in NFC, and unknowns without their refinements", () => {
  expect(same(valueFrom(["é", { $unknown: {} }]), valueFrom(["e\u0301", { $unknown: { prefix: "a" } }]))).toBe(true);
});

test("a diff goes into changed set elements and JSON strings", () => {
  const type = parseType('["object",{"rules":["set",["object",{"port":"number","name":"string"}]],"policy":"string"}]');
  const side = (port: number, policy: string) =>
    conform(
      valueFrom({
        policy,
        rules: [
          { name: "a", port: 1 },
          { name: "b", port },
        ],
      }),
      type,
    );
  const changes = deepDiff(side(2, '{"a":[1],"b":2}'), side(3, '{"b": 2, "a": [5]}'));
  expect(
    changes.map(({ path, inner = [], before, after }) => [
      formatPath(path),
      formatPath(inner),
      plainOf(before),
      plainOf(after),
    ]),
  ).toEqual([
    [".policy", ".a[0]", 1, 5],
    [".rules[*].port", "", 2, 3],
  ]);
});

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

test("any path can be written and read again", () => {
  const step = fc.oneof(
    fc.nat(),
    fc.stringMatching(/^[a-z_][\w-]*$/),
    text.map((key) => ({ key })),
  );
  fc.assert(fc.property(fc.array(step), (path) => void expect(parsePath(formatPath(path))).toEqual(path)));
});

import { expect, test } from "vitest";
import { diff } from "../../src/values/diff.js";
import { fingerprint, same } from "../../src/values/equality.js";
import { mapChildren } from "../../src/values/value.js";
import { fc, typedValue } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";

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

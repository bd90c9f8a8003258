import { expect, test } from "vitest";
import { withSetsInOrder } from "../../src/values/set-order.js";
import { itemsOf, NULL, number, string, UNKNOWN, type Value } from "../../src/values/value.js";
import { fc, typedValue } from "../support/arbitraries.js";

const ordered = (...items: Value[]) => itemsOf(withSetsInOrder({ kind: "set", items }));

test("numbers are in order of size, and then come unknowns and null", () => {
  expect(ordered(NULL, number(10), UNKNOWN, number(9), UNKNOWN, number(10))).toEqual([
    number(9),
    number(10),
    UNKNOWN,
    UNKNOWN,
    NULL,
  ]);
});

test("strings are in the order of their bytes", () => {
  expect(ordered(...["😀", "\uffee", "b", "B"].map(string))).toEqual(["B", "b", "\uffee", "😀"].map(string));
});

test("a second pass changes nothing", () => {
  fc.assert(
    fc.property(typedValue, ({ value }) => {
      const once = withSetsInOrder(value);
      expect(withSetsInOrder(once)).toEqual(once);
    }),
  );
});

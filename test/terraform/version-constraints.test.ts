import { expect, test } from "vitest";
import { isUnrequestedPrerelease, meetsConstraint } from "../../src/terraform/version-constraints.js";
import { fc } from "../support/arbitraries.js";
import { CONSTRAINTS_ON_3_6_1 } from "./samples.js";

test.each(Object.entries(CONSTRAINTS_ON_3_6_1))("3.6.1 against %j: %s", (constraint, isMet) => {
  expect(meetsConstraint("3.6.1", constraint)).toBe(isMet);
});

test("an operator and its opposite divide all versions, which are ordered by number and not as text", () => {
  const numbers = fc.tuple(fc.nat(12), fc.nat(12), fc.nat(12));
  const rank = ([major, minor, patch]) => major * 10_000 + minor * 100 + patch;
  fc.assert(
    fc.property(numbers, numbers, (a, b) => {
      const verdicts = ["<", ">=", ">", "<=", "=", "!="].map((each) =>
        meetsConstraint(a.join("."), each + b.join(".")),
      );
      const [x, y] = [rank(a), rank(b)];
      expect(verdicts).toEqual([x < y, x >= y, x > y, x <= y, x === y, x !== y]);
    }),
  );
});

test("a prerelease must be asked for by name", () => {
  expect(meetsConstraint("2.0.0-rc.10", "> 2.0.0-rc.9, < 2.0.0")).toBe(true);
  expect(isUnrequestedPrerelease("2.0.0-rc.1", [">= 1.0"])).toBe(true);
  expect(isUnrequestedPrerelease("2.0.0-rc.1", [">= 1.0", "2.0.0-rc.1"])).toBe(false);
  expect(isUnrequestedPrerelease("2.0.0", [])).toBe(false);
});

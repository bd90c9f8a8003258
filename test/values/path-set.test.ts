import { expect, test } from "vitest";
import { ELEMENT, isWithin } from "../../src/values/path.js";
import { PathSet } from "../../src/values/path-set.js";
import { fc } from "../support/arbitraries.js";

test("a set covers a path exactly when the path is within one of its members", () => {
  const path = fc.array(fc.constantFrom("a", { key: "a" }, "0", 0, 1, ELEMENT), { maxLength: 3 });
  fc.assert(
    fc.property(fc.array(path, { maxLength: 4 }), path, (prefixes, candidate) => {
      expect(PathSet.of(prefixes).covers(candidate)).toBe(prefixes.some((prefix) => isWithin(candidate, prefix)));
    }),
  );
});

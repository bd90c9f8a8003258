import { expect, test } from "vitest";
import { parsePath } from "../../src/values/path.js";
import { withNullsAt } from "../../src/values/with-nulls.js";
import { plainOf, valueFrom } from "../support/calls.js";

test("each path becomes null, and [*] stands for any step", () => {
  const value = valueFrom({
    a: [
      { id: 1, n: 2 },
      { id: 3, n: 4 },
    ],
    b: { c: 5 },
    d: 6,
  });
  const paths = ["a[*].id", "a[1].n", "b", "d.absent"].map(parsePath);
  expect(plainOf(withNullsAt(value, paths))).toEqual({
    a: [
      { id: null, n: 2 },
      { id: null, n: null },
    ],
    b: null,
    d: 6,
  });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { assign, isSolvable, withoutTaken } from "../../../src/analysis/addresses/assignment.js";

const mapOf = (lists: number[][]) => new Map(lists.map((list, call) => [call, list]));
const someCandidates = fc.array(fc.uniqueArray(fc.nat(5), { maxLength: 4 }), { maxLength: 6 });

/** Every way to give each call a choice of its own. */
function solutions([first, ...rest]: number[][]): number[][] {
  if (!first) return [[]];
  return solutions(rest).flatMap((others) =>
    first.filter((each) => !others.includes(each)).map((each) => [each, ...others]),
  );
}

test("calls take their first free choice, and move aside only for a call that has no other", () => {
  expect([
    ...assign(
      mapOf([
        [1, 2],
        [1, 2, 3],
      ]),
    ).values(),
  ]).toEqual([1, 2]);
  expect([...assign(mapOf([[1, 2], [1, 2, 3], [1]])).values()]).toEqual([2, 3, 1]);
});

test("a choice that one call needs is taken from the others, and so on", () => {
  expect([...withoutTaken(mapOf([[1, 2, 3], [1, 2], [1]])).values()]).toEqual([[3], [2], [1]]);
});

test("an assignment is found whenever one exists, and no solution is lost by taking choices away", () => {
  fc.assert(
    fc.property(someCandidates, (lists) => {
      const chosen = assign(mapOf(lists));
      expect(new Set(chosen.values()).size).toBe(chosen.size);
      for (const [call, choice] of chosen) expect(lists[call]).toContain(choice);
      expect(isSolvable(mapOf(lists))).toBe(solutions(lists).length > 0);
      expect(solutions([...withoutTaken(mapOf(lists)).values()])).toEqual(solutions(lists));
    }),
    { seed: 12, numRuns: 500 },
  );
});

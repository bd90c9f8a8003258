import { expect, test } from "vitest";
import { Assignment } from "../../src/model/assignment.js";
import { fc } from "../support/arbitraries.js";

const ITEMS = [0, 1, 2, 3, 4];
const choices = fc.uniqueArray(fc.tuple(fc.constantFrom(...ITEMS), fc.integer({ min: -5, max: 20 })), {
  selector: ([item]) => item,
});
const problems = fc
  .array(choices, { maxLength: 5 })
  .map((rows) => new Map(rows.map((row, claimant) => [claimant, new Map(row)])));

/** Every way to give each claimant an item of its own, as a list of items by claimant. */
function allWays(costs) {
  let ways = [[]];
  for (const items of costs.values()) {
    ways = ways.flatMap((way) => [...items.keys()].filter((item) => !way.includes(item)).map((item) => [...way, item]));
  }
  return ways;
}

test("the assignment is the cheapest one, and the alternatives are those of trying every way", () => {
  fc.assert(
    fc.property(problems, (costs) => {
      const ways = allWays(costs);
      const assignment = new Assignment(costs);
      expect(assignment.isComplete).toBe(ways.length > 0);
      if (ways.length === 0) return;

      const total = (way) => way.reduce((sum, item, claimant) => sum + costs.get(claimant).get(item), 0);
      const found = [...costs.keys()].map((claimant) => ITEMS.find((item) => assignment.holderOf(item) === claimant));
      expect(total(found)).toBe(Math.min(...ways.map(total)));
      for (const [claimant, item] of found.entries()) {
        expect(new Set(assignment.alternativesTo(item))).toEqual(new Set(ways.map((way) => way[claimant])));
      }
    }),
    { numRuns: 1000 },
  );
});

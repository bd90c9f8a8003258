import { expect, test } from "vitest";
import { Needles } from "../../src/secrets/needles.js";
import { fc } from "../support/arbitraries.js";

function find(texts: string[], haystack: string) {
  const needles = new Needles<string>();
  for (const text of texts) needles.add(text, text);
  return needles.find(haystack);
}

test("the hits are those of a simple search for the longest needle at each position", () => {
  const letters = (maxLength: number) => fc.string({ unit: fc.constantFrom("a", "b"), maxLength, size: "max" });
  // With a common prefix, many needles share a hash and a length.
  const words = fc.array(
    letters(5).map((ending) => `aaaaaa${ending}`),
    { maxLength: 80, size: "max" },
  );
  fc.assert(
    fc.property(words, words, (texts, pieces) => {
      const haystack = pieces.slice(0, 5).join("");
      const longestFirst = texts.toSorted((a, b) => b.length - a.length);
      const expected = [];
      for (let start = 0; start < haystack.length; start++) {
        const found = longestFirst.find((text) => haystack.startsWith(text, start));
        const end = start + (found?.length ?? 0);
        if (found && end > (expected.at(-1)?.end ?? 0)) expected.push({ start, end, found });
      }
      expect(find(texts, haystack)).toEqual(expected);
    }),
    { numRuns: 100 },
  );
});

test("a needle of five characters is not searched for", () => {
  expect(find(["abcde", "uvwxyz"], "abcde uvwxyz")).toEqual([{ start: 6, end: 12, found: "uvwxyz" }]);
});

test("the search goes on after a very long hit", () => {
  const long = "0123456789".repeat(1000);
  const hits = find([long, "789-tail"], `${long}-tail`);
  expect(hits.map(({ start, end }) => [start, end])).toEqual([
    [0, 10_000],
    [9997, 10_005],
  ]);
});

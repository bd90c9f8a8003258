import { expect, test } from "vitest";
import { splitAtLiterals } from "../../src/values/split-text.js";
import { fc } from "../support/arbitraries.js";

/** Every way to cut the text, by trying them all. */
function allSplits(text: string, [literal, ...rest]: string[]): string[][] {
  if (!text.startsWith(literal)) return [];
  const after = text.slice(literal.length);
  if (rest.length === 0) return after === "" ? [[]] : [];
  return Array.from({ length: after.length + 1 }).flatMap((_, length) =>
    allSplits(after.slice(length), rest).map((gaps) => [after.slice(0, length), ...gaps]),
  );
}

test("a text is cut if it can be, and the cut is certain only if there is no other", () => {
  const word = (maxLength: number) => fc.string({ unit: fc.constantFrom("a", "b"), maxLength });
  fc.assert(
    fc.property(word(8), fc.array(word(2), { minLength: 2, maxLength: 4 }), (text, literals) => {
      const all = allSplits(text, literals);
      expect(splitAtLiterals(text, literals)).toEqual(all[0] && { gaps: all[0], isCertain: all.length === 1 });
    }),
    { numRuns: 3000 },
  );
});

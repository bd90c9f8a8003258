import { expect, test } from "vitest";
import { checkCompatible, isCompatible } from "../../../src/analysis/rules/compatibility.js";
import { findCandidates } from "../../../src/analysis/rules/set-candidates.js";
import { blockFrom } from "../../../src/protocol/block.js";
import { subtractValues } from "../../../src/values/diff.js";
import { masked } from "../../../src/values/template.js";
import { list, mapChildren, NULL, number, object, string, UNKNOWN, type Value } from "../../../src/values/value.js";
import { fc } from "../../support/arbitraries.js";
import { valueFrom } from "../../support/calls.js";

const set = (...items: Value[]): Value => ({ kind: "set", items });
const unknown = (refinements): Value => ({ kind: "unknown", refinements });
const startingWith = (prefix: string) => unknown({ nullable: false, prefix });
const describeChange = (earlier, later, block?) => checkCompatible(earlier, later, block)[0]?.description;

test.each([
  [{ nullable: false }, string(""), NULL],
  [{ prefix: "web-" }, string("web-1"), string("db-1")],
  [{ prefix: "web-" }, masked([{ secret: 1 }]), string("‹secret:1›")],
  [{ min: { value: "1", inclusive: true } }, number(1), number("0.5")],
  [{ max: { value: "9007199254740993", inclusive: false } }, number("9007199254740992"), number("9007199254740993")],
  [{ maxLength: 1 }, list([NULL]), list([NULL, NULL])],
])("an unknown with the refinements %j", (refinements, inside, outside) => {
  expect(isCompatible(unknown(refinements), inside)).toBe(true);
  expect(isCompatible(unknown(refinements), outside)).toBe(false);
});

test.each([
  [undefined, [1, UNKNOWN], [1]],
  ["grew", [UNKNOWN], [1, 2]],
  ["lost an element", [1, 2], [1]],
  ["gained an element", [1], [1, 2]],
  ["has elements that changed", [1], [2]],
])("a set: %s", (description, earlier, later) => {
  const setOf = (items) => set(...items.map((item) => (item === UNKNOWN ? item : number(item))));
  expect(describeChange(setOf(earlier), setOf(later))).toBe(description);
});

/** A schema in which `rule` is a set of blocks, which Terraform does not compare if it is null on either side. */
const BLOCK = blockFrom(valueFrom({ block_types: [{ type_name: "rule", nesting: "SET", block: {} }] }));

// Few distinct leaves, so that random elements are often compatible.
const leaf = fc.constantFrom(
  NULL,
  UNKNOWN,
  startingWith("a"),
  startingWith("ab"),
  startingWith("‹secret:1›"),
  unknown({ prefix: "a" }),
  unknown({ min: { value: "2", inclusive: true } }),
  ...["a", "ab", "b", "\u00e9", "e\u0301"].map(string),
  masked([{ secret: 1 }]),
  number(1),
  number(2),
);

function valueOfDepth(depth: number) {
  if (depth === 0) return leaf;
  const inner = valueOfDepth(depth - 1);
  const items = fc.array(inner, { maxLength: 2 });
  const members = fc.record({ name: inner, rule: inner }, { requiredKeys: ["rule"] });
  return fc.oneof(
    leaf,
    items.map(list),
    items.map((each) => set(...each)),
    members.map(object),
  );
}

const elements = fc.array(valueOfDepth(2), { maxLength: 6 });

/** Replaces some parts of a value with random leaves. `choices` says which, in turn. */
function vary(value: Value, choices: (Value | null)[]): Value {
  const replacement = choices.pop();
  if (replacement) return replacement;
  return mapChildren(value, (child) => vary(child, choices));
}

const choices = fc.array(fc.option(leaf, { freq: 2 }), { minLength: 10, maxLength: 30 });

/** Two unrelated sets, or a set and a variation of it. */
const pairOfSets = fc.oneof(
  fc.tuple(elements, elements),
  fc.tuple(fc.array(leaf, { maxLength: 3 }), elements),
  fc.tuple(elements, choices).map(([items, [...left]]) => [items, items.map((item) => vary(item, left)).reverse()]),
  fc.tuple(elements, choices).map(([items, [...left]]) => [items.map((item) => vary(item, left)).reverse(), items]),
);

test("sets get the same verdict as from comparing every element with every other", () => {
  const seen = new Set();
  fc.assert(
    fc.property(pairOfSets, fc.constantFrom(BLOCK, undefined), ([earlier, later], block) => {
      const fits = (before, after) => checkCompatible(before, after, block).length === 0;
      const hasLost = subtractValues(earlier, later).some((before) => !later.some((after) => fits(before, after)));
      const hasGained = subtractValues(later, earlier).some((after) => !earlier.some((before) => fits(before, after)));
      let expected = later.length > earlier.length ? "grew" : undefined;
      if (hasLost) expected = "lost an element";
      if (hasGained) expected = hasLost ? "has elements that changed" : "gained an element";
      seen.add(expected);
      expect(describeChange(set(...earlier), set(...later), block)).toBe(expected);
    }),
    { numRuns: 500 },
  );
  expect(seen.size).toBe(5);
});

test("every compatible pair of elements is a candidate", () => {
  fc.assert(
    fc.property(pairOfSets, ([earlier, later]) => {
      const candidates = findCandidates(earlier, later, new Set(["rule"]));
      for (const before of earlier) {
        for (const after of later.filter((each) => checkCompatible(before, each, BLOCK).length === 0)) {
          expect(candidates.laterFor(before).includes(after)).toBe(true);
          expect(candidates.earlierFor(after).flat().includes(before)).toBe(true);
        }
      }
    }),
    { numRuns: 500 },
  );
});

const bitsOf = (n: number) => [...n.toString(2).padStart(7, "0")].map(number);

test.each([
  ["an attribute", (n, id) => object({ n: number(n), id })],
  ["an attribute inside a nested set", (n, id) => object({ inner: set(object({ n: number(n), id })) })],
  ["a map key", (n, id) => object({ [`key${n}`]: id })],
  ["a combination of values", (n, id) => list([...bitsOf(n), id])],
  ["the prefix of an unknown", (n, id) => (id === UNKNOWN ? startingWith(`${n}-`) : string(`${n}-x`))],
])("elements that differ only in %s have one candidate each", (_name, elementOf) => {
  const earlier = Array.from({ length: 100 }, (_, n) => elementOf(n, UNKNOWN));
  const later = Array.from({ length: 100 }, (_, n) => elementOf(n, string("x")));
  const candidates = findCandidates(earlier, later, new Set());
  expect(earlier.map(candidates.laterFor)).toEqual(later.map((element) => [element]));
  expect(later.map(candidates.earlierFor)).toEqual(earlier.map((element) => [[element]]));
});

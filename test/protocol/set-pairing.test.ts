import { expect, test } from "vitest";
import { blockFrom } from "../../src/protocol/block.js";
import { couldComeFrom, PriorSetElements } from "../../src/protocol/set-pairing.js";
import { conform } from "../../src/values/conform.js";
import { fc } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";
import { attribute } from "../support/scripted.js";

const LEAVES = [
  attribute("name", "string", "optional"),
  { name: "zone", type: "string", optional: true, computed: true },
  attribute("id", "string", "computed"),
];
const nested = (name: string, nesting: string, computed = false) => ({
  name,
  optional: true,
  computed,
  nested_type: { nesting, attributes: LEAVES },
});
const BLOCK = blockFrom(
  valueFrom({
    attributes: [
      ...LEAVES,
      nested("one", "SINGLE", true),
      nested("list", "LIST"),
      nested("set", "SET"),
      nested("map", "MAP"),
    ],
  }),
);
const typed = (plain: object) => conform(valueFrom(plain), BLOCK.type, { fill: true });

test.each([
  [{ name: "a", id: "1", zone: "z" }, { name: "a" }, true],
  [{ name: "a", zone: "z" }, { name: "a", zone: "y" }, false],
  [{ name: "a" }, {}, false],
  [{ list: [{ name: "a", id: "1" }] }, { list: [{ name: "a" }] }, true],
  [{ list: [{}, {}] }, { list: [{}] }, false],
  [{ set: [{ name: "a", id: "1" }] }, { set: [{ name: "a" }] }, false],
])("whether %j could come from %j is %s", (prior, config, expected) => {
  expect(couldComeFrom(BLOCK, typed(prior), typed(config))).toBe(expected);
});

test("the index pairs elements exactly as a search through all of them does", () => {
  // Few distinct values, and many absent ones, so that elements often match in part.
  const rarely = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant(null) }, arbitrary);
  const leaf = rarely(fc.constantFrom("a", "b", { $unknown: {} }));
  const leaves = { name: leaf, zone: leaf, id: leaf };
  const inner = fc.record(leaves);
  const element = fc.record({
    ...leaves,
    one: rarely(inner),
    list: rarely(fc.array(inner, { maxLength: 2 })),
    set: rarely(fc.array(inner, { maxLength: 1 })),
    map: rarely(fc.dictionary(fc.constantFrom("k", "l"), inner, { maxKeys: 2 })),
  });
  const elements = fc.array(element.map(typed), { maxLength: 8 });

  let matchCount = 0;
  fc.assert(
    fc.property(elements, elements, (priors, others) => {
      const index = new PriorSetElements(BLOCK, priors);
      let unpaired = priors;
      for (const config of [...others, ...priors.toReversed()]) {
        const expected = unpaired.find((prior) => couldComeFrom(BLOCK, prior, config));
        expect(index.takeMatch(config)).toBe(expected);
        unpaired = unpaired.filter((prior) => prior !== expected);
        if (expected && others.includes(config)) matchCount += 1;
      }
    }),
    { numRuns: 150 },
  );
  expect(matchCount).toBeGreaterThan(20);
});

test.each([
  ["a plain attribute", (name) => ({ name })],
  ["an optional and computed attribute", (zone) => ({ zone })],
  ["a nested attribute", (name) => ({ list: [{ name }] })],
])("the work grows linearly for elements that differ in %s", (_name, make) => {
  const countReads = (size: number) => {
    let reads = 0;
    const names = Array.from({ length: size }, (_, index) => String(index));
    const priors = names.map((name) => {
      const { entries } = typed({ ...make(name), id: name });
      return {
        kind: "object",
        get entries() {
          reads += 1;
          return entries;
        },
      };
    });
    const index = new PriorSetElements(BLOCK, priors);
    const matches = names.toReversed().map((name) => index.takeMatch(typed(make(name))));
    expect(matches.reverse().every((match, position) => match === priors[position])).toBe(true);
    return reads;
  };
  expect(countReads(500)).toBe(countReads(50) * 10);
});

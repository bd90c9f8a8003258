import { expect, test } from "vitest";
import { RULES, RULES_VERSION, versionOf } from "../../../src/analysis/rules/index.js";

test("no two rules share a name, or the undecodable responses of a method", () => {
  const names = RULES.map(({ name }) => name);
  const methods = RULES.flatMap(({ undecodableIn }) => undecodableIn ?? []);
  expect(names).toEqual([...new Set(names)]);
  expect(methods).toEqual([...new Set(methods)]);
});

test("the version changes when a rule is added or removed", () => {
  expect(versionOf([...RULES])).toBe(RULES_VERSION);
  expect(versionOf(RULES.slice(1))).not.toBe(RULES_VERSION);
});

test.each([
  { name: "other" },
  { revision: 0 },
  { severity: "tolerated" },
  { advice: "Other." },
  { specialAdvice: [{ when: () => true, advice: "Other." }] },
])("the version changes when a rule gets %o", (change) => {
  expect(versionOf(RULES.with(0, { ...RULES[0], ...change }))).not.toBe(RULES_VERSION);
});

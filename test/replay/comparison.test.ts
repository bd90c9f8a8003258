import { expect, test } from "vitest";
import { Comparison } from "../../src/replay/comparison.js";
import { LiveSecrets } from "../../src/replay/live-secrets.js";
import { formatPath, parsePath } from "../../src/values/path.js";
import { mapChildren, object, string } from "../../src/values/value.js";
import { fc, typedValue } from "../support/arbitraries.js";
import { valueFrom } from "../support/calls.js";

const match = (recorded, live, ...ignored: string[]) =>
  new Comparison({ secrets: new LiveSecrets(), ignored: ignored.map(parsePath) }, recorded, live);
const differing = (result: Comparison) => result.differences.map(({ path }) => formatPath(path));

const shuffled = (value) => {
  const inner = mapChildren(value, shuffled);
  if ("entries" in inner) return { ...inner, entries: new Map([...inner.entries].reverse()) };
  return inner.kind === "set" ? { ...inner, items: inner.items.toReversed() } : inner;
};

test("a request matches itself in any order of keys and set elements, and a changed attribute is named", () => {
  fc.assert(
    fc.property(typedValue, ({ value }) => {
      const request = (other, name: string) => object({ config: object({ other, name: string(name) }) });
      expect(differing(match(request(value, "a"), request(shuffled(value), "a")))).toEqual([]);
      expect(differing(match(request(value, "a"), request(shuffled(value), "b")))).toEqual([".config.name"]);
      expect(differing(match(request(value, "a"), request(shuffled(value), "b"), ".name"))).toEqual([]);
    }),
  );
});

test.each([
  ["db://app:x@host", true],
  ["db://app:a@b@host", true],
  ["db://other:x@host", false],
  ["db://app:x@elsewhere", false],
  [null, false],
  [{ $unknown: {} }, false],
])("the literals around a secret must be there: %j", (live, isMatch) => {
  expect(match(valueFrom({ $template: ["db://app:", { secret: 1 }, "@host"] }), valueFrom(live)).isMatch).toBe(isMatch);
});

test("masked keys and numbers match live ones, and [*] in an ignore rule stands for any element", () => {
  const recorded = valueFrom({
    config: { tags: { "‹secret:1›": "a" }, pin: { $secret: 2 }, rules: [{ at: "then", port: 1 }] },
  });
  const live = (port: number) =>
    valueFrom({ config: { tags: { hunter2: "a" }, pin: 1234, rules: [{ at: "now", port }] } });
  expect([...match(recorded, live(1), ".rules[*].at").discoveredSecrets.texts.values()]).toEqual(["hunter2", "1234"]);
  expect(differing(match(recorded, live(2), ".rules[*].at"))).toEqual([".config.rules[0].port"]);
});

test("an absent attribute is null, but an absent map key is not", () => {
  const withNull = valueFrom({ a: null });
  expect(differing(match(withNull, valueFrom({})))).toEqual([]);
  expect(differing(match({ ...withNull, kind: "map" }, valueFrom({})))).toEqual(['["a"]']);
});

test("set elements with secrets are paired with the live ones that are most like them", () => {
  const set = (...items) => ({ ...valueFrom(items), kind: "set" });
  const user = (name: string, password: unknown) => ({ name, password });
  const recorded = set(user("a", { $template: [{ secret: 1 }] }), user("b", { $template: [{ secret: 2 }] }));
  const result = match(recorded, set(user("b", "of-b"), user("a", "of-a")));
  expect(differing(result)).toEqual([]);
  expect(Object.fromEntries(result.discoveredSecrets.texts)).toEqual({
    '{"secret":1}': "of-a",
    '{"secret":2}': "of-b",
  });
  expect(differing(match(recorded, set(user("a", "x"), user("b", "y"), user("c", "z"))))).toEqual(["[*]"]);
});

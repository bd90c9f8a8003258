import { expect, test } from "vitest";
import { Bindings } from "../../src/replay/bindings.js";
import { Match } from "../../src/replay/match.js";
import { expand } from "../../src/secrets/encodings.js";
import { formatPath, parsePath } from "../../src/values/path.js";
import { mapChildren, object, string } from "../../src/values/value.js";
import { fitToBlock } from "../../src/verify/fit.js";
import { fc, typedValue } from "../support/arbitraries.js";
import { contextOf, plainOf, valueFrom } from "../support/calls.js";

const match = (recorded, live, ...ignored: string[]) =>
  new Match({ bindings: new Bindings(), ignored: ignored.map(parsePath) }, recorded, live);
const differing = (result: Match) => result.differences.map(({ path }) => formatPath(path));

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

test("a template learns a live secret through any reversible encoding, and gives it back in another", () => {
  const encoding = fc.constantFrom("json", "json-go", "url", "url-query", "base64", "base64url-unpadded", "hex");
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), encoding, encoding, (secret, first, second) => {
      const template = (name: string) => ["<", { encoding: name, of: ["user:", { secret: 7 }] }, ">"];
      const [bindings, learnt] = [new Bindings(), new Map()];
      expect(bindings.match(template(first), expand(template(first), () => secret).toString(), learnt)).toBe(true);
      bindings.adopt(learnt);
      expect(bindings.fill(template(second))).toBe(expand(template(second), () => secret).toString());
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
  expect([...match(recorded, live(1), ".rules[*].at").learnt.values()]).toEqual(["hunter2", "1234"]);
  expect(differing(match(recorded, live(2), ".rules[*].at"))).toEqual([".config.rules[0].port"]);
});

test("a recorded object is fitted to a schema that has gained, lost and retyped attributes", () => {
  const { block } = contextOf("ReadResource").schemas.schema("resource", "scripted_thing");
  expect(
    plainOf(fitToBlock(valueFrom({ name: 5, size: "7", gone: true, rule: { port: 1 }, tags: [1] }), block)),
  ).toMatchObject({ name: "5", size: 7, rule: [{ port: 1 }], tags: null, id: null });
});

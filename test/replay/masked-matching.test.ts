/** A masked place does not match just any live value. */
import { expect, test } from "vitest";
import { Responder } from "../../src/replay/responder.js";
import { describeMiss } from "../../src/replay/unmatched.js";
import { callOf, create, fixtureOf, plan, readData, secret } from "../fixture/scripted-fixture.js";
import { SCRIPTED } from "../support/scripted.js";

const planOf = (config: object) => plan(null, config, config);
const template = (...parts: (string | number)[]) => ({
  $template: parts.map((part) => (typeof part === "number" ? { secret: part } : part)),
});

/** Returns a function that gives the id of the recorded call that answers a live one, or null. */
function replaying(...recorded: object[]) {
  const fixture = fixtureOf([recorded]);
  const responder = new Responder(fixture);
  const liveCall = (entry: object) => ({
    ...callOf(entry),
    context: { ...callOf(entry).context, schemas: fixture.launches[0].schemas },
  });
  const answer = (entry: object) => responder.answer(SCRIPTED, liveCall(entry), undefined);
  return { responder, liveCall, answer, ask: (entry: object) => answer(entry).call?.id ?? null };
}

test.each([
  ["whole", secret(1), "same", "other"],
  ["within text", template("pw=", 1, ";"), "pw=same;", "pw=other;"],
  ["in base64", { $template: [{ encoding: "base64", of: [{ secret: 1 }] }] }, btoa("same"), btoa("other")],
])("equal secrets must be equal again, in one request and across requests: %s", (_name, recorded, same, other) => {
  const inOne = (tag: string) =>
    replaying(planOf({ name: secret(1), tags: { tag: recorded } })).ask(planOf({ name: "same", tags: { tag } }));
  expect([inOne(same), inOne(other)]).toEqual([1, null]);

  const { ask } = replaying(planOf({ name: secret(1) }), planOf({ tags: { tag: recorded } }));
  const second = (tag: string) => ask(planOf({ tags: { tag } }));
  expect([ask(planOf({ name: "same" })), second(other), second(same)]).toEqual([1, null, 2]);
});

test("the next test file may give a secret another value", () => {
  const { ask, responder } = replaying(planOf({ name: secret(1) }));
  expect([ask(planOf({ name: "one" })), ask(planOf({ name: "two" }))]).toEqual([1, null]);
  responder.enterTestFile("b.tftest.hcl");
  expect([ask(planOf({ name: "two" })), ask(planOf({ name: "one" }))]).toEqual([1, null]);
});

test("a string that can be cut in two ways fixes neither of its secrets", () => {
  const { ask } = replaying(planOf({ name: template(1, ":", 2) }), planOf({ tags: { tag: secret(1) } }));
  expect([ask(planOf({ name: "a:b:c" })), ask(planOf({ tags: { tag: "a:b" } }))]).toEqual([1, 2]);
});

test("secrets that alone tell two requests apart may be taken for each other", () => {
  const { ask } = replaying(
    create({ name: secret(1) }),
    create({ name: secret(2) }),
    planOf({ tags: { tag: secret(1) } }),
  );
  expect([create({ name: "two" }), create({ name: "one" }), planOf({ tags: { tag: "one" } })].map(ask)).toEqual([
    1, 2, 3,
  ]);
});

test("so may those that alone tell two keys apart", () => {
  const { ask } = replaying(planOf({ tags: { "‹secret:1›": "x", "‹secret:2›": "x" } }), planOf({ name: secret(1) }));
  expect([planOf({ tags: { a: "x", b: "x" } }), planOf({ name: "b" })].map(ask)).toEqual([1, 2]);
});

test("a masked key is paired with the live one that has its value", () => {
  const { ask } = replaying(planOf({ tags: { "‹secret:1›": "x", "‹secret:2›": "y" } }));
  expect(ask(planOf({ tags: { a: "y", b: "x" } }))).toBe(1);
});

test("a masked call does not take a request that another has in clear, however often that comes", () => {
  const { ask } = replaying(planOf({ name: secret(1) }), planOf({ name: "open" }));
  expect(["open", "open", "hidden"].map((name) => ask(planOf({ name })))).toEqual([2, 2, 1]);
});

test("a secret that a provider first gives back from inside another may come from the configuration later", () => {
  const { ask } = replaying(
    readData(secret(1), template("pw=", 2)),
    planOf({ name: secret(2) }),
    planOf({ tags: { a: template("pw=", 2) } }),
  );
  const live = [
    readData('{"pw":"real"}', null),
    planOf({ name: "real" }),
    planOf({ tags: { a: "pw=TfwireStandIn00002" } }),
  ];
  expect(live.map(ask)).toEqual([1, 2, 3]);
});

test("a secret that a provider generated matches only its stand-in", () => {
  const { ask } = replaying(readData(secret(1), secret(2)), planOf({ name: secret(2) }));
  expect(["other", "TfwireStandIn00002"].map((name) => ask(planOf({ name })))).toEqual([null, 2]);
});

test("a masked number that a provider generated may come back as a string", () => {
  const { ask } = replaying(create({}, { size: { $secret: 1 } }), planOf({ name: secret(1) }));
  expect([create({}, { size: 0 }), planOf({ name: "1" })].map(ask)).toEqual([1, 2]);
});

test("without the configuration's marks, a message shows no live value, and with --reveal it shows all", () => {
  const { answer, liveCall } = replaying(planOf({ name: "old", tags: {} }));
  const asked = planOf({ name: "new", tags: { "K3y!": "x", team: "y" } });
  const message = (secrets) => describeMiss(liveCall(asked), answer(asked), secrets, fixtureOf([])).message;
  expect(message({ records: [], areComplete: false })).toMatch(
    /"old", now "‹secret:1›"\n.*\["‹secret:2›"\].*\n.*\["team"\].*‹secret:4›/,
  );
  expect(message(undefined)).toMatch(/"old", now "new"\n.*K3y!/);
});

import { expect, test } from "vitest";
import { LiveState } from "../../src/verify/live-state.js";
import { callOf, create, plan, read, validate } from "../fixture/scripted-fixture.js";
import { plainOf } from "../support/calls.js";

function requestFor(state: LiveState, entry: object) {
  const recorded = callOf(entry);
  return plainOf(state.requestFor(recorded, recorded.context));
}

/** The state after a create for which the live provider chose another id, and returned private data. */
function afterCreate(config: object = {}) {
  const state = new LiveState();
  const live = create(config, { id: "live-id" }, { private: { $text: "live" } });
  state.addAnswer(callOf(create(config, { id: "recorded-id" })), callOf(live));
  return state;
}

test("later requests carry the live object and its private data, and no recorded proposal", () => {
  const request = requestFor(afterCreate(), plan({ id: "recorded-id" }, {}, {}));
  expect(request).toMatchObject({ prior_state: { id: "live-id" }, prior_private: { $text: "live" } });
  expect(request).not.toHaveProperty("proposed_new_state");
});

test("an apply is sent the live plan", () => {
  const state = new LiveState();
  state.addAnswer(callOf(plan(null, {}, { size: 1 })), callOf(plan(null, {}, { size: 2 })));
  expect(requestFor(state, create({ size: 1 })).planned_state.size).toBe(2);
});

test("a configuration that refers to a chosen value gets the live one, unless a configuration had that value first", () => {
  const referring = validate({ name: "of recorded-id" });
  expect(requestFor(afterCreate(), referring).config.name).toBe("of live-id");
  expect(requestFor(afterCreate({ name: "recorded-id" }), referring).config.name).toBe("of recorded-id");
});

test("a read that is not sent changes the live object as it changed the recorded one", () => {
  const state = afterCreate();
  const skipped = callOf(read({ id: "recorded-id" }, { id: "recorded-id", size: 5 }));
  state.skipCall(skipped, skipped.context);
  const request = requestFor(state, plan({ id: "recorded-id", size: 5 }, {}, {}));
  expect(request.prior_state).toMatchObject({ id: "live-id", size: 5 });
});

test.each([
  [0, { version: 0, raw_state: { json: { old: true } } }],
  [9, { version: 0, raw_state: { json: expect.not.objectContaining({ old: true }) } }],
])("recorded state of version %i is rewritten only if it is newer than the build", (version, expected) => {
  const request = { type_name: "scripted_thing", version, raw_state: { json: { old: true } } };
  expect(requestFor(new LiveState(), { method: "UpgradeResourceState", request, response: {} })).toMatchObject(
    expected,
  );
});

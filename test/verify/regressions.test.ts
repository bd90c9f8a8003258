import { expect, test } from "vitest";
import { findRegressions } from "../../src/verify/regressions.js";
import { callOf, plan, read } from "../fixture/scripted-fixture.js";
import { UNKNOWN } from "../support/scripted.js";

const regressions = (recorded: object, live: object, hadSecrets = false) =>
  findRegressions(callOf(recorded), callOf(live), hadSecrets).map(
    ({ kind, observation }) => `${kind}: ${observation.message}`,
  );

test("a no-op that became an update or a replacement is blamed on the values that cause it", () => {
  const prior = { id: "a", name: "n", size: 1 };
  const planning = (changes: object, rest?: object) => plan(prior, { name: "n" }, { ...prior, ...changes }, rest);
  expect(regressions(planning({}), planning({ size: 2, id: UNKNOWN }))).toEqual([
    "action: The plan was a no-op, and is now an update: .size changes.",
  ]);
  expect(regressions(planning({}), planning({ size: 2, id: "b" }, { requires_replace: [".id"] }))).toEqual([
    "action: The plan was a no-op, and is now a replacement: .id changes, and .id forces replacement.",
  ]);
});

test("another planned value counts only for the same request, and only if both are known", () => {
  const creating = (size: unknown, name = "n") => plan(null, { name }, { name, size });
  expect(regressions(creating(1), creating(2))).toEqual(["value: .size in planned_state is not what was recorded."]);
  expect(regressions(creating(1), creating(2), true)).toEqual([]);
  expect(regressions(creating(1), creating(2, "other"))).toEqual([]);
  expect(regressions(creating(1), creating(UNKNOWN))).toEqual([]);
  expect(regressions(creating(null), creating(0))).toEqual([]);
});

test("a read may find other attributes, but must find the object", () => {
  expect(regressions(read({ size: 1 }), read({ size: 1 }, { size: 2 }))).toEqual([]);
  expect(regressions(read({ size: 1 }), read({ size: 1 }, null))).toEqual([
    "value: The object in new_state is not what was recorded.",
  ]);
});

import { expect, test } from "vitest";
import { RecordedFaults } from "../../src/verify/recorded-faults.js";
import { create, fixtureOf, plan, validate } from "../fixture/scripted-fixture.js";

const CALLS = fixtureOf([[validate({ name: "a" }), plan(null, { name: "a" }, {}), create({ name: "a" })]]).calls;

const finding = (rule: string, call: number, rest: object = {}) => ({
  rule,
  severity: "error",
  blame: "provider",
  message: rule,
  typeName: "scripted_thing",
  story: 1,
  call,
  calls: [call],
  ...rest,
});

function outcomeOf(faults: RecordedFaults, live: object[], sent: number[]) {
  const { findings, unchecked } = faults.outcome(live, new Set(sent));
  return [...findings.map(({ message }) => message), ...unchecked.map(({ message }) => `unchecked ${message}`)];
}

test("a recorded crash is fixed, still there, or not checked", () => {
  const faults = new RecordedFaults([finding("crash", 3)], CALLS);
  expect(CALLS.map(({ call }) => faults.isHealthy(call))).toEqual([true, true, false]);
  expect(outcomeOf(faults, [], [1, 2, 3])).toEqual(["Fixed, it no longer happens. The recorded fault: crash"]);
  expect(outcomeOf(faults, [finding("rpc-error", 3)], [1, 2, 3])).toEqual(["rpc-error"]);
  expect(outcomeOf(faults, [], [1, 2])).toEqual(["unchecked crash"]);
});

test("refusing the configuration fixes a crash, but not an error diagnostic", () => {
  const refusal = finding("diagnostic", 1, { message: "too short" });
  expect(outcomeOf(new RecordedFaults([finding("crash", 3)], CALLS), [refusal], [1])).toEqual([
    "Fixed, the configuration is now refused (too short). The recorded fault: crash",
  ]);
  expect(outcomeOf(new RecordedFaults([finding("diagnostic", 3)], CALLS), [refusal], [1])).toEqual(["too short"]);
});

test("a needless change is repeated for as long as the plan has the same action", () => {
  const faults = new RecordedFaults([finding("perpetual-diff", 2, { severity: "note" })], CALLS);
  faults.addPlanResult(CALLS[1].call, true);
  expect(outcomeOf(faults, [], [2])).toEqual(["perpetual-diff"]);
  faults.addPlanResult(CALLS[1].call, false);
  expect(outcomeOf(faults, [], [2])).toEqual([expect.stringMatching(/^Fixed/)]);
});

test("an error that the configuration caused is no fault, and its call is not healthy either", () => {
  const faults = new RecordedFaults([finding("diagnostic", 1, { blame: "input" })], CALLS);
  expect(outcomeOf(faults, [], [1])).toEqual([]);
  expect(faults.isHealthy(CALLS[0].call)).toBe(false);
});

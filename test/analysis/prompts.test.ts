import { expect, test } from "vitest";
import { promptTimesOf } from "../../src/analysis/prompts.js";
import { findMethod } from "../../src/protocol/methods.js";

const callAt = (name: string, startedAt: number, endedAt: number) => ({
  method: findMethod(name, 6),
  startedAt,
  endedAt,
});
const walk = (name: string, at: number) => ({ kind: "walk", walk: name, at });

// The variable is answered at 2,000, a slow plan ends at 9,000, and it is approved at 12,000.
const PLAN_CALLS = [callAt("ConfigureProvider", 2100, 2200), callAt("PlanResourceChange", 2200, 9000)];
const PLAN_FACTS = [walk("validate", 2000), walk("plan", 2050), { kind: "end", address: "a_b.c", at: 9000 }];
const APPLIED = {
  end: 30_000,
  calls: [...PLAN_CALLS, callAt("ApplyResourceChange", 12_100, 13_000)],
  startUps: [
    { startedAt: 2060, endedAt: 2090 },
    { startedAt: 12_000, endedAt: 12_050 },
  ],
  log: { facts: [...PLAN_FACTS, walk("apply", 12_000)] },
};

function pauses(commandLine: string, activity: object = APPLIED, fields: object = {}) {
  const session = { command: ["terraform", ...commandLine.split(" ")], startedAt: 0, exitCode: 0, ...fields };
  const { variablesMs, approvalMs } = promptTimesOf({ ...activity, session });
  return [variablesMs, approvalMs];
}

test.each([
  ["apply", [2000, 3000]],
  ["destroy -auto-approve=false", [2000, 3000]],
  ["apply -auto-approve", [2000, 0]],
  ["plan", [2000, 0]],
  ["apply -input=false", [0, 0]],
  ["apply -json", [0, 0]],
  ["apply saved.tfplan", [0, 0]],
  ["test", [0, 0]],
])("the pauses that count in `%s` are %j", (commandLine, expected) => {
  expect(pauses(commandLine)).toEqual(expected);
});

test("without core's log, the calls show where the pauses are", () => {
  expect(pauses("apply", { ...APPLIED, log: undefined })).toEqual([2060, 3000]);
});

test("a prompt that is refused or interrupted lasts until the command ends", () => {
  const refused = { end: 14_000, calls: PLAN_CALLS, startUps: [], log: { facts: PLAN_FACTS } };
  expect(pauses("apply", refused, { exitCode: 1 })).toEqual([2000, 5000]);
  expect(pauses("apply", { end: 4000, calls: [], startUps: [] }, { exitCode: 1 })).toEqual([4000, 0]);
});

test("a short pause, and one inside the plan, are core's own work", () => {
  const facts = [walk("plan", 500), { kind: "end", address: "a_b.c", at: 8000 }, walk("apply", 8500)];
  expect(pauses("apply", { end: 9000, calls: [], startUps: [], log: { facts } })).toEqual([0, 0]);
});

test("a pause after a provider has sent its schema is core's own work", () => {
  const calls = [callAt("GetProviderSchema", 200, 300)];
  const startUps = [{ startedAt: 100, endedAt: 200 }];
  expect(pauses("plan", { end: 5000, calls, startUps, log: { facts: [walk("validate", 4000)] } })).toEqual([0, 0]);
});

test("no pause counts in a session with a gap", () => {
  expect(pauses("apply", APPLIED, { gap: "A provider was not recorded." })).toEqual([0, 0]);
});

import { expect, test } from "vitest";
import { configure, ERROR, plan, read, secret, validate } from "../fixture/scripted-fixture.js";
import { SCHEMA, schemaOf } from "../support/scripted.js";
import { CRASH, verifyScripted } from "./scripted-build.js";
import { CONFIG, CRASHED, creation, dropped, planCreate, STORED } from "./stories.js";

const INCONSISTENT = [creation(CONFIG, { size: 2 })];
const APPLY = { apply: true };
const resized = (rest = {}) => ({
  ApplyResourceChange: (_, { new_state }) => ({ new_state: { ...new_state, size: 2 }, ...rest }),
});

test("an error in an apply is fixed, still there, or not checked", async () => {
  expect(await verifyScripted(INCONSISTENT, {}, APPLY)).toMatchObject({ verdict: "passed", rules: ["fixed"] });
  expect(await verifyScripted(INCONSISTENT, resized(), APPLY)).toMatchObject({
    verdict: "failed",
    passed: false,
    judged: ["inconsistent-result present: it still happens"],
  });
  expect(await verifyScripted(INCONSISTENT)).toMatchObject({
    verdict: "inconclusive",
    passed: true,
    unchecked: [{ rule: "inconsistent-result" }],
    judged: ["inconsistent-result unchecked: that needs --apply"],
  });
});

test.each([
  ["an earlier call fails", { PlanResourceChange: () => ERROR }, "an error came first"],
  ["its call fails", { ApplyResourceChange: () => ERROR }, "its call now has another error"],
  ["core would only tolerate it", resized({ legacy_type_system: true }), "core tolerates it"],
])("an error is not fixed if %s", async (_name, overrides, reason) => {
  const { faults, verdict } = await verifyScripted(INCONSISTENT, overrides, APPLY);
  expect(faults).toMatchObject([{ status: "unchecked", reason: expect.stringContaining(reason) }]);
  expect(verdict).not.toBe("passed");
});

test("an error that the configuration caused is no fault", async () => {
  expect(await verifyScripted([[validate(CONFIG, ERROR)]])).toMatchObject({ verdict: "passed", faults: [] });
});

test("an error that may come from outside is not fixed by the version that had it", async () => {
  const failed = [[{ ...planCreate(), response: ERROR }]];
  const verify = (binary: string) => verifyScripted(failed, {}, { binary, launches: [{ version: "1.0.0" }] });
  expect((await verify("terraform-provider-scripted_v1.0.0")).judged).toEqual([
    expect.stringMatching(/recorded version/),
  ]);
  expect((await verify("terraform-provider-scripted_v1.0.1")).rules).toEqual(["fixed"]);
});

test("an error at a masked value is fixed only with the real value", async () => {
  const sessions = [creation({ name: secret(1) }, { name: "other" })];
  expect((await verifyScripted(sessions, {}, APPLY)).judged).toEqual([expect.stringMatching(/unchecked.*SECRET_1/)]);
  expect((await verifyScripted(sessions, {}, { ...APPLY, env: { TFWIRE_SECRET_1: "real" } })).rules).toEqual(["fixed"]);
});

test("an error is not fixed by an object that has changed since", async () => {
  const prior = { ...STORED, name: "old" };
  const sessions = [[read(prior), plan(prior, CONFIG, { ...STORED, name: "neither" })]];
  const changed = { ReadResource: (_, { new_state }) => ({ new_state: { ...new_state, name: "a" } }) };
  expect((await verifyScripted(sessions, changed, { read: true })).judged).toContain(
    "invalid-plan unchecked: the read finds another .name than was recorded",
  );
});

test("a call that was never answered must be sent, and an answer is no fix", async () => {
  const [validation, planning, apply] = creation();
  const sessions = [[validation, planning, { ...dropped(apply), status_message: "core closed the connection" }]];
  expect((await verifyScripted(sessions)).judged).toEqual(["unfinished-call unchecked: that needs --apply"]);
  expect(await verifyScripted(sessions, {}, APPLY)).toMatchObject({ verdict: "passed", findings: [] });
});

test("a crash at the start is fixed by a build that starts, and one between calls cannot be checked", async () => {
  expect((await verifyScripted([[]], {}, { launches: [CRASHED] })).judged).toEqual([
    "crash fixed: the build starts and sends its schema",
  ]);
  expect(await verifyScripted([[configure({})]], {}, { launches: [CRASHED] })).toMatchObject({
    verdict: "inconclusive",
    judged: ["crash unchecked: the fixture has no call that shows it"],
  });
});

test("a crash that needs calls to overlap is not fixed by sending them one at a time", async () => {
  const statusAfter = async (stderr: string) =>
    (await verifyScripted([[dropped(planCreate())]], {}, { launches: [{ ...CRASHED, stderr }] })).faults[0].status;
  expect(await statusAfter(CRASHED.stderr)).toBe("fixed");
  expect(await statusAfter(CRASHED.stderr.replace("panic: boom", "fatal error: concurrent map writes"))).toBe(
    "unchecked",
  );
});

test("a crash elsewhere leaves the later calls of its process unchecked", async () => {
  const crashing = {
    ConfigureProvider: () => {
      throw CRASH;
    },
  };
  expect(await verifyScripted([[configure({}), ...INCONSISTENT[0]]], crashing, APPLY)).toMatchObject({
    rules: ["crash"],
    judged: ["inconsistent-result unchecked: an error came first"],
    unsent: [{ count: 3, isUnchecked: true }],
  });
});

test.each([
  ["is empty", {}],
  ["core refuses", { ...SCHEMA, provider: schemaOf([], [], -1) }],
])("a build fails with a schema that %s", async (_name, schema) => {
  expect(await verifyScripted([[]], { GetProviderSchema: () => schema })).toMatchObject({
    verdict: "failed",
    rules: ["invalid-schema"],
  });
});

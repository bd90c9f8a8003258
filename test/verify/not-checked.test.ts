import { expect, test } from "vitest";
import { ERROR, read, readData, secret, validate } from "../fixture/scripted-fixture.js";
import { verifyScripted } from "./scripted-build.js";
import { CONFIG, creation, planCreate, STORED } from "./stories.js";

const REFUSING = { ValidateResourceConfig: () => ERROR };

test("an object that is not found is not checked, unless this run made it", async () => {
  const findingNothing = { ReadResource: () => ({ new_state: null }) };
  const sessions = [creation(), [read(STORED)]];
  expect(await verifyScripted(sessions, findingNothing, { read: true })).toMatchObject({
    verdict: "inconclusive",
    findings: [
      {
        rule: "not-checked",
        severity: "note",
        blame: "unknown",
        message: "The rest of this story is not checked: the recorded object does not exist here.",
      },
    ],
  });
  expect((await verifyScripted(sessions, findingNothing, { apply: true })).rules).toEqual(["changed-answer"]);
  expect((await verifyScripted([[read(STORED, null)]], findingNothing, { read: true })).rules).toEqual([]);
});

test("a data source that fails is not checked if it comes after an apply that was not sent", async () => {
  const failing = { ReadDataSource: () => ERROR };
  const lookup = readData("a", "read");
  const after = [creation(), [lookup]];
  expect(await verifyScripted(after, failing, { read: true })).toMatchObject({
    verdict: "inconclusive",
    rules: ["not-checked"],
  });
  expect((await verifyScripted(after, failing, { apply: true })).verdict).toBe("failed");
  expect((await verifyScripted([[lookup], creation()], failing, { read: true })).verdict).toBe("failed");
});

test("an error is not held against the build if the request had a stand-in", async () => {
  const sessions = [[validate({ name: secret(4) })]];
  expect((await verifyScripted(sessions, REFUSING)).findings).toMatchObject([
    { rule: "not-checked", message: expect.stringContaining("TFWIRE_SECRET_4 would supply") },
  ]);
  expect((await verifyScripted(sessions)).verdict).toBe("passed");
  expect((await verifyScripted([[validate(CONFIG)]], REFUSING)).verdict).toBe("failed");
});

test("a supplied secret is no stand-in, and is masked in findings", async () => {
  const echoing = {
    ValidateResourceConfig: ({ config }) => ({ diagnostics: [{ severity: "ERROR", summary: `bad ${config.name}` }] }),
  };
  const env = { TFWIRE_SECRET_4: "CANARY-supplied" };
  expect((await verifyScripted([[validate({ name: secret(4) })]], echoing, { env })).findings).toMatchObject([
    { rule: "diagnostic", message: expect.stringMatching(/^bad ‹secret:\d+›$/) },
  ]);
});

test("a secret that the build has made itself is no stand-in", async () => {
  const sessions = [creation(CONFIG, {}, secret(1)), [validate({ name: secret(1) })]];
  const refusingSecond = { ValidateResourceConfig: ({ config }) => (config.name === "a" ? {} : ERROR) };
  expect((await verifyScripted(sessions, refusingSecond)).rules).toEqual(["not-checked"]);
  expect((await verifyScripted(sessions, refusingSecond, { apply: true })).rules).toEqual(["diagnostic"]);
});

test("a stand-in does not excuse the error that was recorded", async () => {
  const sessions = [[{ ...planCreate({ name: secret(1) }), response: ERROR }]];
  expect((await verifyScripted(sessions, { PlanResourceChange: () => ERROR })).judged).toEqual([
    "diagnostic present: it still happens",
  ]);
});

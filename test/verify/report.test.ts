import { expect, test } from "vitest";
import { previewRemarks, standingRemark, summaryRemarks } from "../../src/verify/report.js";
import { configure, ERROR, secret } from "../fixture/scripted-fixture.js";
import { CRASH, verifyScripted } from "./scripted-build.js";
import { CONFIG, change, creation, STORED } from "./stories.js";

const textOf = (remarks) => remarks.flatMap(({ heading, rows = [] }) => [heading, ...rows]);

async function previewOf(sessions, options = {}) {
  let text: string[];
  const onApply = (preview) => {
    text = textOf(previewRemarks(preview, true));
  };
  await verifyScripted(sessions, {}, { apply: true, onApply, ...options });
  return text;
}

test("the summary counts what was not checked, and does not say that it passed", async () => {
  expect(textOf(summaryRemarks(await verifyScripted([creation(CONFIG, { size: 2 })])))).toEqual([
    "1 recorded fault: 0 fixed, 0 still there, 1 not checked",
    "1 recorded fault not checked: that needs --apply",
    "scripted_thing  inconsistent-result",
    "1 call not sent: that needs --apply",
    "inconclusive: 2 calls sent, no findings",
  ]);
});

test("a fixture with no call is inconclusive", async () => {
  expect(textOf(summaryRemarks(await verifyScripted([[]])))).toEqual([
    "the build starts, but the fixture has no call to send to it",
    "inconclusive: 0 calls sent, no findings",
  ]);
});

test("strict fails on a call that was not sent", async () => {
  expect((await verifyScripted([creation()])).verdict).toBe("passed");
  expect((await verifyScripted([creation()], {}, { strict: true, apply: true })).verdict).toBe("passed");
  const strict = await verifyScripted([creation()], {}, { strict: true });
  expect(strict.passed).toBe(false);
  expect(summaryRemarks(strict).at(-1).heading).toMatch(/^failed: .*--strict/);
});

test("the preview has the actions, and the settings with even a short secret masked", async () => {
  const existing = { ...STORED, id: "theirs", name: "b" };
  const calls = [configure({ region: "north", api_key: secret(1) }), ...creation(), change(STORED, null)];
  expect(await previewOf([calls, [change(existing, null)]], { settings: { api_key: "k", region: "south" } })).toEqual([
    expect.stringContaining("will now create"),
    "create scripted_thing",
    "delete scripted_thing",
    'delete scripted_thing, id "theirs", which this run does not create',
    "with the provider settings:",
    'api_key = "‹secret:1›"',
    'region = "south"',
    "the provider gets an empty environment and home",
  ]);
});

test.each([
  ["is supplied and was not recorded", {}, { settings: { api_key: "CANARY-api-key" } }],
  ["an unmasked fixture has", { api_key: "CANARY-api-key" }, { fixture: { masked: false } }],
])("the preview masks a credential that %s", async (_name, config, options) => {
  expect(await previewOf([[configure(config), ...creation()]], options)).toContainEqual(
    expect.stringMatching(/^api_key = "‹secret:\d+›"$/),
  );
});

test("what is left standing has the build's own id", async () => {
  const left = async (sessions, overrides = {}) =>
    textOf([standingRemark((await verifyScripted(sessions, overrides, { apply: true })).standing)]).at(-1);
  const destroyed = [[...creation(), change(STORED, null)]];
  const failingDelete = {
    ApplyResourceChange: ({ planned_state, prior_state }, healthy) =>
      planned_state ? healthy : { ...ERROR, new_state: prior_state },
  };
  const crashing = {
    ApplyResourceChange: () => {
      throw CRASH;
    },
  };
  expect(await left([creation()])).toBe('scripted_thing, id "id-of-a"');
  expect(await left(destroyed)).toBe("--apply left no new object standing");
  expect(await left(destroyed, failingDelete)).toBe('scripted_thing, id "id-of-a"');
  expect(await left(destroyed, crashing)).toBe("scripted_thing, if its create got that far");
  expect(await left(destroyed, { ApplyResourceChange: () => ERROR })).toBe("--apply left no new object standing");
});

test("a run that ends early reports what it has left standing", async () => {
  const reported = [];
  const onAbort = (standing) => reported.push(...standing);
  const onProgress = (done) => {
    if (done === 3) throw new Error("stopped");
  };
  const sessions = [[...creation(), change(STORED, null)]];
  await expect(verifyScripted(sessions, {}, { apply: true, onAbort, onProgress })).rejects.toThrow("stopped");
  expect(reported).toEqual([{ name: "scripted_thing", id: "id-of-a", isCertain: true }]);
});

import { expect, test } from "vitest";
import { configure, ERROR, validate } from "../fixture/scripted-fixture.js";
import { UNKNOWN } from "../support/scripted.js";
import { verifyScripted } from "./scripted-build.js";
import { CONFIG, CRASHED, creation, dropped, planCreate } from "./stories.js";

const AT_NAME = { diagnostics: [{ ...ERROR.diagnostics[0], attribute: ".name" }] };
const CRASHING = [configure({}), validate(CONFIG), dropped(planCreate())];
const HEALTHY = creation({ name: "b" });

const verify = (healthy: object[], overrides: object) =>
  verifyScripted([healthy, CRASHING], overrides, { apply: true, strict: true, launches: [{}, CRASHED] });
const refusing = (response: object, isRefused = (_name) => true) => ({
  ValidateResourceConfig: ({ config }) => (isRefused(config.name) ? response : {}),
});

test.each([
  ["names an attribute", [], refusing(AT_NAME)],
  ["accepts another configuration", HEALTHY, refusing(ERROR, (name) => name === "a")],
])("a refusal fixes a crash if the build %s", async (_name, healthy, overrides) => {
  expect(await verify(healthy, overrides)).toMatchObject({
    verdict: "passed",
    judged: ["crash fixed: the configuration is now refused (refused)"],
  });
});

test.each([
  ["refuses the only configuration and names no attribute", [], refusing(ERROR)],
  ["refuses a healthy configuration too", HEALTHY, refusing(AT_NAME)],
  ["refuses a configuration that has also worked", creation(), refusing(AT_NAME)],
  ["refuses an unknown value", [validate({ name: UNKNOWN }), ...HEALTHY], refusing(AT_NAME, (name) => name !== "b")],
  ["cannot be configured", [], { ConfigureProvider: () => ERROR }],
  ["refuses its own settings too", [configure({})], { ...refusing(AT_NAME), ConfigureProvider: () => ERROR }],
])("a build fails if it %s", async (_name, healthy, overrides) => {
  const { verdict, rules, faults } = await verify(healthy, overrides);
  expect([verdict, new Set(rules), faults[0].status]).toEqual(["failed", new Set(["diagnostic"]), "unchecked"]);
});

test("a refusal does not fix an error diagnostic", async () => {
  const sessions = [[validate(CONFIG), { ...planCreate(), response: ERROR }]];
  expect(await verifyScripted(sessions, refusing(AT_NAME))).toMatchObject({ verdict: "failed", rules: ["diagnostic"] });
});

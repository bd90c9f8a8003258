import { expect, test } from "vitest";
import { operationsOf } from "../../../src/analysis/stories/operations.js";
import { findMethod } from "../../../src/protocol/methods.js";

const CALLS = {
  schema: ["GetProviderSchema"],
  validateProvider: ["ValidateProviderConfig"],
  validate: ["ValidateResourceConfig"],
  configure: ["ConfigureProvider"],
  read: ["ReadResource"],
  plan: ["PlanResourceChange", "create"],
  planDelete: ["PlanResourceChange", "delete"],
  apply: ["ApplyResourceChange", "create"],
};

/** `script` has the calls of each launch, with `|` between launches. Returns the numbers of each walk's launches. */
function walksOf(subcommand: string, script: string, coreVersion = "1.15.5") {
  const entries = script.split(" | ").flatMap((calls, index) =>
    calls.split(" ").map((name) => {
      const [method, action] = CALLS[name];
      return { launch: index + 1, method: findMethod(method, 6), facts: { action } };
    }),
  );
  const numbers = (walk) => walk.map(([{ launch }]) => launch);
  return operationsOf({ command: ["terraform", subcommand], coreVersion }, entries).map(({ planWalk, applyWalk }) => ({
    plan: numbers(planWalk),
    apply: numbers(applyWalk),
  }));
}

test.each([
  ["an apply", "apply", "schema | validate | plan | plan apply", [{ plan: [3], apply: [4] }]],
  ["an apply that fails in its re-plan", "apply", "validate | plan | plan", [{ plan: [2], apply: [3] }]],
  ["two provider configurations", "apply", "validate | validate | plan | plan | plan", [{ plan: [3, 4], apply: [5] }]],
  ["a plan, which never applies", "plan", "validate | plan | plan", [{ plan: [2, 3], apply: [] }]],
  ["a saved plan", "apply", "schema | plan", [{ plan: [], apply: [2] }]],
  [
    "a destroy, which plans twice",
    "destroy",
    "validate | read plan | planDelete | apply",
    [{ plan: [2, 3], apply: [4] }],
  ],
  [
    "a test, whose runs begin with a validation or a refresh",
    "test",
    "validate | plan | apply | validate | plan | apply | read plan",
    [
      { plan: [2], apply: [3] },
      { plan: [5], apply: [6] },
      { plan: [7], apply: [] },
    ],
  ],
])("the walks of %s", (_name, subcommand, script, expected) => {
  expect(walksOf(subcommand, script)).toEqual(expected);
});

test("the refresh walk of Terraform 0.12 does not count as its plan walk", () => {
  const script = "validateProvider | validate | configure | plan | plan";
  expect(walksOf("apply", script, "0.12.31")).toEqual([{ plan: [3, 4], apply: [5] }]);
});

test("nor does a refresh walk that plans the instances of a larger count", () => {
  expect(walksOf("apply", "validate | read plan | plan | plan apply", "0.13.7")).toEqual([
    { plan: [2, 3], apply: [4] },
  ]);
});

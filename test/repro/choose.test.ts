import { expect, test } from "vitest";
import { chooseTarget } from "../../src/repro/choose.js";
import { configure, fixtureOf, plan, read, recordingOf } from "../fixture/scripted-fixture.js";

test.each([
  [true, "in scripted_thing: something other than Terraform changed the object"],
  [false, "in scripted_thing: most likely, something other than Terraform changed the object"],
])("a change from outside is refused, and called a guess unless it is certain (%s)", (certain, message) => {
  const drifted = { id: "a", name: "b" };
  const calls = [
    configure({}),
    read({ id: "a", name: "a" }, drifted),
    plan(drifted, { name: "a" }, { id: "a", name: "a" }),
  ];
  const recording = recordingOf(fixtureOf([calls]));
  const [finding] = recording.findings({ sessions: [1] });
  recording.findings = () => [{ ...finding, cause: { kind: "outside-change", certain, message: "" } }];
  expect(() => chooseTarget(recording, [1])).toThrow(message);
});

import { expect, test } from "vitest";
import { chooseMethod } from "../../src/plugin/choose-method.js";
import { contextOf, valueFrom } from "../support/calls.js";
import { SCHEMA, THING } from "../support/scripted.js";

const { schemas } = contextOf("ReadResource", "", {
  ...SCHEMA,
  data_source_schemas: { ...SCHEMA.data_source_schemas, scripted_other: THING },
});
const choose = (name: string, request: object, recorded?: object) =>
  chooseMethod(name, { protocol: 6, schemas, request: valueFrom(request), recorded }).name;

test.each([
  ["GetSchema", {}, "GetProviderSchema"],
  ["schema", {}, "GetProviderSchema"],
  ["plan", {}, "PlanResourceChange"],
  ["APPLY", {}, "ApplyResourceChange"],
  ["upgrade", { type_name: "scripted_thing" }, "UpgradeResourceState"],
  ["upgrade", { type_name: "scripted_thing", raw_identity: {} }, "UpgradeResourceIdentity"],
  ["read", { type_name: "scripted_thing" }, "ReadResource"],
  ["read", { type_name: "scripted_info" }, "ReadDataSource"],
  ["read", { type_name: "scripted_other", config: {} }, "ReadDataSource"],
  ["validate", { type_name: "scripted_lease" }, "ValidateEphemeralResourceConfig"],
])("%s with %j is %s", (name, request, expected) => {
  expect(choose(name, request)).toBe(expected);
});

test("a name that matches the recorded call's method means that one", () => {
  expect(choose("read", {}, contextOf("ReadDataSource", "scripted_other"))).toBe("ReadDataSource");
});

test.each([
  ["read", { type_name: "scripted_other" }, "Name one of ReadResource, ReadDataSource."],
  ["read", { type_name: "scripted_inof" }, "Did you mean scripted_info?"],
  ["aply", {}, "Did you mean apply?"],
  ["change", { planned_state: null }, "If you mean ApplyResourceChange, name that."],
])("%s with %j is refused", (name, request, hint) => {
  expect(() => choose(name, request)).toThrow(expect.objectContaining({ hint }));
});

import { expect, test } from "vitest";
import { completeRequest } from "../../src/plugin/requests.js";
import { contextOf, plainOf, valueFrom } from "../support/calls.js";
import { attribute, schemaOf } from "../support/scripted.js";

const SCHEMA = {
  provider: schemaOf([]),
  resource_schemas: { x: schemaOf([attribute("id", "string", "computed"), attribute("name", "string", "optional")]) },
};
const complete = (name: string, request: object, schema: object = SCHEMA) =>
  plainOf(completeRequest(contextOf(name, "x", schema), valueFrom(request)));

test("a plan gets its absent attributes, capabilities and proposed state", () => {
  expect(complete("PlanResourceChange", { prior_state: { id: "1", name: "a" }, config: { name: "b" } })).toEqual({
    prior_state: { id: "1", name: "a" },
    config: { id: null, name: "b" },
    proposed_new_state: { id: "1", name: "b" },
    client_capabilities: { write_only_attributes_allowed: true },
  });
});

test("a proposed state that is given is kept", () => {
  expect(complete("PlanResourceChange", { proposed_new_state: null }).proposed_new_state).toBeNull();
});

test("an apply with no planned state is a destroy, which has no configuration", () => {
  expect(complete("ApplyResourceChange", {})).toEqual({ config: null, prior_state: null, planned_state: null });
});

test("provider_meta is sent only to a provider that has a schema for it", () => {
  expect(complete("ReadResource", {})).not.toHaveProperty("provider_meta");
  expect(complete("ReadResource", {}, { ...SCHEMA, provider_meta: schemaOf([]) }).provider_meta).toBeNull();
});

test("a value that does not fit is refused with its path in the request", () => {
  expect(() => complete("PlanResourceChange", { config: { nope: 1 } })).toThrow(".config.nope: the schema has no such");
});

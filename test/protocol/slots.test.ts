import { expect, test } from "vitest";
import { MESSAGES } from "../../src/protocol/descriptors.generated.js";
import { METHODS } from "../../src/protocol/methods.js";
import { findSlot, holdsValue, slotOf, typeNameIn, valuesIn } from "../../src/protocol/slots.js";
import { formatPath } from "../../src/values/path.js";
import { contextOf, valueFrom } from "../support/calls.js";
import { attribute, SCHEMA, schemaOf } from "../support/scripted.js";

test("every DynamicValue of every method has a schema", () => {
  const one = { x: schemaOf([]) };
  const schema = {
    provider: one.x,
    provider_meta: one.x,
    provisioner: one.x,
    identity_schemas: { x: {} },
    action_schemas: { x: { schema: one.x } },
    functions: { x: SCHEMA.functions.echo },
  };
  const maps = Object.fromEntries(
    ["resource", "data_source", "ephemeral_resource", "list_resource", "state_store"].map((kind) => [
      `${kind}_schemas`,
      one,
    ]),
  );
  const { schemas } = contextOf("GetMetadata", "x", { ...schema, ...maps });
  const valueFields = (type: string) =>
    (MESSAGES[type] ?? []).flatMap((field) => (holdsValue(field) ? [field.name] : valueFields(field.type)));
  const slots = METHODS.filter(({ role }) => role !== "schema").flatMap((method) =>
    [method.request, method.response]
      .flatMap(valueFields)
      .map((field) => slotOf({ method, schemas, typeName: "x" }, field)),
  );
  expect(slots.length).toBeGreaterThan(100);
});

test.each([
  ["ReadResource", "nope", "the provider has no resource schema for nope"],
  ["ReadResource", "", "the request does not name its resource"],
  ["CallFunction", "nope", "the provider has no function schema for nope"],
])("%s for %j has no slot", (name, typeName, reason) => {
  const context = contextOf(name, typeName);
  expect(() => slotOf(context, "config")).toThrow(reason);
  expect(findSlot(context, "config")).toBeUndefined();
});

test("a malformed schema gives no slot", () => {
  const schema = { resource_schemas: { x: schemaOf([attribute("a", "nonsense", "optional")]) } };
  const context = contextOf("ReadResource", "x", schema);
  expect(() => slotOf(context, "config")).toThrow("not a type constraint");
  expect(findSlot(context, "config")).toBeUndefined();
});

test.each([
  { type_name: "x" },
  { target_type_name: "x" },
  { action_type: "x" },
  { name: "x" },
  { meta: { type_name: "x" } },
])("the request %j names its subject", (request) => expect(typeNameIn(valueFrom(request))).toBe("x"));

test("each imported resource has the type that it names itself", () => {
  const context = contextOf("ImportResourceState", "a", { resource_schemas: { a: schemaOf([]), b: schemaOf([]) } });
  const imported = ["b", "a"].map((type_name) => ({ type_name, state: {} }));
  const found = valuesIn(context, "response", valueFrom({ imported_resources: imported }));
  expect(found.map(({ place }) => [formatPath(place.path), place.context.typeName])).toEqual([
    [".imported_resources[0].state", "b"],
    [".imported_resources[1].state", "a"],
  ]);
});

import { expect, test } from "vitest";
import { decodeMessage, peekTypeName, schemaSourceFromBytes } from "../../src/protocol/decode.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { methodAt } from "../../src/protocol/methods.js";
import { writeFields } from "../../src/protocol/protobuf.js";
import { NO_SCHEMA, ProviderSchema } from "../../src/protocol/schema.js";
import { contextOf, plainOf, valueFrom } from "../support/calls.js";
import { raw, SCHEMA } from "../support/scripted.js";

test("a value in the JSON encoding is decoded by its schema too", () => {
  const message = writeFields([[1, writeFields([[2, Buffer.from('{"name":"a","value":null}')]])]]);
  expect(plainOf(decodeMessage(contextOf("ReadDataSource", "scripted_info"), "response", message))).toEqual({
    state: { name: "a", value: null },
  });
});

test("what cannot be decoded keeps its bytes, with the path and the reason", () => {
  const context = contextOf("ReadDataSource", "scripted_info");
  const message = encodeMessage(context, "response", valueFrom({ state: raw(Buffer.from("81a46e616d6501", "hex")) }));
  const failure = (given) => plainOf(decodeMessage(given, "response", message)).state.$undecodable;
  expect(failure(context)).toEqual({
    path: ".name",
    reason: "expected string, found fixint",
    data: { $bytes: "gaRuYW1lAQ==" },
  });
  expect(failure({ ...context, schemas: NO_SCHEMA }).reason).toBe("the provider's schema was not recorded");
  expect(
    plainOf(decodeMessage({ ...context, method: methodAt("/new.Service/Method") }, "request", Buffer.from([1]))),
  ).toEqual({ $bytes: "AQ==" });
});

test("an absent state version reads as 0", () => {
  expect(plainOf(decodeMessage(contextOf("UpgradeResourceState"), "request", Buffer.alloc(0)))).toEqual({ version: 0 });
});

test.each([
  ["ReadResource", { type_name: "x" }, "x"],
  ["WriteStateBytes", { meta: { state_id: "s", type_name: "x" } }, "x"],
  ["ConfigureProvider", { terraform_version: "1" }, ""],
])("the type name of %s is read without a schema", (name, request, expected) => {
  const context = contextOf(name);
  expect(peekTypeName(context.method, encodeMessage(context, "request", valueFrom(request)))).toBe(expected);
  expect(peekTypeName(context.method, Buffer.from([0x0a, 0x7f]))).toBe("");
});

test("schemas read from the wire are those that were sent", () => {
  const context = contextOf("GetProviderSchema");
  const schemas = new ProviderSchema([
    schemaSourceFromBytes(context.method.path, encodeMessage(context, "response", valueFrom(SCHEMA))),
  ]);
  expect(schemas.names("resource")).toContain("scripted_thing");
  expect(schemas.schema("resource", "scripted_thing")).toEqual(context.schemas.schema("resource", "scripted_thing"));
  expect(schemas.signature("echo")?.parameters).toEqual(context.schemas.signature("echo").parameters);
  expect(schemas.schema("resource", "nope")).toBeUndefined();
});

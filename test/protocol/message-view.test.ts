import { expect, test } from "vitest";
import { AnyRequest, RawStateMessage } from "../../src/protocol/messages.generated.js";
import { NULL, string } from "../../src/values/value.js";
import { plainOf, valueFrom } from "../support/calls.js";

test("absent fields read as they do in protobuf", () => {
  const request = new AnyRequest(valueFrom({}));
  expect([request.type_name, request.version, request.config, request.arguments]).toEqual(["", 0n, NULL, []]);
  expect(request.client_capabilities.isPresent).toBe(false);
  expect(request.client_capabilities.deferral_allowed).toBe(false);
});

test("a null that was sent differs from an absent field", () => {
  const request = new AnyRequest(valueFrom({ prior_state: null }));
  expect([request.hasField("prior_state"), request.hasField("config")]).toEqual([true, false]);
});

test.each([
  ["9223372036854775807", 9223372036854775807n],
  ["-1", -1n],
  ["1.5", 0n],
])("the integer field %s reads as %s", (value, expected) => {
  const message = { kind: "object", entries: new Map([["version", { kind: "number", value }]]) };
  expect(new AnyRequest(message).version).toBe(expected);
});

test("a map field converts each entry", () => {
  expect(new RawStateMessage(valueFrom({ flatmap: { a: "1" } })).flatmap).toEqual(new Map([["a", "1"]]));
});

test("withFields replaces, adds and removes fields in a copy", () => {
  const request = new AnyRequest(valueFrom({ type_name: "a", id: "1" }));
  const changed = request.withFields({ type_name: string("b"), config: NULL, id: undefined });
  expect(plainOf(changed)).toEqual({ type_name: "b", config: null });
  expect(plainOf(request.asValue)).toEqual({ type_name: "a", id: "1" });
});

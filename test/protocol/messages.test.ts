import { expect, test } from "vitest";
import { blockFrom, completeBlock } from "../../src/protocol/block.js";
import { decodeMessage } from "../../src/protocol/decode.js";
import { MESSAGES, RPCS } from "../../src/protocol/descriptors.generated.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { Deframer, frame } from "../../src/protocol/framing.js";
import { METHODS, methodAt } from "../../src/protocol/methods.js";
import { pack, unpack } from "../../src/protocol/opaque-bytes.js";
import { proposedNewState } from "../../src/protocol/proposed-state.js";
import { writeFields } from "../../src/protocol/protobuf.js";
import { NO_SCHEMA } from "../../src/protocol/schema.js";
import { holdsValue, slotOf } from "../../src/protocol/slots.js";
import { conform } from "../../src/values/conform.js";
import { formatType } from "../../src/values/type.js";
import { fc } from "../support/arbitraries.js";
import { contextOf, decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { attribute, raw, SCHEMA, schemaOf, thing } from "../support/scripted.js";

test("the method table has every RPC of proto/", () => {
  expect(METHODS.map(({ path }) => path).sort()).toEqual(Object.keys(RPCS).sort());
});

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

const inner = { attributes: [attribute("a", "string", "optional")] };
const withDynamic = { attributes: [attribute("a", "dynamic", "optional")] };

test.each([
  ["block", "SINGLE", inner, "object({a = string})", null],
  ["block", "GROUP", inner, "object({a = string})", { a: null }],
  ["block", "LIST", inner, "list(object({a = string}))", []],
  ["block", "SET", inner, "set(object({a = string}))", []],
  ["block", "MAP", inner, "map(object({a = string}))", {}],
  ["block", "LIST", withDynamic, "dynamic", []],
  ["block", "MAP", withDynamic, "dynamic", {}],
  ["attribute", "SINGLE", inner, "object({a = string})", null],
  ["attribute", "SET", inner, "set(object({a = string}))", null],
  ["attribute", "LIST", withDynamic, "list(object({a = dynamic}))", null],
  ["attribute", "MAP", withDynamic, "map(object({a = dynamic}))", null],
])("a nested %s in mode %s has its type and its empty value", (kind, nesting, body, type, empty) => {
  const members =
    kind === "block"
      ? { block_types: [{ type_name: "n", nesting, block: body }] }
      : { attributes: [{ name: "n", nested_type: { ...body, nesting } }] };
  const block = blockFrom(valueFrom(members));
  expect(formatType(block.type)).toBe(`object({n = ${type}})`);
  expect(plainOf(completeBlock(block, valueFrom({})))).toEqual({ n: empty });
});

test.each([
  [
    "UpgradeResourceState",
    { type_name: "scripted_thing", version: 2, raw_state: { flatmap: { "tags.%": "1", "tags.a": "b" } } },
    { upgraded_state: thing({}) },
  ],
  [
    "PlanResourceChange",
    { type_name: "scripted_thing", prior_state: null, prior_private: { $json: { k: { $base64_json: true } } } },
    { requires_replace: [".rule[0].port", '.tags["a.b"]'], legacy_type_system: true },
  ],
  [
    "ReadResource",
    { type_name: "scripted_thing", private: { $bytes: "AP8=" } },
    {
      diagnostics: [{ severity: "WARNING", summary: "s", attribute: ".name" }],
      unknown_fields: { 99: [7, { $bytes: "AQ==" }] },
    },
  ],
  ["CallFunction", { name: "echo" }, { error: { text: "no", function_argument: 0 } }],
  ["WriteStateBytes", { meta: { type_name: "x", state_id: "s" }, bytes: { $text: "{ half" }, range: { end: 5 } }, {}],
])("%s goes to the wire and back", (name, request, response) => {
  const decoded = decodedCall(name, request, response);
  expect([plainOf(decoded.request[0]), plainOf(decoded.response[0])]).toEqual([request, response]);
});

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

test("private data is shown without loss, whatever it holds", () => {
  const data = fc.oneof(
    fc.uint8Array(),
    fc.json().map(Buffer.from),
    fc
      .dictionary(
        fc.string(),
        fc.json().map((json) => Buffer.from(json).toString("base64")),
      )
      .map((each) => Buffer.from(JSON.stringify(each))),
  );
  fc.assert(
    fc.property(data, (bytes) => void expect(Buffer.from(pack(unpack(bytes), []))).toEqual(Buffer.from(bytes))),
  );
});

test("messages come out whole however the stream is cut, and one over the limit is only measured", () => {
  fc.assert(
    fc.property(
      fc.array(fc.uint8Array({ maxLength: 40, size: "max" })),
      fc.integer({ min: 1, max: 50 }),
      (messages, step) => {
        const [stream, deframer] = [Buffer.concat(messages.map(frame)), new Deframer(30)];
        const frames = Array.from({ length: Math.ceil(stream.length / step) }, (_, at) =>
          deframer.push(stream.subarray(at * step, (at + 1) * step)),
        ).flat();
        expect(frames).toEqual(
          messages.map((each) => ({
            size: each.length,
            compressed: false,
            data: each.length > 30 ? undefined : Buffer.from(each),
          })),
        );
      },
    ),
  );
});

test("the proposed state keeps computed values, pairing lists by index and sets by what is configured", () => {
  const element = { attributes: [attribute("name", "string", "required"), attribute("id", "string", "computed")] };
  const nested = ["LIST", "SET", "MAP"].map((nesting) => ({
    type_name: nesting.toLowerCase(),
    nesting,
    block: element,
  }));
  const optional = { name: "extra", optional: true, computed: true, nested_type: { ...element, nesting: "SINGLE" } };
  const block = blockFrom(
    valueFrom({ attributes: [attribute("id", "string", "computed"), optional], block_types: nested }),
  );
  const typed = (plain: object) => conform(valueFrom(plain), block.type, { fill: true });
  const [a, b] = [
    { name: "a", id: "1" },
    { name: "b", id: "2" },
  ];
  const proposed = proposedNewState(
    block,
    typed({ id: "x", extra: a, list: [a], set: [a, b], map: { a } }),
    typed({ list: [{ name: "c" }, { name: "a" }], set: [{ name: "b" }, { name: "c" }], map: { a: { name: "a" } } }),
  );
  expect(plainOf(proposed)).toEqual({
    id: "x",
    extra: null,
    list: [
      { name: "c", id: "1" },
      { name: "a", id: null },
    ],
    set: [b, { name: "c", id: null }],
    map: { a },
  });
});

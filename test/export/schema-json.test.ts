import { expect, test } from "vitest";
import { schemaJson } from "../../src/export/schema-json.js";
import { printJson } from "../../src/values/json.js";
import { contextOf } from "../support/calls.js";
import { attribute, schemaOf } from "../support/scripted.js";

const { schemas } = contextOf("GetProviderSchema", "", {
  resource_schemas: {
    a: schemaOf(
      [attribute("z", ["set", "string"], "required", "sensitive")],
      [{ type_name: "rule", nesting: "LIST", max_items: 1, block: {} }],
      3,
    ),
  },
  functions: { f: { variadic_parameter: { name: "rest", type: "number" }, return: { type: "bool" } } },
});
const sections = (only?: string) => JSON.parse(printJson(schemaJson("p", schemas, only))).provider_schemas.p;

test("schemas have core's JSON shape, without empty, false or zero members", () => {
  const plain = { description_kind: "plain" };
  const block = {
    attributes: { z: { type: ["set", "string"], ...plain, required: true, sensitive: true } },
    block_types: { rule: { nesting_mode: "list", block: plain, max_items: 1 } },
    ...plain,
  };
  expect(sections()).toEqual({
    provider: { version: 0, block: plain },
    resource_schemas: { a: { version: 3, block } },
    functions: { f: { return_type: "bool", variadic_parameter: { name: "rest", type: "number" } } },
  });
});

test("a name selects only its own schemas", () => {
  expect(Object.keys(sections("f"))).toEqual(["functions"]);
  expect(Object.keys(sections("provider"))).toEqual(["provider"]);
});

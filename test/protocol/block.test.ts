import { expect, test } from "vitest";
import { blockFrom, completeBlock, membersAlong } from "../../src/protocol/block.js";
import { parsePath } from "../../src/values/path.js";
import { formatType } from "../../src/values/type.js";
import { plainOf, valueFrom } from "../support/calls.js";
import { attribute } from "../support/scripted.js";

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

test("a path passes through nested members, and over the index of a collection", () => {
  const single = { type_name: "one", nesting: "SINGLE", block: inner };
  const block = blockFrom(
    valueFrom({ block_types: [{ type_name: "many", nesting: "LIST", block: { block_types: [single] } }] }),
  );
  const chain = membersAlong(block, parsePath(".many[3].one.a.beyond"));
  expect(chain.map(({ member, depth }) => `${member.name} ${depth}`)).toEqual(["many 1", "one 3", "a 4"]);
});

import { expect, test } from "vitest";
import { blockFrom } from "../../src/protocol/block.js";
import { proposedNewState } from "../../src/protocol/proposed-state.js";
import { conform } from "../../src/values/conform.js";
import { plainOf, valueFrom } from "../support/calls.js";
import { attribute } from "../support/scripted.js";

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
  const a = { name: "a", id: "1" };
  const b = { name: "b", id: "2" };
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

import { expect, test } from "vitest";
import { formatInstanceKey, parseAddress } from "../../src/model/address.js";

test.each([
  ["a_b.c[0]", "a_b", false],
  ['module.m["x.\\"].y"].module.data.data.a_b.c["d.e"]', "a_b", true],
  ["module.data.a_b.c", "a_b", false],
])("%s has the type %s", (address, typeName, isData) => {
  expect(parseAddress(address)).toEqual({ typeName, isData });
});

test("an instance key escapes quotes and template sequences", () => {
  expect(formatInstanceKey('"${a} %{b} $c')).toBe('["\\"$${a} %%{b} $c"]');
});

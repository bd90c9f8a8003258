import fc from "fast-check";
import { expect, test } from "vitest";
import { formatInstanceKey, parseAddress } from "../../src/model/address.js";

test.each([
  ["a_b.c[0]", { mode: "managed", typeName: "a_b", block: "a_b.c", keys: [0] }],
  [
    'module.m["x.\\"].y"].module.data.data.a_b.c["d.e"]',
    { mode: "data", typeName: "a_b", block: "module.m.module.data.data.a_b.c", keys: ['x."].y', undefined, "d.e"] },
  ],
  ["module.data.a_b.c", { mode: "managed", typeName: "a_b", block: "module.data.a_b.c", keys: [undefined, undefined] }],
  ["ephemeral.a_b.module", { mode: "ephemeral", typeName: "a_b", block: "ephemeral.a_b.module", keys: [undefined] }],
])("%s is parsed", (address, parts) => {
  expect(parseAddress(address)).toEqual(parts);
});

test.each([
  "root",
  "module.a",
  'module.a["k"].module.b',
  "module.a.var.name",
  "output.id",
  'provider["example.com/a/b"].other',
  "action.a_b.c",
  "a_b.c (expand)",
  "tests/a.tftest.hcl",
  "",
])("%j is not the address of a resource", (text) => {
  expect(parseAddress(text)).toBeUndefined();
});

test("an instance key is escaped as core does it", () => {
  expect(formatInstanceKey('"${a} %{b} $c')).toBe('["\\"$${a} %%{b} $c"]');
  expect(formatInstanceKey("é\n\b\u00a0\u{e0001}")).toBe('["é\\n\\u0008\\u00a0\\U000e0001"]');
});

test("any key is read back from its address", () => {
  const piece = fc.oneof(fc.constantFrom("$", "%", "{", '"', "\\", "]", ".", "u"), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const key = pieces.join("");
      const text = formatInstanceKey(key);
      expect(parseAddress(`module.m${text}.a_b.c${text}`)?.keys).toEqual([key, key]);
    }),
    { seed: 12 },
  );
});

import { expect, test } from "vitest";
import { jsonToHcl } from "../../src/terraform/cli-config-json.js";
import { parseHcl } from "../../src/terraform/hcl.js";
import { parseJson } from "../../src/values/json.js";
import { fc } from "../support/arbitraries.js";

const hclOf = (json: object) => jsonToHcl(parseJson(JSON.stringify(json)));

test.each(["oci_default_credentials", "registry_protocols", "providers", "provisioners"])(
  "%s becomes a block, whether it is an object or an array of objects",
  (name) => {
    const expected = `${name} {\n"a" = 1\n}\n`;
    expect([hclOf({ [name]: { a: 1 } }), hclOf({ [name]: [{ a: 1 }] })]).toEqual([expected, expected]);
  },
);

test("an array of objects within a block repeats its setting, and any other array is a list", () => {
  expect(hclOf({ host: { h: { services: [{ a: "b" }, { c: [] }], d: ["e"] } } })).toBe(
    'host "h" {\n"services" = {\n"a" = "b"\n}\n"services" = {\n"c" = []\n}\n"d" = ["e"]\n}\n',
  );
});

test("any text in a block is read back as it was", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(...'$%{}"\\\n\tu') }));
  fc.assert(
    fc.property(text, text, (name, value) => {
      expect(parseHcl(hclOf({ oci_default_credentials: { [name]: value } }))).toMatchObject([
        { keys: ["oci_default_credentials"], body: [{ keys: [name], text: value }] },
      ]);
    }),
  );
});

import { decode, encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { conform } from "../../src/values/conform.js";
import { parseJson } from "../../src/values/json.js";
import { decodeMsgpack } from "../../src/values/msgpack-decode.js";
import { encodeMsgpack } from "../../src/values/msgpack-encode.js";
import { formatNotation, fromNotation } from "../../src/values/notation.js";
import { parseType } from "../../src/values/type.js";
import { fc, typedValue } from "../support/arbitraries.js";
import { plainOf, valueFrom } from "../support/calls.js";

const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");
const ascii = (text: string) => Buffer.from(text).toString("hex");

test.each([
  ["null", '"string"', "c0", "null"],
  ["empty string", '"string"', "a0", '""'],
  ["string that is not UTF-8", '"string"', "a4 ff c3 a9 c3", '"\\udcffé\\udcc3"'],
  ["key that is not UTF-8", '["map","bool"]', "81 a1 fe c3", '{"\\udcfe":true}'],
  ["empty list", '["list","bool"]', "90", "[]"],
  ["unknown", '["list","bool"]', "d4 00 00", '{"$unknown":{}}'],
  [
    "unknown with a prefix",
    '"string"',
    "c7 09 0c 82 01 c2 02 a4 70 72 65 2d",
    '{"$unknown":{"nullable":false,"prefix":"pre-"}}',
  ],
  [
    "unknown in a range",
    '"number"',
    "c7 09 0c 82 03 92 08 c3 04 92 10 c2",
    '{"$unknown":{"min":{"value":8,"inclusive":true},"max":{"value":16,"inclusive":false}}}',
  ],
  ["small negative", '"number"', "ff", "-1"],
  ["2^53 + 1", '"number"', "cf 00 20 00 00 00 00 00 01", "9007199254740993"],
  ["least int64", '"number"', "d3 80 00 00 00 00 00 00 00", "-9223372036854775808"],
  ["half", '"number"', "cb 3f e0 00 00 00 00 00 00", "0.5"],
  ["tenth", '"number"', `a3 ${ascii("0.1")}`, "0.1"],
  ["beyond int64", '"number"', `b5 ${ascii("100000000000000000000")}`, "100000000000000000000"],
  ["infinity", '"number"', "cb 7f f0 00 00 00 00 00 00", '{"$number":"Infinity"}'],
  [
    "odd keys",
    '["map","bool"]',
    `82 a2 ${ascii("$a")} c3 a9 ${ascii("__proto__")} c2`,
    '{"$$a":true,"__proto__":false}',
  ],
  ["dynamic", '"dynamic"', `92 c4 08 ${ascii('"number"')} 01`, "1"],
  ["typed null in a dynamic position", '"dynamic"', `92 c4 06 ${ascii('"bool"')} c0`, '{"$type":"bool","$value":null}'],
  ["dynamic set", '"dynamic"', `92 c4 0e ${ascii('["set","bool"]')} 91 c3`, '{"$type":["set","bool"],"$value":[true]}'],
])("%s, both ways", (_name, type, bytes, json) => {
  expect(formatNotation(decodeMsgpack(hex(bytes), parseType(type)), { lossless: true })).toBe(json);
  expect(Buffer.from(encodeMsgpack(fromNotation(parseJson(json)), parseType(type)))).toEqual(hex(bytes));
});

test.each([
  ["greatest uint64", "cf ff ff ff ff ff ff ff ff", "18446744073709551615"],
  ["float32", "ca 3f c0 00 00", "1.5"],
  ["large float", "cb 44 4b 1a e4 d6 e2 ef 50", "1000000000000000000000"],
  ["large integer as a float, exactly", "cb 43 b0 00 00 00 00 00 00", "1152921504606846976"],
  ["number with bytes after it", "01 c1 c1", "1"],
  ["exponent in a string", `a6 ${ascii("1.5e-3")}`, "0.0015"],
])("reads a %s", (_name, bytes, json) => {
  expect(formatNotation(decodeMsgpack(hex(bytes), parseType('"number"')))).toBe(json);
});

test.each([
  ['["object",{"a":["list","number"]}]', "81 a1 61 92 01 c3", ".a[1]: expected number, found bool"],
  ['["object",{"a":"bool"}]', "80", ".a: the attribute is missing"],
  ['["object",{}]', "81 a1 62 c0", ".b: the schema has no such attribute"],
  ['["map","string"]', "81 a1 6b a5 61", '["k"]: the data ends early'],
  ['["tuple",["bool"]]', "90", "expected a tuple of 1 elements, found 0"],
  ['["list","bool"]', "dd ff ff ff ff", "claims 4294967295 members in 0 bytes"],
  ['"number"', "cb 7f f8 00 00 00 00 00 00", "NaN"],
  ['"dynamic"', "92 c4 01 7b c0", "must start with its type"],
  ['"dynamic"', "92 c4 01 31 c0", "must start with its type"],
  ['"string"', "d5 05 00 00", "extension type 5"],
])("%s refuses %s, with the path", (type, bytes, reason) => {
  expect(() => decodeMsgpack(hex(bytes), parseType(type))).toThrow(reason);
});

test("any value survives MessagePack, and lossless JSON", () => {
  fc.assert(
    fc.property(typedValue, ({ type, value }) => {
      expect(decodeMsgpack(encodeMsgpack(value, type), type)).toEqual(value);
      expect(conform(fromNotation(parseJson(formatNotation(value, { lossless: true }))), type)).toEqual(value);
    }),
  );
});

test.each([15, 16, 31, 32, 255, 256, 65535, 65536])("a length of %i is written as the library writes it", (length) => {
  const keys = Array.from({ length }, (_, index) => `k${String(index).padStart(5, "0")}`);
  const encoded = (plain, type) => Buffer.from(encodeMsgpack(valueFrom(plain), parseType(type)));
  const map = Object.fromEntries(keys.map((key) => [key, true]));
  expect(encoded(keys, '["list","string"]').equals(encode(keys))).toBe(true);
  expect(encoded(map, '["map","bool"]').equals(encode(map))).toBe(true);
  const binary = Buffer.from(encode("a".repeat(length))).fill(0xff, encode("a".repeat(length)).length - length);
  expect(encoded("\udcff".repeat(length), '"string"').equals(binary)).toBe(true);
});

test("annotations cover every byte once, in order", () => {
  fc.assert(
    fc.property(typedValue, ({ type, value }) => {
      const data = encodeMsgpack(value, type);
      let covered = 0;
      decodeMsgpack(data, type, ({ start, end }) => {
        expect(start).toBe(covered);
        covered = end;
      });
      expect(covered).toBe(data.length);
    }),
  );
});

test("the reader agrees with the MessagePack library", () => {
  const leaf = fc.oneof(
    fc.string({ unit: "grapheme", size: "large" }),
    fc.maxSafeInteger(),
    fc.integer(),
    fc.boolean(),
  );
  const data = fc
    .dictionary(fc.stringMatching(/^[a-z]+$/), fc.array(leaf, { maxLength: 20 }), { maxKeys: 20 })
    .map((each) => encode(each));
  fc.assert(
    fc.property(data, (bytes) => {
      expect(plainOf(decodeMsgpack(bytes, undefined))).toEqual(decode(bytes));
    }),
    { numRuns: 60 },
  );
});

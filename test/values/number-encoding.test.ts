import { Encoder, ExtData, encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { same } from "../../src/values/equality.js";
import { parseJson } from "../../src/values/json.js";
import { decodeMsgpack } from "../../src/values/msgpack-decode.js";
import { encodeMsgpack } from "../../src/values/msgpack-encode.js";
import { formatNotation, fromNotation } from "../../src/values/notation.js";
import { parseNumber } from "../../src/values/number.js";
import { DYNAMIC, NUMBER } from "../../src/values/type.js";
import { number } from "../../src/values/value.js";
import { fc } from "../support/arbitraries.js";

const float64 = (float: number) => new Encoder({ forceIntegerToFloat: true }).encode(float);
const float32 = (float: number) => new Encoder({ forceIntegerToFloat: true, forceFloat32: true }).encode(float);
const integer = (big: bigint) =>
  encode(big >= -(2n ** 31n) && big < 2n ** 32n ? Number(big) : big, { useBigInt64: true });
const hex = (data: Uint8Array) => Buffer.from(data).toString("hex");

/** The bytes that replay sends for the bytes that a provider sent. */
function replayed(data: Uint8Array, type) {
  const shown = new Masker(new SecretSet([])).value(decodeMsgpack(data, type));
  return encodeMsgpack(fromNotation(parseJson(formatNotation(shown, { lossless: true }))), type);
}

test.each([
  [integer(5n), "5", "5"],
  [float64(0.5), "0.5", "0.5"],
  [encode("0.1"), "0.1", "0.1"],
  [encode("100000000000000000000"), "100000000000000000000", "100000000000000000000"],
  [float64(Number.NEGATIVE_INFINITY), '{"$number":"-Infinity"}', '{"$number":"-Infinity"}'],
  [float64(0.1), '{"$float":0.1}', "0.1"],
  [float32(0.1), '{"$float":0.10000000149011612}', "0.10000000149011612"],
  [float64(5), '{"$float":5}', "5"],
  [float64(-0), '{"$float":-0}', "0"],
  [float64(1e23), '{"$float":99999999999999991611392}', "99999999999999991611392"],
  [integer(2n ** 64n - 1n), '{"$integer":18446744073709551615}', "18446744073709551615"],
  [encode("0.50"), '{"$decimal":0.5}', "0.5"],
  [encode("-0"), '{"$decimal":-0}', "0"],
])("number %# has a tag only in a fixture, and only if its format is not the default", (data, lossless, plain) => {
  const value = decodeMsgpack(data, NUMBER);
  expect([formatNotation(value, { lossless: true }), formatNotation(value)]).toEqual([lossless, plain]);
  expect(same(value, fromNotation(parseJson(plain)))).toBe(true);
});

test("a number is replayed in the format that it came in: typed, dynamic, and as the bound of an unknown", () => {
  const twice = (data: Uint8Array) => [data, data];
  const floats = fc.oneof(fc.double({ noNaN: true }), fc.integer(), fc.constantFrom(-0, 0.1, 2 ** -30, 2 ** 63));
  const decimals = fc.tuple(fc.bigInt(), fc.constantFrom("", ".5", ".1", ".125", "e-3", "e30"));
  const sentAndExpected = fc.oneof(
    floats.map((float) => twice(float64(float))),
    // Core widens a float32 as it reads it.
    fc.float({ noNaN: true }).map((float) => [float32(float), float64(float)]),
    fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n).map((big) => twice(integer(big))),
    decimals.map((parts) => [encode(parts.join("")), encode(parseNumber(parts.join("")))]),
  );
  const positions = [
    [NUMBER, (data) => data],
    [DYNAMIC, (data) => Buffer.concat([Buffer.of(0x92), encode(Buffer.from('"number"')), data])],
    [NUMBER, (data) => encode(new ExtData(12, Buffer.concat([Buffer.of(0x81, 3, 0x92), data, encode(true)])))],
  ] as const;
  fc.assert(
    fc.property(sentAndExpected, ([sent, expected]) => {
      for (const [type, placed] of positions) expect(hex(replayed(placed(sent), type))).toBe(hex(placed(expected)));
    }),
  );
});

test.each(['{"$float":"0.1"}', '{"$float":0.1000000000000000001}', '{"$integer":0.5}', '{"$integer":1e20}'])(
  "%s is refused, because that format cannot carry it",
  (text) => {
    expect(() => fromNotation(parseJson(text))).toThrow("malformed");
  },
);

test("digits that replace those of a number are not rounded to fit its format", () => {
  const replaced = { ...decodeMsgpack(float64(5), NUMBER), ...number("9007199254740993") };
  expect(hex(encodeMsgpack(replaced, NUMBER))).toBe(hex(integer(9007199254740993n)));
});

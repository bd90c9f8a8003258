import { encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { refusalOf } from "../../src/values/msgpack-refusal.js";
import { parseType } from "../../src/values/type.js";
import { fuzz } from "../support/arbitraries.js";

const TYPE = parseType('["object",{"a":["set","number"],"b":"dynamic"}]');
const typed = (type: unknown, value: unknown) => [Buffer.from(JSON.stringify(type)), value];

test.each([
  [{ a: [1, "x"], b: null }, '["a"][1]: number is required'],
  [{ a: true }, "an object with 2 attributes is required (1 given)"],
  [{ a: null, c: null }, '["c"]: unsupported attribute'],
  [{ a: null, b: typed(["tuple", ["bool"]], [true, true]) }, '["b"]: a tuple of length 1 is required'],
  [{}, ""],
  [{ a: null, b: "no pair" }, undefined],
])("core's words for %j", (value, words) => {
  expect(refusalOf(encode(value), TYPE)).toBe(words);
});

test("damaged data throws nothing", () =>
  fuzz((data) => refusalOf(data, TYPE), [encode({ a: [1], b: typed(["map", "string"], { k: "v" }) })], 300));

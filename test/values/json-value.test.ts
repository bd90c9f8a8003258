import { expect, test } from "vitest";
import { parseJson } from "../../src/values/json.js";
import { decodeJsonValue, fitRawState } from "../../src/values/json-value.js";
import { formatNotation } from "../../src/values/notation.js";
import { parseType } from "../../src/values/type.js";
import { plainOf, valueFrom } from "../support/calls.js";

test("the JSON encoding has the same shapes", () => {
  const type = parseType('["object",{"a":"dynamic","b":"number","c":"string"}]');
  const value = decodeJsonValue(parseJson('{"a":{"value":["x"],"type":["set","string"]},"b":1e30}'), type);
  expect(formatNotation(value, { lossless: true })).toBe(
    `{"a":{"$type":["set","string"],"$value":["x"]},"b":1${"0".repeat(30)},"c":null}`,
  );
});

test("raw state is fitted to a later schema, unless a value has the wrong type", () => {
  const type = parseType('["object",{"kept":"number","added":"string"}]');
  expect(plainOf(fitRawState(valueFrom({ kept: "1", removed: true }), type))).toEqual({ added: null, kept: 1 });
  expect(fitRawState(valueFrom({ kept: [] }), type)).toBeUndefined();
});

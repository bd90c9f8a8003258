import { expect, test } from "vitest";
import { parseJson } from "../../src/values/json.js";
import { formatNotation, fromNotation } from "../../src/values/notation.js";

test.each([
  '{"$$a":{"$secret":3}}',
  '{"$template":["a",{"bytes":"/w=="},{"encoding":"hex","of":[{"secret":1}]}]}',
  '{"$undecodable":{"path":".a","reason":"why","data":{"$bytes":"wQ=="}}}',
  '{"$json":{"k":{"$base64_json":true}}}',
  '{"$unknown":{"min":{"value":{"$number":"-Infinity"},"inclusive":false},"min_length":1}}',
])("%s is read and written back", (text) => {
  expect(formatNotation(fromNotation(parseJson(text)), { lossless: true })).toBe(text);
});

test.each([
  ['{"a":{"$typo":1}}', ".a: $typo means nothing here"],
  ['{"$secret":1,"b":2}', "this $secret object is malformed"],
  ['{"$unknown":{"min":3}}', 'the refinement "min" is unknown or malformed'],
  ['{"$template":[1]}', "a template part is text"],
  ["[1e99999]", "[0]: the number is too large"],
])("%s is refused", (text, reason) => {
  expect(() => fromNotation(parseJson(text))).toThrow(reason);
});

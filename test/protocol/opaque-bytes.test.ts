import { expect, test } from "vitest";
import { pack, unpack } from "../../src/protocol/opaque-bytes.js";
import { fc } from "../support/arbitraries.js";
import { plainOf } from "../support/calls.js";

test("private data is shown without loss, whatever it holds", () => {
  const data = fc.oneof(
    fc.uint8Array(),
    fc.json({ maxDepth: 2 }).map(Buffer.from),
    fc
      .dictionary(
        fc.string(),
        fc.json({ maxDepth: 2 }).map((json) => Buffer.from(json).toString("base64")),
      )
      .map((each) => Buffer.from(JSON.stringify(each))),
  );
  fc.assert(
    fc.property(data, (bytes) => {
      expect(Buffer.from(pack(unpack(bytes), []))).toEqual(Buffer.from(bytes));
    }),
  );
});

test.each([
  ['{"k":"dHJ1ZQ=="}', { $json: { k: { $base64_json: true } } }],
  ['{ "spaced": 1 }', { $text: '{ "spaced": 1 }' }],
  ["a\0", { $bytes: "YQA=" }],
])("%j is shown in its most readable form", (text, shown) => {
  expect(plainOf(unpack(Buffer.from(text)))).toEqual(shown);
});

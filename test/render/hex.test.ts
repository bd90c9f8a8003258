import { expect, test } from "vitest";
import { hexLines } from "../../src/render/hex.js";
import { plainText } from "../../src/render/styled.js";
import { valueFrom } from "../support/calls.js";

test("a long token continues on further rows up to the limit, and a masked one shows no bytes", () => {
  const token = { format: "fixstr", role: "value" };
  const rows = [
    {
      ...token,
      start: 0,
      end: 10,
      path: [0],
      value: valueFrom("abcdefghi"),
      data: Buffer.from("\xa9abcdefghi", "latin1"),
    },
    { ...token, start: 10, end: 20, path: [1], value: valueFrom("‹secret:1›") },
  ];
  expect(hexLines([{ side: "request", field: ["config"], rows }], 80, 8).map(plainText)).toEqual([
    "request.config  20B of MessagePack",
    "    AT  BYTES              FORMAT  PATH  MEANING",
    '  0000  a9 61 62 63 64 65  fixstr  [0]   "abcdefghi"',
    "        66 67",
    "        … of 10B",
    '  000a  (masked)           fixstr  [1]   "‹secret:1›"',
  ]);
});

import { gzipSync } from "node:zlib";
import { gzipSync as gzipWithOptions } from "fflate";
import { expect, test } from "vitest";
import { textOfBytes } from "../../src/values/text.js";
import { fc } from "../support/arbitraries.js";
import { expectNoSecrets } from "../support/expectations.js";
import { ENCODERS, maskerOf } from "./support.js";

const SECRET = "CANARY-in/gzip";
const packed = (text: string) => gzipSync(text).toString("base64");
const PACKERS = [
  packed,
  (text: string) => packed(text).replace(/.{76}/g, "$&\n"),
  (text: string) => gzipSync(text).toString("hex"),
  (text: string) => packed(`content: ${packed(text)}`),
];

test("gzip data is masked if it holds a secret, in any encoding inside or around it, and is kept otherwise", () => {
  const encoder = fc.constantFrom(ENCODERS.plain, ENCODERS.json, ENCODERS.base64);
  fc.assert(
    fc.property(
      encoder,
      fc.constantFrom(...PACKERS),
      encoder,
      fc.lorem({ maxCount: 60 }),
      (inner, pack, outer, words) => {
        const wrap = (text: string) => `data: ${outer(pack(`${words} ${inner(text)}`))}`;
        const shown = maskerOf(SECRET).text(wrap(SECRET));
        expect(shown).toMatch(/^data: "?‹secret:\d›(\\n|\s|")*$/);
        expectNoSecrets(shown, [SECRET]);
        expect(maskerOf(SECRET).text(wrap("nothing"))).toBe(wrap("nothing"));
      },
    ),
    { numRuns: 200 },
  );
});

test("gzip data is searched as raw bytes, with a file name, when it is cut short, and when more follows it", () => {
  const data = gzipSync(`${SECRET} and then some more`);
  const named = Buffer.from(gzipWithOptions(Buffer.from(SECRET.repeat(3)), { filename: "a.txt" }));
  for (const bytes of [data, named, data.subarray(0, -10), Buffer.concat([data, Buffer.from("--end--")])]) {
    expect(maskerOf(SECRET).text(textOfBytes(bytes))).toBe("‹secret:2›");
  }
});

test("data that unpacks to too much is masked unsearched, if there is any secret", () => {
  const bomb = gzipSync(Buffer.alloc(17 * 1024 * 1024)).toString("base64");
  expect(maskerOf(SECRET).text(bomb)).toBe("‹secret:2›");
  expect(maskerOf().text(bomb)).toBe(bomb);
});

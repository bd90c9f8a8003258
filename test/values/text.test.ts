import { expect, test } from "vitest";
import { plainText, span } from "../../src/render/styled.js";
import { fingerprint, same } from "../../src/values/equality.js";
import { bytesOfText, replaceInvalidBytes, textOfBytes } from "../../src/values/text.js";
import { number, string } from "../../src/values/value.js";
import { fc } from "../support/arbitraries.js";

test.each([
  ["a byte that starts nothing", "ff61", "\udcffa"],
  ["a character that is cut short", "e28261", "\udce2\udc82a"],
  ["an overlong form", "e08080", "\udce0\udc80\udc80"],
  ["an encoded surrogate", "edb280", "\udced\udcb2\udc80"],
  ["a character whose second half looks like an escape", "f09f9280ff", "💀\udcff"],
  ["a byte order mark and a real replacement character", "efbbbfefbfbdff", "\ufeff\ufffd\udcff"],
])("%s, both ways", (_name, hex, text) => {
  expect(textOfBytes(Buffer.from(hex, "hex"))).toBe(text);
  expect(bytesOfText(text).toString("hex")).toBe(hex);
});

test("any bytes survive as a string, and are shown as valid text", () => {
  const piece = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string({ unit: "binary", maxLength: 2 }));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const data = Buffer.concat(pieces.map((each) => Buffer.from(each)));
      expect(bytesOfText(textOfBytes(data))).toEqual(data);
      expect(plainText([span(textOfBytes(data))])).not.toMatch(/[\p{Cc}\p{Cs}]/u);
    }),
  );
});

test("long strings that differ in an invalid byte are not the same", () => {
  expect(same(string("\udcff".repeat(300)), string("\udcfe".repeat(300)))).toBe(false);
});

test("a value has the same fingerprint on the wire and in state", () => {
  const binary = "\udcff\udcfebinary".repeat(50);
  expect(fingerprint(string(binary))).toBe(fingerprint(string(replaceInvalidBytes(binary))));
  expect(fingerprint(number("1152921504606846976"))).toBe(fingerprint(number("1152921504606847000")));
  expect(fingerprint(number("1152921504606846977"))).not.toBe(fingerprint(number("1152921504606847000")));
});

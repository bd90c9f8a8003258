import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { expand } from "../../src/secrets/encodings.js";
import { fc } from "../support/arbitraries.js";
import { expectNoSecrets } from "../support/expectations.js";
import { base64, ENCODERS, maskerOf, secretSetOf } from "./support.js";

const secret = fc
  .string({ unit: fc.constantFrom(...'abcXYZ019 +/&<"\\\né語'), minLength: 10, maxLength: 30 })
  .filter((text) => text.trim() === text && new Set(text).size > 5);
const around = fc.string({ unit: fc.constantFrom(..."qrs:=, "), maxLength: 7 });
const encoder = fc.constantFrom(...Object.values(ENCODERS));

test("a secret is found at any offset, under one encoding or two", () => {
  fc.assert(
    fc.property(secret, around, around, around, encoder, encoder, (text, before, after, lead, first, second) => {
      const carrier = lead + second(`${lead}${first(before + text + after)}`);
      const masker = maskerOf(text);
      const shown = masker.text(carrier);
      expect(shown).toContain("‹secret:1›");
      expectNoSecrets(shown, [text]);
      // The masked text no longer holds the secret in any encoding.
      expect(masker.secrets.find(shown)).toBeUndefined();
    }),
    { numRuns: 150 },
  );
});

test("a template gives back the very text that was masked", () => {
  const exact = fc.constantFrom(
    ENCODERS.plain,
    ENCODERS.json,
    ENCODERS.goJson,
    ENCODERS.url,
    ENCODERS.hex,
    base64,
    ENCODERS.base64url,
  );
  fc.assert(
    fc.property(secret, around, around, around, exact, (text, before, after, lead, encode) => {
      const carrier = `${lead}${encode(before + text + after)} end`;
      expect(expand(secretSetOf(text).find(carrier), () => text).toString()).toBe(carrier);
    }),
    { numRuns: 150 },
  );
});

test("text without secrets is left alone", () => {
  const masker = maskerOf("CANARY-nowhere");
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: "binary" }), fc.base64String(), fc.json()),
      (text) => masker.text(text) === text,
    ),
  );
});

test("overlapping secrets, wrapped base64 and a key without its armour leave nothing", () => {
  expect(maskerOf("abcdefgh", "efghijkl").text("-abcdefghijkl-")).toBe("-‹secret:1›‹secret:3›-");
  const wrapped = base64(`${"x".repeat(50)}CANARY-across-two-lines`).replace(/.{76}/, "$&\n");
  expect(maskerOf("CANARY-across-two-lines").text(wrapped)).toBe("‹secret:1›");
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  expect(maskerOf(pem).text(pem.split("\n")[1])).toMatch(/^‹secret:\d›$/);
  for (const encode of Object.values(ENCODERS))
    expectNoSecrets(maskerOf().text(encode(pem)), [pem, pem.split("\n")[1]]);
});

test("megabytes of one run of letters are searched without overflowing anything", () => {
  const long = "0123456789abcdef".repeat(400_000);
  expect(maskerOf("CANARY-at-the-end").text(`${long}CANARY-at-the-end`)).toBe(`${long}‹secret:1›`);
});

test("a secret is found under three encodings", () => {
  const carrier = JSON.stringify({ data: base64(JSON.stringify({ password: 'CANARY-"quoted"' })) }).replace(
    "=",
    "\\u003d",
  );
  expect(maskerOf('CANARY-"quoted"').text(carrier)).toBe('{"data":"‹secret:1›"}');
});

test("in base64 of binary data, only the groups that hold secrets are masked", () => {
  const noise = Buffer.alloc(30, 0xff);
  const carrier = Buffer.concat([noise, Buffer.from("CANARY-CANARY-"), noise]).toString("base64");
  const template = secretSetOf("CANARY-").find(carrier);
  expect(template).toMatchObject(["/".repeat(40), { encoding: "base64" }, expect.any(String)]);
  expect(expand(template, () => "CANARY-").toString()).toBe(carrier);
});

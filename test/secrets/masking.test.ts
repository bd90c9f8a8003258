import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { secretsInCall, secretsInInstance } from "../../src/secrets/collect.js";
import { expand } from "../../src/secrets/encodings.js";
import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { isCredentialName } from "../../src/secrets/credential-names.js";
import { fc } from "../support/arbitraries.js";
import { decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { expectNoSecrets } from "../support/expectations.js";
import { raw, thing } from "../support/scripted.js";

const knowing = (...texts: string[]) => new SecretSet(texts.map((text) => ({ text, reason: "test" })));
const base64 = (text: string) => Buffer.from(text).toString("base64");

const ENCODERS = {
  plain: (text: string) => text,
  json: (text: string) => JSON.stringify(text),
  "json as Go writes it": (text: string) =>
    JSON.stringify(text).replace(/[<>&]/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`),
  url: encodeURIComponent,
  form: (text: string) => new URLSearchParams({ q: text }).toString(),
  hex: (text: string) => Buffer.from(text).toString("hex"),
  base64,
  base64url: (text: string) => Buffer.from(text).toString("base64url"),
};

const secret = fc
  .string({ unit: fc.constantFrom(...'abcXYZ019 +/&<"\\\né語'), minLength: 10, maxLength: 30 })
  .filter((text) => text.trim() === text && new Set(text).size > 5);
const around = fc.string({ unit: fc.constantFrom(..."qrs:=, "), maxLength: 7 });
const encoder = fc.constantFrom(...Object.values(ENCODERS));

test("a secret is found at any offset, under one encoding or two", () => {
  fc.assert(
    fc.property(secret, around, around, around, encoder, encoder, (text, before, after, lead, first, second) => {
      const carrier = lead + second(`${lead}${first(before + text + after)}`);
      const shown = new Masker(knowing(text)).text(carrier);
      expect(shown).toContain("‹secret:1›");
      expectNoSecrets(shown, [text]);
      // What is left would not serve to find it again.
      expect(knowing(text).find(shown)).toBeUndefined();
    }),
  );
});

test("a template gives back the very text that was masked", () => {
  const exact = fc.constantFrom(
    ENCODERS.plain,
    ENCODERS.json,
    ENCODERS["json as Go writes it"],
    ENCODERS.url,
    ENCODERS.hex,
    base64,
    ENCODERS.base64url,
  );
  fc.assert(
    fc.property(secret, around, around, around, exact, (text, before, after, lead, encode) => {
      const carrier = `${lead}${encode(before + text + after)} end`;
      expect(expand(knowing(text).find(carrier), () => text).toString()).toBe(carrier);
    }),
  );
});

test("text without secrets is left alone", () => {
  const masker = new Masker(knowing("CANARY-nowhere"));
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: "binary" }), fc.base64String(), fc.json()),
      (text) => masker.text(text) === text,
    ),
  );
});

test.each(["md5", "sha1", "sha256", "sha512"])("the %s of a secret is masked, even of a short one", (name) => {
  const masker = new Masker(knowing("abc"));
  for (const form of ["hex", "base64"] as const)
    expect(masker.text(`sum ${createHash(name).update("abc").digest(form)}`)).toBe("sum ‹secret:1›");
  expect(masker.text("abc")).toBe("abc");
});

test("overlapping secrets, wrapped base64 and a key without its armour leave nothing", () => {
  expect(new Masker(knowing("abcdefgh", "efghijkl")).text("-abcdefghijkl-")).toBe("-‹secret:1›‹secret:2›-");
  const wrapped = base64(`${"x".repeat(50)}CANARY-across-two-lines`).replace(/.{76}/, "$&\n");
  expect(new Masker(knowing("CANARY-across-two-lines")).text(wrapped)).toBe("‹secret:1›");
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  expect(new Masker(knowing(pem)).text(pem.split("\n")[1])).toMatch(/^‹secret:\d›$/);
  for (const encode of Object.values(ENCODERS))
    expectNoSecrets(new Masker(knowing()).text(encode(pem)), [pem, pem.split("\n")[1]]);
});

test.each([
  ["postgres://app:hunter22@db/app", "postgres://app:‹secret:1›@db/app"],
  ["Authorization: Bearer abc.def-123", "Authorization: Bearer ‹secret:1›"],
  [`token ghp_${"a1".repeat(18)}`, "token ‹secret:1›"],
  ["https://example.test:8443/a@b", "https://example.test:8443/a@b"],
])("by its shape, %s reads %s", (text, shown) => {
  expect(new Masker(knowing()).text(text)).toBe(shown);
});

test("names like credentials", () => {
  const credentials = [
    "password",
    "DB_PASSWORD",
    "PGPASSWORD",
    "X-Api-Key",
    "apiKey",
    "client_secret",
    "Authorization",
    "access_key",
    "token",
  ];
  expect(
    [...credentials, "username", "secretsmanager", "token_url", "password_file", "key", "bypass", "hash_key"].filter(
      isCredentialName,
    ),
  ).toEqual(credentials);
});

function masked(decoded) {
  const shown = new Masker(new SecretSet(secretsInCall(decoded))).call(decoded);
  return { request: plainOf(shown.request[0]), response: plainOf(shown.response[0]) };
}

test("a secret is masked wherever it recurs in a call, but the protocol's own words are not", () => {
  const word = "scripted_thing";
  const state = thing({
    secrets: { a: word, b: "12345678", c: "no" },
    name: `x${word}x`,
    tags: { [word]: "no" },
    size: 12345678,
    anything: { $type: ["object", { [word]: "bool" }], $value: { [word]: true } },
  });
  const { request, response } = masked(
    decodedCall(
      "ReadResource",
      { type_name: word, current_state: state, private: { $json: { k: base64(word) } } },
      {
        private: { $bytes: base64(`\0${word}`) },
        diagnostics: [{ summary: `bad ${word}`, attribute: `.tags["${word}"]` }],
      },
    ),
  );
  expect(request).toMatchObject({
    type_name: word,
    current_state: {
      secrets: { a: "‹secret:1›", c: "‹secret:3›" },
      name: "x‹secret:1›x",
      tags: { "‹secret:1›": "no" },
      size: { $secret: 2 },
      anything: { "‹secret:1›": true },
    },
    private: { $json: { k: "‹secret:1›" } },
  });
  expect(response).toEqual({
    private: { $secret: 1 },
    diagnostics: [{ summary: "bad ‹secret:1›", attribute: '.tags["‹secret:1›"]' }],
  });
});

test("raw state and flatmap are masked by the schema's names, and bytes that do not decode are withheld", () => {
  const upgrade = (raw_state: object) =>
    masked(
      decodedCall(
        "UpgradeResourceState",
        { type_name: "scripted_thing", raw_state },
        { upgraded_state: raw(Buffer.from("CANARY")) },
      ),
    );
  expect(upgrade({ json: { secrets: { a: "pin" }, name: "pin" } }).request.raw_state).toEqual({
    json: { secrets: { a: "‹secret:1›" }, name: "pin" },
  });
  const { request, response } = upgrade({ flatmap: { "secrets.a": "pin", name: "pin" } });
  expect(request.raw_state).toEqual({ flatmap: { "secrets.a": "‹secret:1›", name: "pin" } });
  expect(response.upgraded_state.$undecodable.data).toEqual({ $secret: expect.any(Number) });
});

test("the digest of a longer string that holds a secret is masked too", () => {
  const name = "user=app pass=CANARY-inner";
  const id = createHash("sha1").update(name).digest("hex");
  const { response } = masked(
    decodedCall(
      "ReadResource",
      { type_name: "scripted_thing" },
      { new_state: thing({ id, name, secrets: { a: "CANARY-inner" } }) },
    ),
  );
  expect(response.new_state).toMatchObject({ id: "‹secret:1›", name: "user=app pass=‹secret:1›" });
});

test("a mark in state reaches inside a dynamic value, and a short secret is masked only at its path", () => {
  const anything = { value: { pin: "42", answer: "42" }, type: ["object", { pin: "string", answer: "string" }] };
  const instance = {
    typeName: "scripted_thing",
    attributes: valueFrom({ anything }),
    sensitive: [["anything", "pin"]],
  };
  const masker = new Masker(new SecretSet(secretsInInstance(instance)));
  const state = thing({ anything: { $type: anything.type, $value: anything.value } });
  const { request } = masker.call(decodedCall("ReadResource", { type_name: "scripted_thing", current_state: state }));
  expect(plainOf(request[0]).current_state.anything).toEqual({ pin: "‹secret:1›", answer: "42" });
});

test.each([
  ["before", "north-west-1"],
  ["after", "‹secret:1›"],
])("an ephemeral result that was a plain setting %s it was returned reads %s", (when, shown) => {
  const configure = decodedCall("ConfigureProvider", { config: { region: "north-west-1", api_key: null } });
  const request = { type_name: "scripted_lease", config: { name: null, value: null } };
  const open = decodedCall("OpenEphemeralResource", request, { result: { name: null, value: "north-west-1" } });
  const masker = new Masker(
    new SecretSet((when === "before" ? [configure, open] : [open, configure]).flatMap(secretsInCall)),
  );
  expect([
    plainOf(masker.call(configure).request[0]).config.region,
    plainOf(masker.call(open).response[0]).result.value,
  ]).toEqual([shown, shown]);
});

test("the known start of a string that turns out secret is masked, and any other is not", () => {
  const shown = (prefix: string) =>
    plainOf(new Masker(knowing("app:hunter22@host-1234")).value(valueFrom({ $unknown: { prefix } }))).$unknown.prefix;
  expect(["app:hunter22@", "https://"].map(shown)).toEqual(["‹secret:2›", "https://"]);
});

test("megabytes of one run of letters are searched without overflowing anything", () => {
  const long = "0123456789abcdef".repeat(400_000);
  expect(new Masker(knowing("CANARY-at-the-end")).text(`${long}CANARY-at-the-end`)).toBe(`${long}‹secret:1›`);
});

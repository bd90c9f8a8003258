import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import { isIPv4 } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { KEY_ALGORITHMS } from "../../src/model/secret-shape.js";
import { describeSecret } from "../../src/secrets/describe-secret.js";
import { DECLARED_SENSITIVE } from "../../src/secrets/reasons.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { StandIns } from "../../src/secrets/stand-in-text.js";
import { base64 } from "./support.js";

const standInFor = (text: string, id = 1) => new StandIns(() => describeSecret(text)).textOf(id);
const classesOf = (text: string) => [/[a-z]/, /[A-Z]/, /\d/, /[^A-Za-z\d]/].map((pattern) => pattern.test(text));

test("a stand-in has the length and the classes of its secret, and none of its symbols that the secret lacks", () => {
  const password = fc.string({ unit: fc.constantFrom(..."abcxyzABCXYZ0189!#&_ é"), minLength: 8, maxLength: 60 });
  const property = fc.property(password, fc.nat(), (text, id) => {
    const standIn = standInFor(text, id);
    expect([standIn.length, classesOf(standIn)]).toEqual([text.length, classesOf(text)]);
    expect([...standIn].filter((each) => /[^\p{L}\d]/u.test(each) && !text.includes(each))).toEqual([]);
    expect(standIn).toBe(standInFor(text, id));
    expect(standIn).not.toBe(standInFor(text, id + 1));
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});

const JSON_SECRET = JSON.stringify({ user: "CANARY", port: 5432, more: [false, null, { "CANARY 2": "CANARY\n" }] });
const base64url = (text: string) => Buffer.from(text).toString("base64url");

test.each([
  ["9f86d081884c7d65", (text) => expect(text).toMatch(/^[\da-f]+$/)],
  ["123E4567-E89B-12D3-A456-426614174000", (text) => expect(text).toMatch(/^[\dA-F]{8}(-[\dA-F]{4}){3}-[\dA-F]{12}$/)],
  ["203.0.113.254", (text) => expect(isIPv4(text)).toBe(true)],
  [
    "postgres://CANARY:CANARY@db.internal:5432/app?ssl=1",
    (text) => expect(new URL(text).href).toMatch(/^postgres:\/\/\w+:\w+@\w+\.\w+:\d{4}\/\w+\?/),
  ],
  [
    JSON_SECRET,
    (text) =>
      expect(JSON.parse(text)).toMatchObject({ user: expect.stringMatching(/^[A-Z]{6}$/), port: expect.any(Number) }),
  ],
  [base64(JSON_SECRET), (text) => expect(JSON.parse(atob(text)).user).toHaveLength(6)],
  ["q83vASNFZ4mrze8BI0VniQ==", (text) => expect(atob(text)).toHaveLength(16)],
  [
    `${base64url('{"alg":"HS256"}')}.${base64url('{"sub":"CANARY"}')}.c2lnbmF0dXJl`,
    (text) => expect(JSON.parse(Buffer.from(text.split(".")[1], "base64url").toString())).toHaveProperty("sub"),
  ],
  [
    "users:\n- name: CANARY\n  user:\n    token: CANARY-1\n",
    (text) => expect(parseYaml(text).users[0].user.token).toHaveLength(8),
  ],
  [
    `-----BEGIN CERTIFICATE-----\n${"QUJD".repeat(16)}\nQUI=\n-----END CERTIFICATE-----\n`,
    (text) => expect(text).toMatch(/^-----BEGIN CERTIFICATE-----\n.{64}\n.{3}=\n-----END/),
  ],
])("the stand-in for %j still parses, and its shape does not hold it", (secret, check) => {
  const standIn = standInFor(secret);
  check(standIn);
  expect(standIn).toHaveLength(secret.length);
  expect(JSON.stringify(describeSecret(secret))).not.toMatch(/CANARY|5432|113|internal/);
});

test("a shape does not tell true from false", () => {
  expect(describeSecret('{"on":true}')).toEqual(describeSecret('{"on":false}'));
});

test("any JSON document gets a stand-in that is JSON", () => {
  const document = fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue()));
  const property = fc.property(document, (value) => void JSON.parse(standInFor(JSON.stringify(value, null, 1))));
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test.each([
  ["rsa", { modulusLength: 2048 }, "pkcs1"],
  ["ec", { namedCurve: "secp521r1" }, "sec1"],
  ["ec", { namedCurve: "prime256v1" }, "pkcs8"],
  ["ed25519", {}, "pkcs8"],
])("the stand-in for an %s key with %j, as %s, is another such key", (type, options, format) => {
  const real = generateKeyPairSync(type, options).privateKey;
  const pem = real.export({ format: "pem", type: format });
  const standIn = standInFor(pem);
  const key = createPrivateKey(standIn);
  expect([standIn.split("\n")[0], key.asymmetricKeyDetails]).toEqual([pem.split("\n")[0], real.asymmetricKeyDetails]);
  const data = Buffer.from("signed");
  expect([key.equals(real), verify(null, data, createPublicKey(key), sign(null, data, key))]).toEqual([false, true]);
});

test.each(KEY_ALGORITHMS.filter((key) => !/3072|4096/.test(key)))(
  "an OpenSSH stand-in of %s is known as one",
  (key) => {
    const shape = [{ key, format: "openssh" }];
    expect(describeSecret(new StandIns(() => shape).textOf(1))).toEqual(shape);
  },
);

test("a bool and a declared value have no shape, and a key that is itself a secret is not kept", () => {
  const texts = ["true", "chosen by a person", "hidden_key", '{"hidden_key":1,"open_key":2}'];
  const secrets = new SecretSet(
    texts.map((text, index) => ({ text, reason: index === 1 ? DECLARED_SENSITIVE : "sensitive attribute" })),
  );
  const [bool, declared, , document] = texts.map((text) => secrets.shapeOf(secrets.idOf(text, "sensitive attribute")));
  expect([bool, declared]).toEqual([undefined, undefined]);
  expect(JSON.stringify(document).match(/\w+_key/g)).toEqual(["open_key"]);
});

import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { secretsInCall, secretsInInstance } from "../../src/secrets/collect.js";
import { maskDecodedCall } from "../../src/secrets/mask-records.js";
import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { raw, thing } from "../support/scripted.js";
import { base64, ENCODERS, maskerOf } from "./support.js";

function masked(decoded) {
  const shown = maskDecodedCall(new Masker(new SecretSet(secretsInCall(decoded))), decoded);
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
  const { request } = maskDecodedCall(
    masker,
    decodedCall("ReadResource", { type_name: "scripted_thing", current_state: state }),
  );
  expect(plainOf(request[0]).current_state.anything).toEqual({ pin: "‹secret:1›", answer: "42" });
});

test("the known start of a string that turns out secret is masked, and any other is not", () => {
  const shown = (prefix: string) =>
    plainOf(maskerOf("app:hunter22@host-1234").value(valueFrom({ $unknown: { prefix } }))).$unknown.prefix;
  expect(["app:hunter22@", "https://"].map(shown)).toEqual(["‹secret:2›", "https://"]);
});

test("provider settings and map keys are judged by their names, and write-only attributes by their flag", () => {
  const settings = masked(decodedCall("ConfigureProvider", { config: { region: "north", api_key: "k" } }, {}));
  expect(settings.request.config).toEqual({ region: "north", api_key: "‹secret:1›" });
  const config = thing({ token: "t", tags: { db_password: "p", password_file: "f" } });
  const { request } = masked(decodedCall("ValidateResourceConfig", { type_name: "scripted_thing", config }, {}));
  expect(request.config).toMatchObject({
    token: "‹secret:2›",
    tags: { db_password: "‹secret:1›", password_file: "f" },
  });
});

test("an ephemeral result is masked unless it repeats its configuration", () => {
  const request = { type_name: "scripted_lease", config: { name: "mine", value: null } };
  const { response } = masked(decodedCall("OpenEphemeralResource", request, { result: { name: "mine", value: "v" } }));
  expect(response.result).toEqual({ name: "mine", value: "‹secret:1›" });
});

test("keys that are different encodings of one secret stay separate entries", () => {
  const value = valueFrom({ "CANARY-key": 1, [base64("CANARY-key")]: 2, [ENCODERS.hex("CANARY-key")]: 3 });
  expect(plainOf(maskerOf("CANARY-key").value(value))).toEqual({
    "‹secret:1›": 1,
    "‹secret:2›": 2,
    "‹secret:3›": 3,
  });
});

test("a state store's chunks are always masked", () => {
  const { response } = masked(decodedCall("ReadStateBytes", { state_id: "default" }, { bytes: { $text: "state" } }));
  expect(response.bytes).toEqual({ $secret: 1 });
});

import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { secretsInCall, secretsInInstance } from "../../src/secrets/collect.js";
import { maskDecodedCall } from "../../src/secrets/mask-records.js";
import { Masker } from "../../src/secrets/masker.js";
import { SecretSet } from "../../src/secrets/secret-set.js";
import { fc } from "../support/arbitraries.js";
import { decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { thing } from "../support/scripted.js";
import { base64, maskerOf, secretSetOf } from "./support.js";

test.each(["md5", "sha1", "sha256", "sha512"])("the %s of a secret is masked, even of a short one", (name) => {
  const masker = maskerOf("abc");
  for (const form of ["hex", "base64"] as const)
    expect(masker.text(`sum ${createHash(name).update("abc").digest(form)}`)).toBe("sum ‹secret:1›");
  expect(masker.text("abc")).toBe("abc");
});

test("a secret that is not UTF-8 is masked with its own bytes and as state has it, whichever is known", () => {
  const forms = ["\udcffCANARY-binary", "\ufffdCANARY-binary"];
  for (const known of forms) {
    for (const shown of forms) expect(maskerOf(known).text(shown)).toMatch(/^‹secret:\d›$/);
  }
  expect(maskerOf(forms[0]).text(Buffer.from("\xffCANARY-binary", "latin1").toString("base64"))).toBe("‹secret:1›");
});

test.each([
  ["before", "north-cluster-1"],
  ["after", "‹secret:1›"],
])("an ephemeral result that was a plain setting %s it was returned reads %s", (when, shown) => {
  const configure = decodedCall("ConfigureProvider", { config: { region: "north-cluster-1", api_key: null } });
  const request = { type_name: "scripted_lease", config: { name: null, value: null } };
  const open = decodedCall("OpenEphemeralResource", request, { result: { name: null, value: "north-cluster-1" } });
  const masker = new Masker(
    new SecretSet((when === "before" ? [configure, open] : [open, configure]).flatMap(secretsInCall)),
  );
  expect([
    plainOf(maskDecodedCall(masker, configure).request[0]).config.region,
    plainOf(maskDecodedCall(masker, open).response[0]).result.value,
  ]).toEqual([shown, shown]);
});

test("ids count up in order of discovery, and a text keeps its first id and reason", () => {
  const records = [
    { text: "b", reason: "first" },
    { text: "a", reason: "second" },
    { text: "b", reason: "third" },
  ];
  const secrets = new SecretSet(records, {}, 7);
  expect(["a", "b", "c"].map((text) => secrets.idOf(text, "new"))).toEqual([8, 7, 9]);
  expect([6, 7, 9].map((id) => secrets.factsOf(id).reason)).toEqual(["already masked", "first", "new"]);
});

test("what the user names is found however short it is, and a pattern's group is the secret", () => {
  const masker = new Masker(new SecretSet([], { values: ["a.é", ""], patterns: [/PIN=(\d+)/iy] }));
  expect(masker.text("a.é axé pin=42")).toBe("‹secret:1› axé pin=‹secret:2›");
});

test("a secret is found trimmed, and decoded from base64", () => {
  const masker = maskerOf(" CANARY-padded\n", base64("CANARY-encoded"));
  expect(masker.text("<CANARY-padded> <CANARY-encoded>")).toBe("<‹secret:1›> <‹secret:2›>");
});

test("a known secret that contains the shape of a secret stays one secret", () => {
  const url = "db://app:hunter22@host";
  expect(maskerOf(url).text(`${url} db://app:other@host`)).toBe("‹secret:1› db://app:‹secret:2›@host");
});

test("a prefix is recognised among secrets that are added at any time", () => {
  const word = fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), fc.array(word), word, (first, later, prefix) => {
      const secrets = secretSetOf(...first);
      expect(secrets.startsSecret("z")).toBe(false);
      for (const text of later) secrets.idOf(text, "test");
      expect(secrets.startsSecret(prefix)).toBe([...first, ...later].some((text) => text.startsWith(prefix)));
    }),
    { numRuns: 100 },
  );
});

test("a value that is planned in place of a marked one is secret, and so is the next in its place", () => {
  const plan = (before: string, after: string) =>
    decodedCall("PlanResourceChange", {
      type_name: "scripted_thing",
      prior_state: thing({ name: before, tags: { a: before } }),
      config: thing({ name: after, tags: { a: "tag" } }),
    });
  const instance = { typeName: "scripted_thing", attributes: valueFrom({ name: "v1" }), sensitive: [["name"]] };
  const calls = [plan("v1", "v2"), plan("v2", "v3"), plan("other", "v4")];
  const masker = new Masker(new SecretSet([...calls.flatMap(secretsInCall), ...secretsInInstance(instance)]));
  const configs = calls.map((call) => plainOf(maskDecodedCall(masker, call).request[0]).config);
  expect(configs.map(({ name }) => name)).toEqual(["‹secret:1›", "‹secret:2›", "v4"]);
  expect(configs[0].tags).toEqual({ a: "tag" });
});

import { expect, test } from "vitest";
import { Discoveries, keyOfSecret, LiveSecrets } from "../../src/replay/live-secrets.js";
import { expand } from "../../src/secrets/encodings.js";
import { fc } from "../support/arbitraries.js";

function afterSeeing(template, text: string) {
  const secrets = new LiveSecrets();
  const discovered = new Discoveries();
  expect(secrets.match(template, text, discovered)).toBe(true);
  secrets.remember(discovered);
  return secrets;
}

test("a secret is learned through any reversible encoding, and given back in another", () => {
  const encoding = fc.constantFrom("json", "json-go", "url", "url-query", "base64", "base64url-unpadded", "hex");
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), encoding, encoding, (secret, first, second) => {
      const template = (name: string) => ["<", { encoding: name, of: ["user:", { secret: 7 }] }, ">"];
      const textOf = (name: string) => expand(template(name), () => secret).toString();
      expect(afterSeeing(template(first), textOf(first)).fill(template(second))).toBe(textOf(second));
    }),
  );
});

test.each([
  ["url-query", "a b"],
  ["url-path", "a+b"],
])("in %s, a+b is %j", (encoding, secret) => {
  expect(afterSeeing([{ encoding, of: [{ secret: 1 }] }], "a+b").fill([{ secret: 1 }])).toBe(secret);
});

test("of a digest only the digest is learned, and the secret keeps its stand-in", () => {
  const digest = [{ encoding: "hex", of: [{ encoding: "sha1", of: [{ secret: 1 }] }] }];
  const secrets = afterSeeing(digest, "ff00");
  expect(secrets.fill([...digest, " ", { secret: 1 }])).toBe("ff00 TfwireStandIn00001");
});

test("another value for a known secret is a conflict, and so is its value for another secret", () => {
  const secrets = afterSeeing([{ secret: 1 }], "one");
  const conflicts = (id: number, text: string) => secrets.countConflicts({ texts: new Map([[keyOfSecret(id), text]]) });
  expect([conflicts(1, "one"), conflicts(2, "two"), conflicts(1, "two"), conflicts(2, "one")]).toEqual([0, 0, 1, 1]);
});

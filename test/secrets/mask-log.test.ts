import { expect, test } from "vitest";
import { maskLog } from "../../src/secrets/mask-log.js";
import { fc } from "../support/arbitraries.js";
import { maskerOf } from "./support.js";

test("a line in braces with an unclosed quote is masked like any other", () => {
  const line = '{size: 5" disk attached to the instance in zone a}\n';
  expect(maskLog(maskerOf("CANARY"), line)).toBe(line);
  expect(maskLog(maskerOf("instance"), line)).toBe('{size: 5" disk attached to the ‹secret:1› in zone a}\n');
  expect(maskLog(maskerOf('5" disk'), line)).toBe("{size: ‹secret:1› attached to the instance in zone a}\n");
});

test("a JSON line stays JSON, and keeps the fields that tie it to its call", () => {
  const fields = { "@message": 'say "postgres"\n', tf_resource_type: "postgresql_role", postgres: [1] };
  expect(JSON.parse(maskLog(maskerOf("postgres"), JSON.stringify(fields)))).toEqual({
    "@message": 'say "‹secret:1›"\n',
    tf_resource_type: "postgresql_role",
    "‹secret:1›": [1],
  });
});

test.each(["\n", "\r\n"])("a secret is found across plain lines that end in %j", (newline) => {
  const secret = ["one", "{two}", "three"].join(newline);
  const log = (text: string) => ['{"a":1}', `key ${text}`, '{"b":2}', ""].join(newline);
  expect(maskLog(maskerOf(secret), log(secret))).toBe(log("‹secret:1›"));
});

test("in any output, exactly the secret is replaced", () => {
  const masker = maskerOf("CANARY");
  const unit = fc.constantFrom("{", "}", '"', "\\", "\n", "\r", " ", ":", "CANARY", '{"k":"CANARY"}', "{}\n");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
      expect(maskLog(masker, text)).toBe(text.replaceAll("CANARY", "‹secret:1›"));
    }),
  );
});

import { expect, test } from "vitest";
import { secretsInCall, secretsInInstance } from "../../src/secrets/collect.js";
import { decodedCall, valueFrom } from "../support/calls.js";
import { thing } from "../support/scripted.js";

test("a call's secrets come with their reasons", () => {
  const state = thing({
    name: "db://app:hunter22@host",
    secrets: { a: "pin", b: { $unknown: { prefix: "https://" } } },
    token: "t",
  });
  expect(secretsInCall(decodedCall("ReadResource", { type_name: "scripted_thing" }, { new_state: state }))).toEqual([
    { text: "pin", reason: "sensitive attribute" },
    { text: "t", reason: "write-only attribute" },
    { text: "hunter22", reason: "password in a URL" },
  ]);
});

const markedIn = (attributes: object, sensitive: unknown[]) =>
  secretsInInstance({ typeName: "a_b", attributes: valueFrom(attributes), sensitive }).map(
    ({ place, text }) => `${place}=${text}`,
  );

test("a mark covers every leaf below it, and its place has no indexes", () => {
  const attributes = { rule: [{ key: "x", port: 1 }, { key: "y" }], name: "n" };
  expect(markedIn(attributes, [["rule", 0]])).toEqual(["a_b.rule.key=x", "a_b.rule.port=1"]);
});

test("a mark is kept on a block that looks like a type wrapper", () => {
  expect(markedIn({ setting: [{ type: "string", value: "x" }] }, [["setting", 0, "value"]])).toEqual(["a_b.setting=x"]);
});

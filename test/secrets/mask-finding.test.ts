import { expect, test } from "vitest";
import { NO_SUBJECT } from "../../src/model/subject.js";
import { maskFinding } from "../../src/secrets/mask-finding.js";
import { decodedCall, plainOf, valueFrom } from "../support/calls.js";
import { thing } from "../support/scripted.js";
import { maskerOf } from "./support.js";

const state = thing({ secrets: { policy: '{"pin":"42"}' }, name: '{"pin": "42"}' });
const decoded = decodedCall("ReadResource", { type_name: "scripted_thing" }, { new_state: state });
const masker = maskerOf("CANARY-key");
const mask = (finding: object) =>
  maskFinding(masker, { ...NO_SUBJECT, rule: "inconsistent-result", message: "", ...finding }, decoded);

test("a finding's message, path and details are masked", () => {
  const shown = mask({
    message: "lost CANARY-key",
    path: ["tags", { key: "CANARY-key" }],
    details: { name: valueFrom("CANARY-key") },
  });
  expect(shown).toMatchObject({
    message: "lost ‹secret:1›",
    path: ["tags", { key: "‹secret:1›" }],
    details: { name: { value: "‹secret:1›" } },
  });
});

test("a value from inside a JSON string is masked only if the string is secret", () => {
  const actualAt = (path: unknown[]) =>
    plainOf(mask({ path, innerPath: ["pin"], actual: { value: valueFrom("42") } }).actual.value);
  expect(actualAt(["secrets", { key: "policy" }])).toMatch(/^‹secret:\d›$/);
  expect(actualAt(["name"])).toBe("42");
});

import { describe, expect, test } from "vitest";
import { DROPPED_BY } from "../../src/model/records.js";
import { findingsLines } from "../../src/render/findings.js";
import { apply, jsonOf, plan } from "../support/analysis.js";
import { analysed, timed, visit } from "./addresses/logged-core.js";

const A = "scripted_thing.a";
const TITLE = "Provider produced inconsistent result after apply";
const create = (applied: string, fields = {}) => {
  const decoded = apply({ config: { name: "a" }, planned: { name: "a" }, applied: { name: applied } });
  return timed({ ...decoded, call: { ...decoded.call, ...fields } }, 10, 20);
};
const failing = (summary: string) => visit(A, "apply", 0, 30, { kind: "error", summary });

function explained(call, fields) {
  const { findings } = analysed({ subcommand: "apply", calls: [call], exitCode: 1, ...fields });
  const text = findingsLines(findings, Number.POSITIVE_INFINITY)
    .flat()
    .map((span) => span.text)
    .join("");
  return { findings: jsonOf(findings), quotesCore: text.includes("Core says") };
}

test("a finding is confirmed, and quotes core, only if core logged it", () => {
  expect(explained(create("b"), { facts: failing(TITLE) })).toMatchObject({
    findings: [{ rule: "inconsistent-result", address: A, confirmed: true }],
    quotesCore: true,
  });
  expect(explained(create("b"), { facts: failing("Resource postcondition failed") })).toMatchObject({
    findings: [{ severity: "error", confirmed: false }],
    quotesCore: false,
  });
});

test.each([
  ["no log", {}],
  ["a log that stops early", { facts: failing("Other"), until: 40 }],
  ["a gap in the session", { facts: failing("Other"), gap: "Some traffic is missing." }],
  ["a failure that the log does not show", { facts: visit(A, "apply", 0, 30) }],
])("with %s, it is left open whether core reported a finding", (_, fields) => {
  const { findings, quotesCore } = explained(create("b"), fields);
  expect([findings.map((finding) => [finding.severity, "confirmed" in finding]), quotesCore]).toEqual([
    [["error", false]],
    false,
  ]);
});

test("the same error for another instance confirms nothing", () => {
  const facts = [...visit(A, "apply", 0, 30), { kind: "error", address: "scripted_thing.b", summary: TITLE, at: 40 }];
  expect(explained(create("b"), { facts }).findings).toMatchObject([{ address: A, confirmed: false }]);
});

test("what core accepted is no error", () => {
  expect(explained(create("b"), { facts: visit(A, "apply", 0, 30), exitCode: 0 }).findings).toMatchObject([
    { rule: "inconsistent-result", severity: "note", confirmed: false, accepted_by_core: true },
  ]);
});

test.each([
  [
    "Provider produced something new",
    [{ rule: "core-error", blame: "provider", address: A, calls: [1], confirmed: true }],
  ],
  ["failed to encode the state", [{ rule: "core-error", blame: "unknown", core_title: "failed to encode the state" }]],
  ["Resource postcondition failed", []],
  ["local-exec provisioner error", []],
  ["execution halted", []],
])("after an answer that no rule objects to, %j gives %j", (summary, findings) => {
  expect(explained(create("a"), { facts: failing(summary) }).findings).toMatchObject(findings);
});

test.each(["Plugin did not respond", "Request cancelled"])("a crash is confirmed under the title %s", (title) => {
  const lost = create("a", { status: "DROPPED", statusMessage: DROPPED_BY.provider });
  expect(explained(lost, { facts: failing(title) }).findings).toMatchObject([
    { rule: "crash", confirmed: true, core_title: title },
  ]);
});

describe.each(["Plugin did not respond", "Plugin error"])("%s, for a resource whose call never arrived", (summary) => {
  const OTHER = "scripted_other.b";
  const planned = plan({ config: { name: "b" }, planned: { name: "b" } });
  const answered = timed({ ...planned, call: { ...planned.call, typeName: "scripted_other" } }, 2, 4);
  const facts = [...visit(OTHER, "plan", 1, 5), { kind: "error", address: OTHER, summary, at: 25 }];
  const rulesOf = (...calls) =>
    analysed({ subcommand: "apply", calls, facts, exitCode: 1 }).findings.map(({ rule }) => rule);

  test("is explained by the crash", () => {
    const lost = create("a", { status: "DROPPED", statusMessage: DROPPED_BY.provider });
    expect(rulesOf(answered, lost)).toEqual(["crash"]);
  });

  test("is still a finding if nothing explains it", () => {
    expect(rulesOf(answered)).toEqual(["core-error"]);
  });
});

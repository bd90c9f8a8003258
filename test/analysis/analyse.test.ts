import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.js";
import { RULES } from "../../src/analysis/rules/index.js";
import { defineRule } from "../../src/analysis/rules/rule.js";
import { textOf } from "../../src/values/value.js";
import { apply, command, findingsIn, jsonOf, plan, read, sourcesOf } from "../support/analysis.js";
import { UNKNOWN } from "../support/scripted.js";

test("a healthy plan and apply make one story with no findings", () => {
  const values = { config: { name: "a" }, planned: { name: "a", id: UNKNOWN } };
  const applying = command("apply", plan(values), apply({ ...values, applied: { name: "a", id: "1" } }));
  const { stories, findings } = analyse(sourcesOf(command("plan", plan(values)), applying));
  expect(findings).toEqual([]);
  expect(stories).toMatchObject([{ callCount: 3, lastStep: "create", severity: null }]);
});

test("a finding that repeats in one story is listed once, with all its calls", () => {
  const diagnostics = [{ severity: "WARNING", summary: "Deprecated" }];
  const state = { id: "1" };
  const refresh = read({ sent: state, returned: state, diagnostics });
  expect(findingsIn(refresh, plan({ prior: state, config: {}, planned: state, diagnostics }))).toMatchObject([
    { rule: "diagnostic", calls: [1, 2] },
  ]);
});

test("calls and stories get the severity of their worst finding", () => {
  const diagnostics = [{ severity: "WARNING", summary: "Deprecated" }];
  const refresh = read({ sent: { id: "1" }, returned: { id: "1" }, diagnostics });
  const invalid = plan({ prior: { id: "1" }, config: {}, planned: { id: "1", name: "a" }, diagnostics });
  const { severities, stories } = analyse(sourcesOf(command("plan", refresh, invalid)));
  expect(Object.fromEntries(severities)).toEqual({ 1: "note", 2: "error" });
  expect(stories).toMatchObject([{ severity: "error" }]);
});

test("a rule that is not in the table runs on calls in which the table finds nothing", () => {
  const changedId = defineRule({
    name: "changed-id",
    revision: 1,
    severity: "note",
    documentation: "A read returned a different `id` from the one that it was sent.",
    advice: "Keep the stored id in Read.",
    checks: {
      answer: {
        ReadResource({ request, response }, report) {
          const id = textOf(response.new_state, "id");
          if (id && id !== textOf(request.current_state, "id"))
            report({ message: "The read changed .id.", path: ["id"] });
        },
      },
    },
  });
  const sources = sourcesOf(command("plan", read({ sent: { id: "1" }, returned: { id: "2" } })));
  expect(analyse(sources).findings).toEqual([]);
  expect(jsonOf(analyse(sources, [...RULES, changedId]).findings)).toMatchObject([
    { rule: "changed-id", severity: "note", blame: "provider", path: ".id", calls: [1], advice: changedId.advice },
  ]);
});

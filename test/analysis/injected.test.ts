import { expect, test } from "vitest";
import { apply, command, findingsIn, findingsOf, plan, read } from "../support/analysis.js";

const set = (path: string) => ({ kind: "set", description: `set ${path}`, path });

/** `asCoreSaw` with an injection, and with the messages that differ in `asProviderSaw`. */
function changed(asCoreSaw, injection, side?, asProviderSaw?) {
  const providerSide = side && { [side]: asProviderSaw[side] };
  return { ...asCoreSaw, call: { ...asCoreSaw.call, injections: [injection] }, providerSide };
}

const NAME = { name: "a" };
const healthy = plan({ config: NAME, planned: NAME });
const wrongName = plan({ config: NAME, planned: { name: "b" } });
const summary = (findings) =>
  findings.map(({ rule, path, blame, injection }) => [rule, path, blame, injection?.certain]);

test("a fault in an edited response is the injection's, and has no advice", () => {
  expect(findingsIn(changed(wrongName, set("response.planned_state.name"), "response", healthy))).toMatchObject([
    { rule: "invalid-plan", blame: "injection", advice: "", injection: { call: 1, certain: true } },
  ]);
});

test("the provider keeps the blame for its own fault, beside an injected one", () => {
  const both = plan({ config: NAME, planned: { name: "b", tags: { x: "y" } } });
  expect(summary(findingsIn(changed(both, set("response.planned_state.tags"), "response", wrongName)))).toEqual([
    ["invalid-plan", ".name", "provider", undefined],
    ["invalid-plan", ".tags", "injection", true],
  ]);
});

test("a fault that an edit has hidden from core is still found", () => {
  expect(summary(findingsIn(changed(healthy, set("response.planned_state.name"), "response", wrongName)))).toEqual([
    ["invalid-plan", ".name", "provider", undefined],
  ]);
});

test("a provider that plans the edited request faithfully is not blamed for contradicting the real one", () => {
  const faithful = plan({ config: { name: "b" }, planned: { name: "b" } });
  expect(summary(findingsIn(changed(wrongName, set("request.config.name"), "request", faithful)))).toEqual([
    ["invalid-plan", ".name", "injection", true],
  ]);
});

test("a wrong answer to an edited request is the provider's only if it is at another value", () => {
  const findingsAfter = (edit) =>
    summary(findingsIn(changed(wrongName, set(`request.config.${edit}`), "request", wrongName)));
  expect(findingsAfter("name")).toEqual([["invalid-plan", ".name", "injection", true]]);
  expect(findingsAfter("size")).toEqual([["invalid-plan", ".name", "provider", false]]);
});

test("a delay takes no blame away from a wrong answer", () => {
  expect(summary(findingsIn(changed(wrongName, { kind: "delay", description: "a delay" })))).toEqual([
    ["invalid-plan", ".name", "provider", undefined],
  ]);
});

test.each([
  [8000, "injection"],
  [1000, "unknown"],
])("a call of 9 s that was made to wait for %i ms is slow with the blame %s", (waitedMs, blame) => {
  const slow = changed(
    { ...healthy, call: { ...healthy.call, endedAt: 9000 } },
    { kind: "delay", description: "a delay", waitedMs },
  );
  const session = command("plan", slow);
  const [finding] = findingsOf({ ...session, fields: { ...session.fields, endedAt: 9500 } });
  expect([finding.rule, finding.blame, "injection" in finding]).toEqual(["slow-calls", blame, blame === "injection"]);
});

test("a later fault may follow from a change to the same value, and not from one to another value or resource", () => {
  const stored = { id: "1", name: "a" };
  const edited = { id: "1", name: "drifted" };
  const calls = [
    changed(
      read({ sent: stored, returned: edited }),
      set("response.new_state.name"),
      "response",
      read({ sent: stored, returned: stored }),
    ),
    plan({ prior: edited, config: NAME, planned: { id: "1", name: "other", tags: { x: "y" } } }),
    apply({ planned: { id: "2", name: "c" }, applied: { id: "2", name: "d" } }),
  ];
  expect(summary(findingsIn(...calls).filter(({ severity }) => severity === "error"))).toEqual([
    ["invalid-plan", ".name", "unknown", false],
    ["invalid-plan", ".tags", "provider", undefined],
    ["inconsistent-result", ".name", "provider", undefined],
  ]);
});

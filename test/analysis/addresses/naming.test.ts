import fc from "fast-check";
import { expect, test } from "vitest";
import { apply, call, plan, read, THING_TYPE, upgrade } from "../../support/analysis.js";
import { valueFrom } from "../../support/calls.js";
import { thing, UNKNOWN } from "../../support/scripted.js";
import { analysed, block, timed, visit } from "./logged-core.js";

const [A, B] = ["scripted_thing.a", "scripted_thing.b"];
const planOf = (name: string, from: number, to: number) =>
  timed(plan({ config: { name }, planned: { name, id: UNKNOWN } }), from, to);
const createOf = (name: string, from: number, to: number, rest = {}) =>
  timed(apply({ config: { name }, planned: { name, id: UNKNOWN }, applied: { name, id: name }, ...rest }), from, to);
const named = (address: string, name: string) => block(address, { literals: [{ path: ["name"], text: [name] }] });

const TOGETHER = [...visit(A, "plan", 0, 50), ...visit(B, "plan", 1, 50)];
const SWAPPED = [planOf("b", 10, 20), planOf("a", 11, 21)];

test("a call is certainly about the only instance that core was working on", () => {
  const facts = [...visit(A, "plan", 0, 30), ...visit(B, "plan", 20, 60)];
  expect(analysed({ calls: [planOf("a", 10, 25), planOf("b", 26, 28)], facts }).names).toEqual([A, B]);
});

test("order alone gives only a likely address", () => {
  const { names, stories } = analysed({ calls: SWAPPED, facts: TOGETHER });
  expect(names).toEqual([`${A}?`, `${B}?`]);
  expect(stories).toMatchObject([
    { address: null, likelyAddress: A },
    { address: null, likelyAddress: B },
  ]);
});

test("the order is that of the validations, even if they arrive together", () => {
  const validate = (name: string) =>
    timed(call("ValidateResourceConfig", { ...THING_TYPE, config: thing({ name }) }, {}), 5, 6);
  const { names } = analysed({ calls: [validate("a"), validate("b"), ...SWAPPED], facts: TOGETHER });
  expect(names).toEqual([A, B, B, A].map((address) => `${address}?`));
});

test("literals tell siblings apart, and give the source", () => {
  const { names, placements } = analysed({ calls: SWAPPED, facts: TOGETHER, blocks: [named(A, "a"), named(B, "b")] });
  expect([names, placements[0].source]).toEqual([[B, A], { file: "main.tf", line: 1 }]);
});

test("literals that contradict the log are ignored", () => {
  const blocks = [named(A, "a"), named(B, "a")];
  expect(analysed({ calls: SWAPPED, facts: TOGETHER, blocks }).names).toEqual([`${A}?`, `${B}?`]);
});

test("the literals of a block that core did not use are ignored", () => {
  const elsewhere = [A, B].map((address) => ({ kind: "source", address, source: { file: "b.tf", line: 9 }, at: 0 }));
  const blocks = [named(A, "a"), named(B, "b")];
  const { names, placements } = analysed({ calls: SWAPPED, facts: [...elsewhere, ...TOGETHER], blocks });
  expect([names, placements[0].source]).toEqual([[`${A}?`, `${B}?`], { file: "b.tf", line: 9 }]);
});

test("where test runs overlap, an address that two modules have gets no source", () => {
  const runs = ["one", "two"].flatMap((run) => [
    { kind: "run begin", file: "a.tftest.hcl", run, at: 0 },
    { kind: "source", address: A, source: { file: `${run}/main.tf`, line: 1 }, at: 0 },
  ]);
  const { placements } = analysed({ calls: [planOf("a", 10, 20)], facts: [...runs, ...visit(A, "plan", 1, 50)] });
  expect(placements).toMatchObject([{ address: A, source: null }]);
});

test("a failed create is that of the instance for which core logged an error", () => {
  const failure = { applied: null, diagnostics: [{ severity: "ERROR", summary: "No" }] };
  const calls = [createOf("b", 10, 20, failure), createOf("a", 11, 21)];
  const facts = [...visit(A, "apply", 0, 50), ...visit(B, "apply", 1, 50, { kind: "error", summary: "No" })];
  const { names, findings } = analysed({ subcommand: "apply", calls, facts, exitCode: 1 });
  expect([names, findings]).toMatchObject([[B, A], [{ rule: "diagnostic", address: B, confirmed: true }]]);
});

test("nothing is certain if a call has no step, and nothing is said of calls that the log has not reached", () => {
  expect(analysed({ calls: SWAPPED, facts: visit(A, "plan", 0, 50) }).names).toEqual([`${A}?`, null]);
  expect(analysed({ calls: SWAPPED, facts: TOGETHER, until: 5 }).names).toEqual([null, null]);
});

const STORED = { name: "a", id: "1" };
const REFRESH = [
  timed(upgrade({ stored: STORED, upgraded: STORED }), 5, 6),
  timed(read({ sent: STORED, returned: STORED }), 7, 8),
];
const stateWith = (address: string) => [{ address, typeName: "scripted_thing", attributes: valueFrom(thing(STORED)) }];

test("a refresh gets the address of the other calls about its object", () => {
  expect(analysed({ calls: REFRESH, facts: visit(A, "upgrade", 0, 50) }).names).toEqual([A, A]);
});

test.each([
  ["instance", A, `${A}[0]`, A, `${A}[0]`],
  ["instance", A, B, `${A}[0]`, `${A}[0]`],
  ["resource", A, B, `${A}[0]`, `${B}[0]`],
  ["resource", A, B, `${A}x`, `${A}x`],
  ["resource", A, "scripted_other.a", A, A],
  ["module", "module.m", "module.n[0]", `module.m.${A}`, `module.n[0].${A}`],
])("when the %s %s moves to %s, %s becomes %s", (moved, from, to, before, after) => {
  const facts = [{ kind: "move", moved, from, to, at: 0 }];
  expect(analysed({ calls: REFRESH, facts, state: stateWith(before) }).names).toEqual([after, after]);
});

test("the log outranks a state that it rules out", () => {
  expect(analysed({ calls: REFRESH, facts: visit(B, "upgrade", 0, 50), state: stateWith(A) }).names).toEqual([B, B]);
});

test.each([
  ["x", "y"],
  ["y", "x"],
])("literals outrank the state for plans that have one prior state, with %s first", (...order) => {
  // Two resources manage one object. Both blocks have been edited, so their stored states tell nothing.
  const ofB = { ...STORED, name: "b" };
  const refreshOfB = [
    timed(upgrade({ stored: ofB, upgraded: ofB }), 8, 9),
    timed(read({ sent: ofB, returned: STORED }), 9, 10),
  ];
  const plans = order.map((name) =>
    timed(plan({ prior: STORED, config: { name }, planned: { ...STORED, name } }), 11, 20),
  );
  const { names } = analysed({
    calls: [...REFRESH, ...refreshOfB, ...plans],
    facts: TOGETHER,
    blocks: [named(A, "x"), named(B, "y")],
    state: [...stateWith(A), { address: B, typeName: "scripted_thing", attributes: valueFrom(thing(ofB)) }],
  });
  expect(names).toEqual([A, A, B, B, ...order.map((name) => (name === "x" ? A : B))]);
});

test("without a log, the configuration names a call that only one instance can have made", () => {
  const blocks = [named(A, "a"), { ...named(B, "b"), isRepeated: true }];
  expect(analysed({ calls: SWAPPED, blocks }).names).toEqual([null, A]);
  expect(analysed({ calls: SWAPPED, blocks: [named(A, "a"), block(B)] }).names).toEqual([B, null]);
});

test("whatever the timing, and whichever lines are missing, no certain address is wrong", () => {
  const delay = fc.nat(12);
  const instance = fc.record({ begin: fc.nat(60), call: delay, answer: delay, end: delay, isTwin: fc.boolean() });
  const counts = { certain: 0, likely: 0 };
  fc.assert(
    fc.property(
      fc.array(instance, { maxLength: 12 }),
      fc.array(fc.nat(150), { maxLength: 3 }),
      (instances, missing) => {
        const addresses = instances.map((_, index) => `${A}[${index}]`);
        const walks = instances.flatMap(({ begin, call, answer, end, isTwin }, index) =>
          [planOf, createOf].map((callOf, walk) => {
            // The instances come in the opposite order in the second walk.
            const from = walk === 0 ? begin : 300 - begin;
            const times = [from + call, from + call + answer] as const;
            return {
              address: addresses[index],
              call: callOf(isTwin ? "twin" : `n${index}`, ...times),
              facts: visit(addresses[index], walk === 0 ? "plan" : "apply", from, times[1] + end),
            };
          }),
        );
        const facts = walks.flatMap((each) => each.facts).filter((_, index) => !missing.includes(index));
        const { placements } = analysed({ subcommand: "apply", calls: walks.map(({ call }) => call), facts });
        for (const [index, { address, likelyAddress }] of placements.entries()) {
          expect([null, walks[index].address]).toContain(address);
          if (missing.length === 0) expect(address ?? likelyAddress).not.toBeNull();
          counts[address ? "certain" : "likely"]++;
        }
      },
    ),
    { seed: 12, numRuns: 120 },
  );
  expect(Math.min(counts.certain, counts.likely)).toBeGreaterThan(100);
});

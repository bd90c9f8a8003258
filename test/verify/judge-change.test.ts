import { expect, test } from "vitest";
import { plan, read } from "../fixture/scripted-fixture.js";
import { verifyScripted } from "./scripted-build.js";
import { CONFIG, change, creation, DRIFT, planCreate, RESPELLED, STORED } from "./stories.js";

const APPLY = { apply: true };
const PERPETUAL = [creation(), DRIFT];
const FIXED = "perpetual-diff fixed: the plan after an apply and a read is now empty";
const reading = (members: () => object) => ({
  ReadResource: (_, { new_state }) => ({ new_state: { ...new_state, ...members() } }),
});
const RESPELLING = reading(() => ({ name: "A" }));

test("a perpetual diff is fixed after an apply, a read and an empty plan, and fails while it is there", async () => {
  expect(await verifyScripted(PERPETUAL, {}, APPLY)).toMatchObject({ verdict: "passed", judged: [FIXED] });
  expect(await verifyScripted(PERPETUAL, RESPELLING, APPLY)).toMatchObject({
    verdict: "failed",
    findings: [{ rule: "perpetual-diff", severity: "error", message: expect.stringMatching(/^The build still plans/) }],
  });
});

test.each([{}, { read: true }])("a perpetual diff is not checked with %j, whatever the build does", async (options) => {
  for (const overrides of [{}, RESPELLING]) {
    expect(await verifyScripted(PERPETUAL, overrides, options)).toMatchObject({
      verdict: "inconclusive",
      judged: ["perpetual-diff unchecked: that needs --apply"],
    });
  }
});

test("a change with no recorded apply is neither fixed nor passed", async () => {
  for (const overrides of [{}, RESPELLING]) {
    expect(await verifyScripted([DRIFT], overrides, APPLY)).toMatchObject({
      verdict: "inconclusive",
      judged: [expect.stringMatching(/^planned-change unchecked: .* no apply before it/)],
    });
  }
});

test("a plan that now changes something else is no fix", async () => {
  const tagging = reading(() => ({ tags: { added: "x" } }));
  expect((await verifyScripted(PERPETUAL, tagging, APPLY)).judged).toEqual([
    "perpetual-diff unchecked: the build plans an update for another reason",
  ]);
});

test("after a fix, the needless apply is left out and the recorded destroy deletes the object", async () => {
  const applied = [plan(RESPELLED, CONFIG, STORED), change(RESPELLED, STORED)];
  const sessions = [creation(), DRIFT, applied, DRIFT, DRIFT, [change(RESPELLED, null)]];
  const { verdict, judged, standing, unsent } = await verifyScripted(sessions, {}, { ...APPLY, strict: true });
  expect([verdict, new Set(judged), standing]).toEqual(["passed", new Set([FIXED]), []]);
  expect(unsent).toEqual([{ count: 2, isUnchecked: false, reason: "core would not send them to this build" }]);
});

test("an object that vanished is planned as the build's read finds it", async () => {
  const sessions = [creation(), [read(STORED, null), planCreate()]];
  expect((await verifyScripted(sessions, {}, APPLY)).judged).toEqual([FIXED]);
  expect((await verifyScripted(sessions, { ReadResource: () => ({ new_state: null }) }, APPLY)).judged).toEqual([
    "perpetual-diff present: the build still plans a create",
  ]);
});

test("an order that is right by chance is no fix", async () => {
  const rules = (...ports: number[]) => ({ rule: ports.map((port) => ({ port })) });
  const config = { ...CONFIG, ...rules(1, 2) };
  const [stored, swapped] = [rules(1, 2), rules(2, 1)].map((order) => ({ ...STORED, ...order }));
  const sessions = [creation(config), [read(stored, swapped), plan(swapped, config, stored)]];
  let reads = 0;
  const sometimesSwapping = reading(() => (++reads === 5 ? rules(2, 1) : {}));
  expect((await verifyScripted(sessions, sometimesSwapping, APPLY)).verdict).toBe("failed");
  expect((await verifyScripted(sessions, {}, APPLY)).verdict).toBe("passed");
});

test("a replacement of an object that an earlier version wrote is judged with that object", async () => {
  const config = { ...CONFIG, tags: {} };
  const replacing = { requires_replace: [".tags"] };
  const sessions = [
    creation(config, { tags: null }),
    [read(STORED), plan(STORED, config, { ...STORED, tags: {} }, replacing)],
  ];
  const options = { ...APPLY, strict: true, launches: [{ version: "1.0.0" }, { version: "2.0.0" }] };
  const broken = { PlanResourceChange: (_, healthy) => ({ ...healthy, ...replacing }) };
  expect(await verifyScripted(sessions, broken, options)).toMatchObject({
    verdict: "failed",
    methods: ["ReadResource", "PlanResourceChange"],
    judged: expect.arrayContaining(["replacement present: the build still plans a replacement"]),
  });
  expect((await verifyScripted(sessions, {}, options)).judged).toContain(
    "replacement fixed: the plan is now an update in place",
  );
});

test("a change that looks like an edit is no fault", async () => {
  const sessions = [[read(STORED), plan(STORED, { name: "other" }, { ...STORED, name: "other" })]];
  expect(await verifyScripted(sessions)).toMatchObject({ verdict: "passed", faults: [] });
});

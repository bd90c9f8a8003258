import { expect, test } from "vitest";
import { parseIgnoreRule } from "../../src/fixture/ignore-rules.js";
import { formatPath } from "../../src/values/path.js";
import { RecordedCalls } from "../../src/verify/recorded-calls.js";
import { RecordedFaults } from "../../src/verify/recorded-faults.js";
import { ProviderSettings } from "../../src/verify/settings.js";
import { SuppliedSecrets } from "../../src/verify/supplied-secrets.js";
import { Verifier } from "../../src/verify/verifier.js";
import { callOf, configure, ERROR, fixtureOf, plan, read } from "../fixture/scripted-fixture.js";

/** Verifies the `recorded` calls as one story, against a provider that gives the `live` answers in turn. */
async function verify(recorded: object[], live: object[], ...ignore: string[]) {
  const calls = fixtureOf([recorded]).calls.map((decoded) => ({ ...decoded, call: { ...decoded.call, story: 1 } }));
  const answers = live.map(callOf);
  const client = { protocol: 6, schemas: calls[0].context.schemas, call: async () => answers.shift() };
  const recordedCalls = new RecordedCalls(calls, []);
  const verifier = new Verifier({
    recorded: recordedCalls,
    faults: new RecordedFaults(recordedCalls),
    ignore: ignore.map(parseIgnoreRule),
    settings: new ProviderSettings({}, {}),
    secrets: new SuppliedSecrets({}),
  });
  const statuses = [];
  for (const call of calls) statuses.push(await verifier.verify(call, client));
  const found = verifier.observed.map(({ observation: { rule, path = [] } }) => rule + formatPath(path));
  return { found, sent: [...verifier.calls.sent.keys()], statuses };
}

const PRIOR = { id: "a", size: 1 };
const planSize = (size: number) => plan(PRIOR, {}, { ...PRIOR, size });
const LATER = read(PRIOR);

test("a story goes on after a changed value", async () => {
  expect(await verify([planSize(2), LATER], [planSize(3), LATER])).toMatchObject({
    found: ["changed-answer.size"],
    sent: [1, 2],
  });
});

test("a story ends at a changed action, unless the cause is ignored", async () => {
  const recorded = [planSize(1), LATER];
  const live = [planSize(3), LATER];
  expect(await verify(recorded, live)).toMatchObject({ found: ["changed-answer.size"], sent: [1] });
  expect(await verify(recorded, live, "scripted_thing.size")).toMatchObject({ found: [], sent: [1, 2] });
});

test("a story ends where it is not checked, and at an error that core would stop at", async () => {
  expect(await verify([LATER, LATER], [read(PRIOR, null)])).toMatchObject({ found: ["not-checked"], sent: [1] });
  const invalid = plan(PRIOR, {}, { ...PRIOR, name: "not configured" });
  expect(await verify([planSize(1), LATER], [invalid])).toMatchObject({ found: ["invalid-plan.name"], sent: [1] });
});

test("a provider that cannot be configured takes no more calls", async () => {
  expect(await verify([configure({})], [{ ...configure({}), response: ERROR }])).toMatchObject({
    found: ["diagnostic"],
    statuses: ["unusable"],
  });
});

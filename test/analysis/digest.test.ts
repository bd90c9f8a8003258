import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.js";
import { digestOf, findingsOfTopic } from "../../src/analysis/digest.js";
import { digestLines } from "../../src/render/digest.js";
import { plainText } from "../../src/render/styled.js";
import { apply, command, launch, plan, session, sourcesOf } from "../support/analysis.js";
import { created, explained, of, planned } from "../support/planning.js";
import { UNKNOWN } from "../support/scripted.js";

const A = "scripted_thing.a";
const STORED = { id: "thing-1", name: "web" };
const textOf = (digest) => digestLines(digest, 100).map(plainText).join("\n");
const drifted = (address: string) =>
  of(
    address,
    planned({ stored: { id: address, name: "web" }, returned: { id: address, name: "db" }, config: { name: "web" } }),
  );

test("errors come first, then changes, then what core tolerates, and the harmless is only counted", () => {
  const harmless = plan({ config: {}, planned: { name: "default" }, legacy_type_system: true });
  const tolerated = apply({ planned: { name: "a" }, applied: { name: "b" }, legacy_type_system: true });
  const failing = apply({ planned: { name: "c" }, applied: { name: "d" } });
  const { findings } = analyse(
    sourcesOf(command("plan", harmless, ...drifted(A)), command("apply", tolerated, failing)),
  );
  const digest = digestOf(findings);
  expect(digest.topics.map(({ findings: [{ severity, rule }] }) => `${severity} ${rule}`)).toEqual([
    "error inconsistent-result",
    "note planned-change",
    "tolerated inconsistent-result",
  ]);
  expect(textOf(digest)).toMatch(/\nAnd 1 harmless finding that core tolerates \(--all lists them\)\.$/);
});

test("the instances of one block are one topic, and no finding is lost", () => {
  const findings = explained([
    command("plan", ...[0, 1, 2, 3, 4].flatMap((index) => drifted(`${A}[${index}]`)), ...drifted("scripted_thing.b")),
  ]);
  const digest = digestOf(findings);
  expect(digest.topics.map(({ repeats }) => repeats.length)).toEqual([4, 0]);
  expect(digest.topics.flatMap(findingsOfTopic)).toHaveLength(findings.length);
  expect(textOf(digest)).toContain(`The same for ${A}[1], ${A}[2], ${A}[3] and 1 more.`);
});

test("instances that are replaced for different reasons are not one topic", () => {
  const successor = plan({ config: { name: "web" }, planned: { id: UNKNOWN, name: "web" } });
  const calls = [0, 1].flatMap((index) =>
    of(
      `${A}[${index}]`,
      planned({ stored: { id: `thing-${index}`, name: "web" }, config: { name: "web" } }),
      successor,
    ),
  );
  const named = session("plan", [launch(calls)], { command: ["terraform", "plan", `-replace=${A}[1]`] });
  const actions = { [`${A}[0]`]: "DeleteThenCreate", [`${A}[1]`]: "DeleteThenCreate" };
  expect(digestOf(explained([named], { actions })).ordinary).toHaveLength(2);
});

test("the changes that follow from one are under it, and are ordinary if the configuration asked for that one", () => {
  const dependent = (name: string) =>
    of(`scripted_thing.${name}`, planned({ stored: { id: name, name: "web" }, config: { name: "db" } }));
  const blocks = {
    [A]: {},
    "scripted_thing.b": { inputs: { name: `${A}.name` } },
    "scripted_thing.c": { inputs: { name: "scripted_thing.b.name" } },
  };
  const change = command(
    "plan",
    ...of(A, planned({ stored: STORED, config: { name: "db" } })),
    ...dependent("b"),
    ...dependent("c"),
  );
  const alone = digestOf(explained([change], { blocks }));
  expect(alone).toMatchObject({ topics: [{ findings: [{ address: A }], consequences: { length: 2 } }], ordinary: [] });
  const withApply = digestOf(explained([command("apply", ...of(A, created({ name: "web" }))), change], { blocks }));
  expect(textOf(withApply).split("\n")).toEqual([
    "Changes that were asked for  (--all has their values)",
    '  update  scripted_thing.a    .name changed in the configuration: "web" → "db"',
    "  update  ↳ scripted_thing.b  .name comes from scripted_thing.a",
    "  update  ↳ scripted_thing.c  .name comes from scripted_thing.b",
  ]);
});

test("a tolerated result is folded into the perpetual diff that it causes", () => {
  const stored = { id: "thing-1", name: "WEB" };
  const sources = sourcesOf(
    command("apply", ...of(A, created({ name: "web" }, stored))),
    command("plan", ...of(A, planned({ stored, config: { name: "web" } }))),
  );
  expect(digestOf(analyse(sources).findings).topics).toMatchObject([
    { findings: [{ rule: "perpetual-diff" }], consequences: [[{ severity: "tolerated" }]] },
  ]);
});

test("a guess is labelled", () => {
  const textWith = (config) =>
    textOf(digestOf(explained([command("plan", ...of(A, planned({ stored: STORED, config })))])));
  expect(textWith({ name: "WEB" })).toContain("\n  Likely cause: respelled. ");
  expect(textWith({ name: UNKNOWN })).toContain("\n  Cause: unknown-input. ");
});

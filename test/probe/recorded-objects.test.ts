/** What a probe does with the objects that a recording leaves standing. */

import { describe, expect, test } from "vitest";
import { coverageRemarks, nothingChecked } from "../../src/probe/report.js";
import { configure, create, ERROR, plan, read } from "../fixture/scripted-fixture.js";
import { attribute, schemaOf, thing } from "../support/scripted.js";
import { CRASH } from "../verify/scripted-build.js";
import { probeScripted, withSchema } from "./support.js";

const SCHEMA = schemaOf([
  attribute("id", "string", "computed"),
  attribute("name", "string", "optional"),
  attribute("size", "number", "optional"),
]);

/** An API that holds `recorded`. `idOf` gives the id that a create has, unless the API chooses it. */
function apiWith(recorded: { id: string; name?: string; size?: number }[], idOf = (_config) => undefined) {
  const objects = new Map(recorded.map((each) => [each.id, { name: null, size: null, ...each }]));
  let creates = 0;
  const overrides = {
    ...withSchema(SCHEMA),
    UpgradeResourceState: ({ raw_state: { json } }) => ({
      upgraded_state: { id: json.id, name: json.name, size: json.size },
    }),
    ReadResource: ({ current_state: { id } }) => ({ new_state: objects.get(id) ?? null }),
    ApplyResourceChange: ({ prior_state: prior, planned_state: planned }) => {
      if (planned === null) {
        objects.delete(prior.id);
        return { new_state: null };
      }
      const id = prior?.id ?? idOf(planned) ?? `chosen-${++creates}`;
      objects.set(id, { ...planned, id });
      return { new_state: objects.get(id) };
    },
  };
  const sessions = [[configure({}), ...recorded.map(({ id, ...config }) => create(config, { id }))]];
  const probed = (level: string, more = {}) => probeScripted({ ...overrides, ...more }, { sessions, level });
  return { probed, ids: () => [...objects.keys()] };
}

test("the order of the recorded objects does not change what is sent", async () => {
  const objects = [
    { id: "first", size: 1 },
    { id: "second", size: 5 },
    { id: "third", name: "queue", size: 3 },
  ];
  const configsSentFor = async (recorded) => {
    const configs: unknown[] = [];
    const noting = ({ config }) => {
      configs.push(config);
      return withSchema(SCHEMA).ValidateResourceConfig({ config });
    };
    await apiWith(recorded).probed("plan", { ValidateResourceConfig: noting });
    return configs;
  };
  const configs = await configsSentFor(objects);
  expect(configs.length).toBeGreaterThan(100);
  expect(await configsSentFor(objects.toReversed())).toEqual(configs);
});

describe("with --apply", () => {
  test("a type is applied if the API chooses the id of each object", async () => {
    const { probed, ids } = apiWith([
      { id: "first", size: 1 },
      { id: "second", name: "queue" },
    ]);
    const { coverage } = await probed("apply");
    expect(coverage.unapplied).toEqual([]);
    expect(coverage.applied).toBeGreaterThan(0);
    expect(ids()).toEqual(["first", "second"]);
  });

  test("a crash in the create that checks for that is a finding, and no other create follows", async () => {
    let creates = 0;
    const crashing = () => {
      creates += 1;
      throw CRASH;
    };
    const { probed } = apiWith([{ id: "first", size: 1 }]);
    const { found, bugs } = await probed("apply", { ApplyResourceChange: crashing });
    expect({ found, creates }).toEqual({ found: ["error crash: a create with nothing varied"], creates: 1 });
    expect(bugs[0].isRepeatable).toBeNull();
  });

  test("that create is not sent if the configuration would keep its object from being destroyed", async () => {
    const keeping = withSchema(
      schemaOf([attribute("id", "string", "computed"), attribute("skip_destroy", "bool", "optional")]),
    );
    const [config, state] = [null, "first"].map((id) => ({ id, skip_destroy: true }));
    const request = { type_name: "scripted_thing", prior_state: null, planned_state: state, config };
    const sessions = [[configure({}), { method: "ApplyResourceChange", request, response: { new_state: state } }]];
    const fixture = { schemas: { scripted: { answers: { GetProviderSchema: keeping.GetProviderSchema() } } } };
    const api = {
      ...keeping,
      ReadResource: ({ current_state: { id } }) => ({ new_state: id === state.id ? state : null }),
    };
    const { methods } = await probeScripted(api, { sessions, fixture, level: "apply" });
    expect(methods).toContain("ReadResource");
    expect(methods).not.toContain("ApplyResourceChange");
  });

  test("the object of that create is named if it is not destroyed, as when the first has changed meanwhile", async () => {
    const { probed, ids } = apiWith([{ id: "first", size: 1 }]);
    const changing = ({ current_state: { id } }) => ({
      new_state: ids().includes(id) ? { id, name: null, size: id === "first" ? ids().length : 1 } : null,
    });
    const { standing } = await probed("apply", { ReadResource: changing });
    expect(ids()).toEqual(["first", "chosen-1"]);
    expect(standing).toEqual([{ name: "scripted_thing", id: "chosen-1", isCertain: false }]);
  });

  test("a refusal of that create is no finding", async () => {
    const { probed } = apiWith([{ id: "first", size: 1 }]);
    expect(await probed("apply", { ApplyResourceChange: () => ERROR })).toMatchObject({ found: [], standing: [] });
  });

  test.each([
    ["is its name", ({ name }) => name],
    ["is made from its name", ({ name }) => name && `hash-${name.length}`],
  ])("an object whose id %s is kept, though the API has chosen that of another", async (_, idOf) => {
    const named = { id: idOf({ name: "queue" }), name: "queue" };
    const { probed, ids } = apiWith([{ id: "first", size: 1 }, named], idOf);
    const { coverage, standing } = await probed("apply");
    expect(ids()).toEqual(["first", named.id]);
    expect(standing).toEqual([]);
    expect(coverage.unapplied).toMatchObject([{ reason: expect.stringContaining("could overwrite") }]);
  });
});

describe("with --read", () => {
  const { probed } = apiWith([{ id: "first", size: 1 }]);
  const summaryOf = (result) => coverageRemarks(result, "read", false);

  test("a read that succeeds leaves nothing to say", async () => {
    const result = await probed("read");
    expect(JSON.stringify(summaryOf(result))).not.toMatch(/could not read|reads and imports/);
    expect(nothingChecked(result)).toBeUndefined();
  });

  test("of the seeds that set the same arguments, the one that its object has now is varied", async () => {
    const [before, after] = [1, 2].map((size) => ({ id: "first", size }));
    const planned = plan(before, { size: 2 }, after);
    const request = { ...planned.request, proposed_new_state: undefined, planned_state: thing(after) };
    const update = [planned, { method: "ApplyResourceChange", request, response: { new_state: thing(after) } }];
    const sessions = [
      [configure({}), create({ size: 1 }, { id: "first" })],
      [configure({}), read(before), ...update],
    ];
    const { coverage } = await probeScripted({}, { sessions, level: "read" });
    expect(coverage.hasRead).toBe(true);
  });

  test("the probe fails if every read does, and still plans the recorded state", async () => {
    const result = await probed("read", { ReadResource: () => ERROR });
    expect(summaryOf(result)).toContainEqual({ heading: "could not read 1 type:", rows: ["scripted_thing: refused"] });
    expect(result.coverage.byOperation.get("upgrade")).toBe(1);
    expect(nothingChecked(result).message).toBe("--read could check nothing, since no read found an object");
  });

  test("an object that is gone is named, and is no failure", async () => {
    const result = await probed("read", { ReadResource: () => ({ new_state: null }) });
    expect(summaryOf(result)).toContainEqual({
      heading: "could not read 1 type:",
      rows: ["scripted_thing: the read did not find the recorded object"],
    });
    expect(nothingChecked(result)).toBeUndefined();
  });

  test("the summary says so if there is no object to read", async () => {
    const result = await probeScripted(withSchema(SCHEMA), { level: "read" });
    expect(summaryOf(result).at(-1).rows).toContain(
      "reads and imports: that needs a recorded object that still exists, or --apply",
    );
  });
});

import { describe, expect, test } from "vitest";
import { filesOf } from "../../src/repro/write.js";
import { attribute, schemaOf, UNKNOWN } from "../support/scripted.js";
import { CRASH, HANG } from "../verify/scripted-build.js";
import { probeScripted, withSchema } from "./support.js";

const optional = (name: string, type: unknown, ...flags: string[]) => attribute(name, type, "optional", ...flags);
const ID = attribute("id", "string", "computed");
const SMALL = withSchema(schemaOf([ID, attribute("name", "string", "required"), optional("size", "number")]));

const error = (summary: string, more = {}) => ({ diagnostics: [{ severity: "ERROR", summary, ...more }] });
const isUnknown = (value) => value?.$unknown !== undefined;

/** Overrides in which `fault` may answer a method first. */
const faulty = (method: string, fault, base = SMALL) => ({
  ...base,
  [method]: (request, healthy) => fault(request) ?? base[method]?.(request) ?? healthy,
});

const fail = (reason: Error) => {
  throw reason;
};

describe("a healthy provider", () => {
  test("gets no read, import or apply unless that is allowed", async () => {
    const { methods, found, coverage } = await probeScripted();
    expect(found).toEqual([]);
    expect(coverage.tried).toBeGreaterThan(50);
    expect(new Set(methods)).toEqual(
      new Set(["ValidateProviderConfig", "ConfigureProvider", "ValidateResourceConfig", "PlanResourceChange"]),
    );
  });

  test("gets core's calls in core's order, and has each object destroyed", async () => {
    let objects = 0;
    const counting = faulty("ApplyResourceChange", ({ prior_state: prior, planned_state: planned }) => {
      objects += Number(prior === null) - Number(planned === null);
      expect(objects).toBeLessThanOrEqual(1);
    });
    const { methods, found, standing } = await probeScripted(counting, { level: "apply" });
    expect({ found, standing, objects }).toEqual({ found: [], standing: [], objects: 0 });
    const letters = methods.filter((name) => name.includes("Resource")).map((name) => name[0]);
    // The seed is validated once. Then come its plan, its apply, a second plan, and the plan and the apply of its destroy.
    expect(letters.join("")).toMatch(new RegExp(`^${["V", "VP", "VPA", "URVP", "UP", "UA"].join("")}`));
  });

  test("is never asked to apply a large number, or an argument that decides how a destroy goes", async () => {
    const applied = new Set<string>();
    const base = withSchema(schemaOf([ID, optional("size", "number"), optional("skip_destroy", "bool")]));
    const noting = faulty(
      "ApplyResourceChange",
      ({ config }) => void applied.add(`${config?.size} ${config?.skip_destroy}`),
      base,
    );
    await probeScripted(noting, { level: "apply" });
    expect([...applied].sort()).toEqual(
      ["-1", "0", "0.1", "1", "1.5", "2", "null"].map((size) => `${size} null`).concat("undefined undefined"),
    );
  });
});

describe("what is a finding", () => {
  test.each(["ValidateResourceConfig", "PlanResourceChange", "ApplyResourceChange"])(
    "not a refusal in %s",
    async (method) => {
      const refusing = faulty(method, ({ config }) => (config?.size === 0 ? error("Size is zero") : undefined));
      const { found, coverage } = await probeScripted(refusing, { level: "apply" });
      expect(found).toEqual([]);
      expect(coverage.refused).toBeGreaterThan(0);
    },
  );

  test("a crash and a hang, after each of which the probe goes on", async () => {
    const unstable = faulty("PlanResourceChange", ({ config }) => {
      if (config?.size === -1) fail(CRASH);
      if (config?.name === "") fail(HANG);
    });
    const { found, coverage } = await probeScripted(unstable);
    expect(found.sort()).toEqual([
      "error crash: a create with .size = -1",
      'error unfinished-call: a create with .name = ""',
    ]);
    expect(coverage.byKind.get("combination")).toBeGreaterThan(0);
  });

  test("a plan that is not empty after the apply", async () => {
    const trimming = faulty("ReadResource", ({ current_state: state }) => ({
      new_state: { ...state, name: state.name.trim() },
    }));
    const { found, bugs } = await probeScripted(trimming, { level: "apply" });
    expect(found).toEqual([expect.stringMatching(/^error perpetual-diff\.name: a create with \.name = /)]);
    expect(bugs[0].findings[0].cause.kind).toBe("respelled");
    expect(bugs[0].variationCount).toBeGreaterThan(2);
  });

  test("an update that is dropped, because the prior value was planned for an unknown", async () => {
    const keeping = faulty("PlanResourceChange", ({ prior_state: prior, config }) =>
      prior && isUnknown(config?.name) ? { planned_state: { ...config, id: prior.id, name: prior.name } } : undefined,
    );
    const { bugs } = await probeScripted(keeping, { level: "apply" });
    expect(bugs.map(({ findings: [{ message, cause }] }) => [message, cause?.kind])).toContainEqual([
      "The apply left out the new value of .name, so the next plan is not empty.",
      "unknown-input",
    ]);
  });

  test("an update that is dropped, with no unknown as its cause if the value was known", async () => {
    let plans = 0;
    const wavering = faulty("PlanResourceChange", ({ prior_state: prior, config }) =>
      prior && config?.size === 2 && ++plans % 2 === 1 ? { planned_state: prior, legacy_type_system: true } : undefined,
    );
    const { bugs } = await probeScripted(wavering, { level: "apply" });
    expect(bugs[0].findings).toMatchObject([{ severity: "error", path: ["size"], cause: undefined }]);
  });

  test("an import that an import block cannot take, but not one that finds nothing", async () => {
    const found = (id: string) => ({ type_name: "scripted_thing", state: { id, name: "a", size: null } });
    const doubling = faulty("ImportResourceState", ({ id }) => ({ imported_resources: [found(id), found("other")] }));
    expect((await probeScripted(doubling, { level: "apply" })).found).toEqual([
      "error invalid-import: an import by id",
    ]);

    const importing = faulty("ImportResourceState", () => ({ imported_resources: [found("gone")] }));
    const missing = faulty(
      "ReadResource",
      ({ current_state: { id } }) => (id === "gone" ? { new_state: null } : undefined),
      importing,
    );
    expect(await probeScripted(missing, { level: "apply" })).toMatchObject({
      found: [],
      coverage: { unimported: new Set(["scripted_thing"]) },
    });
  });

  test("a plan that depends on a setting that is unknown", async () => {
    let region: unknown;
    const overrides = {
      ...withSchema(schemaOf([ID, attribute("place", "string", "computed")])),
      ConfigureProvider: () => ({}),
      ValidateProviderConfig: ({ config }) => {
        region = config.region;
        return {};
      },
      PlanResourceChange: () => {
        const place = isUnknown(region) ? "nowhere" : "north";
        region = "north";
        return { planned_state: { id: UNKNOWN, place } };
      },
    };
    const { found, bugs } = await probeScripted(overrides, { settings: { region: "north" } });
    expect(found).toEqual([
      "error inconsistent-final-plan.place: a create with the provider setting .region unknown until the apply",
    ]);
    expect(bugs[0].findings[0].cause).toMatchObject({ kind: "unknown-setting", certain: true });
    expect(filesOf(bugs[0].reproduction).get("main.tf")).toContain(
      'provider "scripted" {\n  region = terraform_data.later.output.region\n}',
    );
  });

  test("only a note, if it comes from what the API has kept of an earlier object", async () => {
    const kept = new Map<string, number>();
    const remembering = faulty("ReadResource", ({ current_state: state }) => {
      if (state.size !== null) kept.set(state.name, state.size);
      return { new_state: { ...state, size: kept.get(state.name) ?? null } };
    });
    const { bugs } = await probeScripted(remembering, { level: "apply" });
    expect(bugs).toMatchObject([{ isRepeatable: false, findings: [{ severity: "note", path: ["size"] }] }]);
  });

  test("only a note, if it does not happen again", async () => {
    let plans = 0;
    const once = faulty("PlanResourceChange", ({ config }) =>
      ++plans === 5 ? { planned_state: { ...config, id: UNKNOWN, name: "other" } } : undefined,
    );
    const { bugs } = await probeScripted(once);
    expect(bugs).toMatchObject([{ isRepeatable: false, findings: [{ rule: "invalid-plan", severity: "note" }] }]);
  });
});

test("a combination is shrunk to the edits that it needs", async () => {
  const switches = withSchema(schemaOf([ID, ...["a", "b", "c", "d"].map((name) => optional(name, "bool"))]));
  const crashing = faulty(
    "PlanResourceChange",
    ({ config }) => (config.a === false && config.c === false ? fail(CRASH) : undefined),
    switches,
  );
  const { bugs } = await probeScripted(crashing);
  expect(bugs.map(({ trial }) => trial.edits.map(({ path }) => path[0]).sort())).toEqual([["a", "c"]]);
});

describe("cleaning up", () => {
  test("an object that cannot be destroyed is named, and no other of its type is created", async () => {
    const stuck = faulty("ApplyResourceChange", ({ planned_state: planned }) =>
      planned === null ? error("In use") : undefined,
    );
    const { standing, coverage, methods } = await probeScripted(stuck, { level: "apply" });
    expect(standing).toEqual([{ name: "scripted_thing", id: "made", isCertain: true }]);
    expect(coverage.unapplied).toEqual([
      { typeName: "scripted_thing", reason: "an object could not be destroyed: In use" },
    ]);
    expect(methods.filter((name) => name === "ApplyResourceChange")).toHaveLength(2);
  });

  test("a crash in the delete stays an error, though it cannot be tried again", async () => {
    const crashing = faulty("ApplyResourceChange", ({ planned_state: planned }) =>
      planned === null ? fail(CRASH) : undefined,
    );
    const { found, bugs } = await probeScripted(crashing, { level: "apply" });
    expect(found).toEqual(["error crash: a create with nothing varied"]);
    expect(bugs[0].isRepeatable).toBeNull();
    expect(bugs[0].reproduction.steps.at(-1).command).toBe("destroy");
  });

  test("the delete of a replaced object does not count for its failed replacement", async () => {
    let isReplacing = false;
    const replacing = faulty("PlanResourceChange", ({ prior_state: prior, config }) => {
      if (!prior || config?.name !== "") return undefined;
      isReplacing = true;
      return { planned_state: { ...config, id: UNKNOWN }, requires_replace: [".name"] };
    });
    const stuck = faulty(
      "ApplyResourceChange",
      ({ prior_state: prior, planned_state: planned }) => {
        if (prior?.id === "stuck") return error("In use");
        if (prior || planned.name !== "") return undefined;
        return { ...error("No name"), new_state: isReplacing ? { ...planned, id: "stuck" } : null };
      },
      replacing,
    );
    const { standing } = await probeScripted(stuck, { level: "apply" });
    expect(standing).toEqual([{ name: "scripted_thing", id: "stuck", isCertain: true }]);
  });

  test("a delete that returns the object has not destroyed it", async () => {
    const keeping = faulty("ApplyResourceChange", ({ prior_state: prior, planned_state: planned }) =>
      planned === null ? { new_state: prior } : undefined,
    );
    expect((await probeScripted(keeping, { level: "apply" })).standing).toEqual([
      { name: "scripted_thing", id: "made", isCertain: true },
    ]);
  });

  test("the object of a failed create is deleted, even if a read does not find it", async () => {
    let objects = 0;
    const halfMade = faulty("ApplyResourceChange", ({ prior_state: prior, planned_state: planned }) => {
      objects += Number(prior === null) - Number(planned === null);
      return !prior && planned.size === 0
        ? { ...error("Timed out"), new_state: { ...planned, id: "half" } }
        : undefined;
    });
    const losing = faulty(
      "ReadResource",
      ({ current_state: state }) => (state.id === "half" ? { new_state: null } : undefined),
      halfMade,
    );
    const { standing } = await probeScripted(losing, { level: "apply" });
    expect({ standing, objects }).toEqual({ standing: [], objects: 0 });
  });

  test("a block that would keep the object is never applied, and nor is a seed that would", async () => {
    const options = (minItems: number) => ({
      type_name: "options",
      nesting: "LIST",
      min_items: minItems,
      block: { attributes: [attribute("skip_destroy", "bool", "required")] },
    });
    for (const minItems of [0, 1]) {
      const applied: unknown[] = [];
      const base = withSchema(schemaOf([ID], [options(minItems)]));
      const { coverage } = await probeScripted(
        faulty("ApplyResourceChange", ({ config }) => void applied.push(...(config?.options ?? [])), base),
        { level: "apply" },
      );
      expect(applied).toEqual([]);
      expect(coverage.unapplied).toHaveLength(minItems);
    }
  });

  test("after a failed update, the state from before it is tried too", async () => {
    const keepingBadName = faulty("ApplyResourceChange", ({ prior_state: prior, planned_state: planned }) => {
      if (prior && planned?.name === "") return { ...error("No name"), new_state: planned };
      if (planned?.name === "" || prior?.name === "") return error("No name");
    });
    expect(await probeScripted(keepingBadName, { level: "apply" })).toMatchObject({ standing: [], found: [] });
  });

  test("once something is in the way of the seed, its type is only planned", async () => {
    let creates = 0;
    const taken = faulty("ApplyResourceChange", ({ prior_state: prior }) =>
      !prior && ++creates > 3 ? error("Name taken") : undefined,
    );
    const { coverage, standing } = await probeScripted(taken, { level: "apply" });
    expect(coverage.unapplied).toMatchObject([{ reason: "the seed can no longer be created: Name taken" }]);
    expect(standing).toEqual([{ name: "scripted_thing", isCertain: false }]);
  });
});

describe("seeds from the schema", () => {
  test("follow what the provider's validation asks for", async () => {
    const base = withSchema(
      schemaOf([ID, attribute("mode", "string", "required"), optional("days", "number"), optional("hours", "number")]),
    );
    const strict = faulty(
      "ValidateResourceConfig",
      ({ config }) => {
        if (!["FAST", "SLOW"].includes(config.mode))
          return error("Bad mode", { attribute: ".mode", detail: 'It must be one of: ["FAST" "SLOW"]' });
        if (config.days === null && config.hours === null)
          return error("Missing", { detail: "Set at least one of [days,hours]" });
      },
      base,
    );
    const { coverage } = await probeScripted(strict);
    expect(coverage).toMatchObject({ unseeded: [], checkedTypes: new Set(["scripted_thing"]) });
  });

  test("a type that cannot be seeded is named with the provider's error", async () => {
    const { coverage } = await probeScripted(faulty("ValidateResourceConfig", () => error("Needs a licence")));
    expect(coverage).toMatchObject({
      unseeded: [{ typeName: "scripted_thing", reason: "Needs a licence" }],
      checkedTypes: new Set(),
    });
  });
});

test("settings that the provider refuses are an error, in which a supplied secret is masked", async () => {
  const refusing = faulty("ConfigureProvider", ({ config }) => error(`The key ${config.api_key} is wrong`));
  await expect(probeScripted(refusing, { settings: { api_key: "CANARY-key-123456" } })).rejects.toThrow(
    /^the provider could not be configured: The key ‹secret:\d+› is wrong$/,
  );
});

test.each(["CANARY-first-half\nCANARY-second-half\n", "CANARY one  CANARY two", "CANARY-one\tCANARY-two"])(
  "the secret %j is masked in a provider's error before the error is put in one line",
  async (api_key) => {
    const refusing = faulty("ConfigureProvider", ({ config }) => error(`The key ${config.api_key} is\nwrong`));
    await expect(probeScripted(refusing, { settings: { api_key } })).rejects.toThrow(
      /^the provider could not be configured: The key ‹secret:\d+› is wrong$/,
    );
  },
);

test("a supplied secret is a variable in the reproduction", async () => {
  const crashing = faulty("PlanResourceChange", ({ config }) => (config.size === 0 ? fail(CRASH) : undefined));
  const { bugs } = await probeScripted(crashing, { settings: { api_key: "CANARY-key-123456" } });
  const files = filesOf(bugs[0].reproduction, { goTest: { packageName: "provider" } });
  expect(files.get("main.tf")).toContain("api_key = var.api_key");
  expect([...files.values()].join()).not.toContain("CANARY");
});

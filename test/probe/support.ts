/** Runs `probe` against the scripted provider, in this process. */
import { vi } from "vitest";
import { openIndexed } from "../../src/fixture/open.js";
import { ProviderClient } from "../../src/plugin/client.js";
import { probe } from "../../src/probe/probe.js";
import { describeTrial } from "../../src/probe/report.js";
import { formatPath } from "../../src/values/path.js";
import { fixtureText } from "../fixture/scripted-fixture.js";
import { scratch } from "../support/scratch.js";
import { attribute, SCHEMA, SCRIPTED, schemaOf } from "../support/scripted.js";
import { launchScripted } from "../verify/scripted-build.js";

const inner = [attribute("key", "string", "required"), attribute("weight", "number", "optional")];
const nestedAttribute = (name: string, nesting: string) => ({
  name,
  optional: true,
  nested_type: { nesting, attributes: inner },
});
const nestedBlock = (name: string, nesting: string, more = {}) => ({
  type_name: name,
  nesting,
  block: { attributes: inner },
  ...more,
});

/** Every kind of attribute and block. */
export const EVERYTHING = schemaOf(
  [
    attribute("id", "string", "computed"),
    attribute("name", "string", "required"),
    attribute("count_of", "number", "optional"),
    attribute("enabled", "bool", "optional"),
    attribute("names", ["list", "string"], "optional"),
    attribute("labels", ["set", "string"], "optional"),
    attribute("ports", ["set", "number"], "optional"),
    attribute("tags", ["map", "string"], "optional"),
    attribute("owners", ["set", ["object", { name: "string", admin: "bool" }]], "optional"),
    attribute("anything", "dynamic", "optional"),
    ...["SINGLE", "LIST", "SET", "MAP"].map((nesting) =>
      nestedAttribute(`${nesting.toLowerCase()}_attribute`, nesting),
    ),
  ],
  [
    ...["SINGLE", "LIST", "SET", "MAP"].map((nesting) => nestedBlock(`${nesting.toLowerCase()}_block`, nesting)),
    nestedBlock("needed_block", "LIST", { min_items: 1, max_items: 1 }),
  ],
);

/** The scripted provider reads numbers as floats, which the probe would report. */
const REFUSING_INEXACT_NUMBERS = {
  ValidateResourceConfig: ({ config }) =>
    /\d{16}/.test(JSON.stringify(config)) ? { diagnostics: [{ severity: "ERROR", summary: "Too large" }] } : {},
};

/** Overrides that give the provider one type with this schema, and no faults. */
export const withSchema = (schema: object) => ({
  GetProviderSchema: () => ({ ...SCHEMA, resource_schemas: { scripted_thing: schema } }),
  ...REFUSING_INEXACT_NUMBERS,
  PlanResourceChange: ({ prior_state: prior, proposed_new_state: proposed }) => ({
    planned_state: proposed && { ...proposed, id: prior?.id ?? { $unknown: {} } },
  }),
  ApplyResourceChange: ({ planned_state: planned }) => ({ new_state: planned && { ...planned, id: "made" } }),
  UpgradeResourceState: ({ raw_state }) => ({ upgraded_state: raw_state.json }),
  ImportResourceState: () => ({ diagnostics: [{ severity: "ERROR", summary: "No import" }] }),
});

/** `overrides` are as for `scriptedHandler`, and `sessions` and `fixture` as for `fixtureText`. The other options are those of `probe`. */
export async function probeScripted(overrides = {}, { sessions = undefined, fixture = {}, ...options } = {}) {
  const methods: string[] = [];
  const launch = vi
    .spyOn(ProviderClient, "launch")
    .mockImplementation(() => launchScripted({ ...REFUSING_INEXACT_NUMBERS, ...overrides }, methods));
  const source = sessions && (await openIndexed(scratch().write("fixture.json", fixtureText(sessions, fixture))));
  try {
    const result = await probe({
      binary: "scripted",
      provider: SCRIPTED,
      types: ["scripted_thing"],
      source,
      level: "plan",
      randomSeed: 1,
      budgetMs: Number.POSITIVE_INFINITY,
      ...options,
    });
    const found = result.bugs.map(
      ({ findings: [{ severity, rule, path }], trial }) =>
        `${severity} ${rule}${formatPath(path ?? [])}: ${describeTrial(trial)}`,
    );
    return { ...result, methods, found };
  } finally {
    launch.mockRestore();
    source?.close();
  }
}

/** A scripted provider breaks each rule once, and the real CLI is the referee. */
import { encode } from "@msgpack/msgpack";
import { expect, test } from "vitest";
import { APPLY, errorTitles } from "../support/harness.js";
import {
  attribute,
  IDENTITIES,
  REQUIRING_SCRIPTED,
  raw,
  SCHEMA,
  schemaOf,
  thing,
  UNKNOWN,
} from "../support/scripted.js";
import { scriptedProject } from "../support/scripted-project.js";

const resource = (body = "", name = "a") => `resource "scripted_thing" "${name}" {\n name = "${name}"\n ${body}\n}\n`;
const FULL = resource(
  'tags = { k = "v" }\n ports = [1, 2]\n secrets = { key = "CANARY-one" }\n token = "CANARY-token"\n rule {\n port = 1\n }',
);
const LATE = 'resource "terraform_data" "late" {\n input = "x"\n}\n';
const IMPORT = `${resource()}import {\n to = scripted_thing.a\n id = "x"\n}\n`;
const MOVED =
  'resource "scripted_other" "a" {\n name = "a"\n}\nmoved {\n from = scripted_thing.a\n to = scripted_other.a\n}\n';
const DATA = 'data "scripted_info" "a" {}\n';

/** An answer with some attributes of one of its values changed. */
const changing = (field: string, members: object) => (_request, healthy) => ({
  ...healthy,
  [field]: healthy[field] && { ...healthy[field], ...members },
});
const adding = (members: object) => (_request, healthy) => ({ ...healthy, ...members });
const plans = (members: object) => ({ PlanResourceChange: changing("planned_state", members) });
const applies = (members: object) => ({ ApplyResourceChange: changing("new_state", members) });
const imports = (change) => ({
  ImportResourceState: (_request, { imported_resources: [one] }) => ({ imported_resources: change(one) }),
});
const nth =
  (...answers) =>
  (request, healthy) =>
    (answers.length > 1 ? answers.shift() : answers[0])(request, healthy);
const healthy = (_request, answer) => answer;
const identity = (id: unknown) => ({ identity_data: id });
const withIdentities = { GetResourceIdentitySchemas: () => IDENTITIES };
const withThing = (schema: object) => ({
  GetProviderSchema: () => ({ ...SCHEMA, resource_schemas: { scripted_thing: schema } }),
});
const misfit = raw(encode({ ...thing({}), name: ["not", "text"] }));

/** `before` is applied by a healthy provider first. `says` is in core's error, where that has no title of its own. */
const CASES = {
  "schema without a provider block": {
    rule: "invalid-schema",
    says: "missing provider schema",
    faults: { GetProviderSchema: () => ({ ...SCHEMA, provider: null }) },
  },
  "negative schema version": {
    rule: "invalid-schema",
    faults: withThing(schemaOf([attribute("name", "string", "optional")], [], -1)),
  },
  "attribute both required and computed": {
    rule: "invalid-schema",
    path: ".name",
    faults: withThing(schemaOf([attribute("name", "string", "required", "computed")])),
  },

  "plan changes a configured value": { rule: "invalid-plan", path: ".name", faults: plans({ name: "other" }) },
  "plan changes one key of a map": {
    rule: "invalid-plan",
    path: '.tags["k"]',
    source: FULL,
    faults: plans({ tags: { k: "w" } }),
  },
  "plan sets what is not computed": { rule: "invalid-plan", path: ".tags", faults: plans({ tags: {} }) },
  "plan knows an unknown": {
    rule: "invalid-plan",
    path: ".size",
    source: LATE + resource("size = length(terraform_data.late.output)"),
    faults: plans({ size: 3 }),
  },
  "plan drops a block": { rule: "invalid-plan", path: ".rule", source: FULL, faults: plans({ rule: [] }) },
  "plan makes blocks null": { rule: "invalid-plan", path: ".rule", faults: plans({ rule: null }) },
  "plan makes a block unknown": {
    rule: "invalid-plan",
    path: ".rule[0]",
    source: FULL,
    faults: plans({ rule: [UNKNOWN] }),
  },
  "plan changes a value in a block": {
    rule: "invalid-plan",
    path: ".rule[0].port",
    source: FULL,
    faults: plans({ rule: [{ port: 2 }] }),
  },
  "plan is null": { rule: "invalid-plan", path: "", faults: { PlanResourceChange: () => ({ planned_state: null }) } },
  "plan keeps a write-only value": {
    rule: "invalid-plan",
    path: ".token",
    source: FULL,
    faults: plans({ token: "CANARY-token" }),
  },
  "plan does not fit the schema": {
    rule: "invalid-plan",
    path: ".name",
    faults: { PlanResourceChange: () => ({ planned_state: misfit }) },
  },
  "destroy plan is not null": {
    rule: "invalid-plan",
    before: resource(),
    source: "",
    faults: { PlanResourceChange: ({ prior_state }) => ({ planned_state: prior_state }) },
  },
  "requires_replace path does not exist": {
    rule: "invalid-plan",
    path: ".nothing",
    before: resource(),
    source: resource("size = 2"),
    faults: { PlanResourceChange: adding({ requires_replace: [".nothing"] }) },
  },
  "plan defers unasked": {
    rule: "unexpected-deferral",
    faults: { PlanResourceChange: adding({ deferred: { reason: "ABSENT_PREREQ" } }) },
  },

  "re-plan changes a value": {
    rule: "inconsistent-final-plan",
    path: ".size",
    faults: { PlanResourceChange: nth(healthy, changing("planned_state", { size: 2 })) },
  },
  "re-plan forgets a value": {
    rule: "inconsistent-final-plan",
    path: ".size",
    faults: { PlanResourceChange: nth(healthy, changing("planned_state", { size: UNKNOWN })) },
  },
  "re-plan changes the action": {
    rule: "inconsistent-final-plan",
    before: resource(),
    source: resource("size = 2"),
    faults: { PlanResourceChange: nth(healthy, adding({ requires_replace: [".size"] }), healthy) },
  },

  "apply changes a value": { rule: "inconsistent-result", path: ".size", faults: applies({ size: 2 }) },
  "apply adds a key": {
    rule: "inconsistent-result",
    path: '.tags["new"]',
    source: FULL,
    faults: applies({ tags: { k: "v", new: "x" } }),
  },
  "apply grows a set": {
    rule: "inconsistent-result",
    path: ".ports",
    source: FULL,
    faults: applies({ ports: [1, 2, 3] }),
  },
  "apply changes a sensitive leaf": {
    rule: "inconsistent-result",
    path: '.secrets["key"]',
    source: FULL,
    faults: applies({ secrets: { key: "CANARY-two" } }),
  },
  "apply changes a dynamic value's type": {
    rule: "inconsistent-result",
    path: ".anything",
    source: resource("anything = 1"),
    faults: applies({ anything: "1" }),
  },
  "apply breaks a refinement": {
    rule: "inconsistent-result",
    path: ".id",
    faults: plans({ id: { $unknown: { prefix: "arn:" } } }),
  },
  "apply loses the object": {
    rule: "inconsistent-result",
    path: "",
    faults: { ApplyResourceChange: () => ({ new_state: null }) },
  },
  "legacy apply loses the object": {
    rule: "invalid-object",
    faults: { ApplyResourceChange: () => ({ new_state: null, legacy_type_system: true }) },
  },
  "apply leaves an unknown": { rule: "invalid-object", path: ".id", faults: applies({ id: UNKNOWN }) },
  "apply returns a write-only value": {
    rule: "invalid-object",
    path: ".token",
    source: FULL,
    faults: applies({ token: "CANARY-token" }),
  },
  "apply does not fit the schema": {
    rule: "invalid-object",
    path: ".name",
    faults: { ApplyResourceChange: () => ({ new_state: misfit }) },
  },
  "delete returns an object": {
    rule: "invalid-object",
    before: resource(),
    source: "",
    faults: { ApplyResourceChange: ({ prior_state }) => ({ new_state: prior_state }) },
  },

  "read returns an unknown": {
    rule: "invalid-object",
    path: ".size",
    before: resource(),
    faults: { ReadResource: changing("new_state", { size: UNKNOWN }) },
  },
  "read returns a write-only value": {
    rule: "invalid-object",
    path: ".token",
    before: resource(),
    faults: { ReadResource: changing("new_state", { token: "CANARY-token" }) },
  },
  "data source returns an unknown": {
    rule: "invalid-object",
    path: ".value",
    source: DATA,
    faults: { ReadDataSource: changing("state", { value: UNKNOWN }) },
  },
  "data source returns null": {
    rule: "invalid-object",
    source: DATA,
    faults: { ReadDataSource: () => ({ state: null }) },
  },
  "upgrade returns an unknown": {
    rule: "invalid-upgrade",
    path: ".size",
    before: resource(),
    faults: { UpgradeResourceState: changing("upgraded_state", { size: UNKNOWN }) },
  },
  "upgrade returns a write-only value": {
    rule: "invalid-upgrade",
    path: ".token",
    before: resource(),
    faults: { UpgradeResourceState: changing("upgraded_state", { token: "CANARY-token" }) },
  },

  "import returns nothing": { rule: "invalid-import", source: IMPORT, faults: imports(() => []) },
  "import returns two": { rule: "invalid-import", source: IMPORT, faults: imports((one) => [one, one]) },
  "import returns null": {
    rule: "invalid-import",
    source: IMPORT,
    faults: imports((one) => [{ ...one, state: null }]),
  },
  "import has no type": {
    rule: "invalid-import",
    says: "didn't set type",
    source: IMPORT,
    faults: imports((one) => [{ state: one.state }]),
  },
  "import returns a write-only value": {
    rule: "invalid-import",
    path: ".token",
    source: IMPORT,
    faults: imports((one) => [{ ...one, state: { ...one.state, token: "CANARY-token" } }]),
  },
  "import by identity returns none": {
    rule: "invalid-import",
    says: "identity",
    source: IMPORT.replace('id = "x"', 'identity = { id = "x" }'),
    faults: withIdentities,
  },
  "read after import finds nothing": {
    rule: "invalid-import",
    source: IMPORT,
    faults: { ReadResource: () => ({ new_state: null }) },
  },

  "move returns an unknown": {
    rule: "invalid-move",
    path: ".size",
    before: resource(),
    source: MOVED,
    faults: { MoveResourceState: changing("target_state", { size: UNKNOWN }) },
  },
  "move returns a write-only value": {
    rule: "invalid-move",
    path: ".token",
    before: resource(),
    source: MOVED,
    faults: { MoveResourceState: changing("target_state", { token: "CANARY-token" }) },
  },
  "open changes its configuration": {
    rule: "invalid-ephemeral",
    path: ".name",
    source: 'ephemeral "scripted_lease" "a" {\n name = "a"\n}\n',
    faults: { OpenEphemeralResource: changing("result", { name: "b" }) },
  },
  "function is not pure": {
    rule: "inconsistent-function",
    says: "inconsistent result",
    source: resource('tags = { a = provider::scripted::echo("a") }'),
    faults: { CallFunction: () => ({ result: String(performance.now()) }) },
  },
  "list result has no identity": {
    rule: "invalid-list-result",
    says: "identity",
    command: ["query", "-no-color"],
    faults: { ...withIdentities, ListResource: () => [{ display_name: "a" }] },
  },

  "identity is unknown after apply": {
    rule: "invalid-identity",
    path: ".id",
    faults: { ...withIdentities, ApplyResourceChange: adding({ new_identity: identity({ id: UNKNOWN }) }) },
  },
  "identity does not fit its schema": {
    rule: "invalid-identity",
    faults: { ...withIdentities, ApplyResourceChange: adding({ new_identity: identity(raw(encode({ other: "x" }))) }) },
  },
  "identity upgrade returns an unknown": {
    rule: "invalid-identity",
    path: ".id",
    before: resource(),
    initially: { ...withIdentities, ApplyResourceChange: adding({ new_identity: identity({ id: "a" }) }) },
    faults: {
      GetResourceIdentitySchemas: () => ({
        identity_schemas: { scripted_thing: { ...IDENTITIES.identity_schemas.scripted_thing, version: 1 } },
      }),
      UpgradeResourceIdentity: () => ({ upgraded_identity: identity({ id: UNKNOWN }) }),
    },
  },
  "gRPC error": { rule: "rpc-error", faults: { PlanResourceChange: () => Promise.reject(new Error("boom")) } },
};

test.each(Object.entries(CASES))(
  "%s",
  async (_name, { rule, path, says, before, source = resource(), command = APPLY, initially, faults }) => {
    const overrides = { ...initially };
    const made = await scriptedProject(before ?? source, overrides);
    made.write("all.tfquery.hcl", 'list "scripted_thing" "all" {\n provider = scripted\n}\n');
    if (before) {
      await made.record(...APPLY);
      made.edit("main.tf", before, `${source}\n`);
    }
    Object.assign(overrides, faults);
    const { status, stdout, stderr } = await made.run(...command);
    // A function that is not pure also changes the configuration that calls it.
    const errors = (await made.errors()).filter(({ blame }) => blame !== "input");

    expect(status, stderr).toBe(1);
    expect(
      errors.map((error) => error.rule),
      stderr,
    ).toEqual([rule]);
    if (path !== undefined) expect(errors[0].path).toBe(path);
    if (says) expect((stdout + stderr).split(/^error {2}/m)[0].replace(/\s+/g, " ")).toContain(says);
    else expect([...new Set(errorTitles(stderr))], stderr).toEqual([errors[0].core_title]);
    expect(JSON.stringify(errors)).not.toContain("CANARY");
  },
);

test("what the legacy SDK gets away with is tolerated, and sorted by how much it matters", async () => {
  const legacy = (field: string, members: object) => (request, answer) => ({
    ...changing(field, members)(request, answer),
    legacy_type_system: true,
  });
  const made = await scriptedProject(resource(), {
    PlanResourceChange: legacy("planned_state", { tags: {}, ports: [80] }),
    ApplyResourceChange: legacy("new_state", { name: "A" }),
  });
  await made.record(...APPLY);
  expect((await made.findings()).map(({ severity, path, category }) => [severity, path, category])).toEqual([
    ["tolerated", ".tags", "empty"],
    ["tolerated", ".ports", "default"],
    ["tolerated", ".name", "change"],
  ]);
  expect((await made.tfwire("explain")).stdout).toMatch(/\.name changed[\s\S]*\nAnd 2 harmless findings .*\n$/);
  expect((await made.tfwire("explain", "--all")).stdout).toMatch(
    /\.name changed[\s\S]*Harmless: null against empty \(1\)[\s\S]*Harmless: defaults .* \(1\)/,
  );
});

test("what the legacy SDK moves between plan and re-plan is a note under ignore_changes, and otherwise an error", async () => {
  const overrides = {};
  const made = await scriptedProject(resource("", "ignoring") + resource("", "strict"), overrides);
  await made.record(...APPLY);
  const changed = "tags = { k = 1 }\n";
  const ignoring = resource(`${changed}lifecycle {\n ignore_changes = [size]\n}`, "ignoring");
  made.write("main.tf", REQUIRING_SCRIPTED + ignoring + resource(changed, "strict"));
  let size = 1;
  overrides.PlanResourceChange = (_request, { planned_state }) => ({
    planned_state: { ...planned_state, size: ++size },
    legacy_type_system: true,
  });
  expect(errorTitles((await made.run(...APPLY)).stderr)).toEqual(["Provider produced inconsistent final plan"]);
  const found = (await made.findings()).filter(({ rule }) => rule === "inconsistent-final-plan");
  expect(found.map(({ address, severity }) => `${address} ${severity}`).sort()).toEqual([
    "scripted_thing.ignoring note",
    "scripted_thing.strict error",
  ]);
});

test("a final plan that an upstream result upset is blamed on the input, and names that resource", async () => {
  const upset = (request, answer) =>
    request.config.name === "up" ? { new_state: { ...answer.new_state, size: 7 }, legacy_type_system: true } : answer;
  const made = await scriptedProject(
    resource("", "up") + resource('tags = { from = "size ${scripted_thing.up.size}" }', "down"),
    { ApplyResourceChange: upset },
  );
  const { stderr } = await made.run(...APPLY);
  expect(errorTitles(stderr)).toEqual(["Provider produced inconsistent final plan"]);
  expect(await made.errors()).toMatchObject([
    {
      blame: "input",
      path: '.tags["from"]',
      expected: "size 1",
      actual: "size 7",
      upstream: { resource: "scripted_thing.up", path: ".size" },
    },
  ]);
});

test("a value that an upgrade moves is traced to the upgrade", async () => {
  const overrides = {};
  const made = await (await scriptedProject(resource(), overrides)).record(...APPLY);
  Object.assign(overrides, {
    UpgradeResourceState: changing("upgraded_state", { name: "A" }),
    PlanResourceChange: adding({ requires_replace: [".name"] }),
  });
  await made.record("plan");
  expect(await made.findings()).toMatchObject([
    { rule: "replacement", blame: "provider", origin: "upgrade", path: ".name", expected: "a", actual: "A" },
  ]);
});

test("a healthy move, renewal, identity upgrade and dynamic attribute decode, and break no rule", async () => {
  const renewAt = () => ({ seconds: Math.floor(Date.now() / 1000) });
  const overrides = {
    ...withIdentities,
    OpenEphemeralResource: (_request, answer) => ({ ...answer, private: { $text: "lease" }, renew_at: renewAt() }),
    ApplyResourceChange: async ({ type_name }, answer) => {
      await new Promise((resolve) => setTimeout(resolve, 300));
      return { ...answer, ...(type_name === "scripted_thing" && { new_identity: identity({ id: "a" }) }) };
    },
  };
  const leased = 'ephemeral "scripted_lease" "a" {}\n';
  const made = await scriptedProject(
    leased + resource('anything = { a = [1, "two"], b = toset([true]) }\n token = ephemeral.scripted_lease.a.value'),
    overrides,
  );
  await made.record(...APPLY);
  Object.assign(overrides, CASES["identity upgrade returns an unknown"].faults, {
    UpgradeResourceIdentity: () => ({ upgraded_identity: identity({ id: "b" }) }),
  });
  await made.record("plan");
  made.edit("main.tf", /ephemeral "[\s\S]*/, MOVED);
  await made.record(...APPLY);

  expect(await made.findings()).toMatchObject([{ rule: "planned-change", path: ".anything" }]);
  const calls = await made.calls("--reveal");
  const first = (method: string) => calls.find((call) => call.method === method);
  expect(first("ApplyResourceChange").response.new_state.anything).toEqual({ a: [1, "two"], b: [true] });
  expect(first("RenewEphemeralResource").request.private).toEqual({ $text: "lease" });
  expect(first("UpgradeResourceIdentity")).toMatchObject({
    request: { raw_identity: { json: { id: "a" } } },
    response: { upgraded_identity: { identity_data: { id: "b" } } },
  });
  expect(first("MoveResourceState")).toMatchObject({
    type: "scripted_other",
    address: "scripted_other.a",
    response: { target_state: { id: "id-of-a" } },
  });
  expect((await made.json("resources", "--session", "all")).filter(({ mode }) => mode === "managed")).toMatchObject([
    { address: "scripted_other.a", sessions: [1, 2, 3] },
  ]);
  expect(await made.json("show", "scripted_thing.a")).toMatchObject([{ address: "scripted_other.a" }]);
});

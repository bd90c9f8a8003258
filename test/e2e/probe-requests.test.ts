/** The probe sends only what core could send: for each edit, the real CLI makes the same request from its HCL. */
import { expect, test } from "vitest";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { editsOf } from "../../src/probe/config-edits.js";
import { describeEdit, editedConfig } from "../../src/probe/edit.js";
import { smallestConfig } from "../../src/probe/examples.js";
import { ProviderSchema, schemaSourceFromValue } from "../../src/protocol/schema.js";
import { atApply, inPlan } from "../../src/repro/arguments.js";
import { Configurations } from "../../src/repro/configurations.js";
import { StandIns } from "../../src/secrets/stand-in-text.js";
import { conform } from "../../src/values/conform.js";
import { formatNotation } from "../../src/values/notation.js";
import { toValue } from "../../src/values/plain.js";
import { withSetsInOrder } from "../../src/values/set-order.js";
import { NULL, string, type Value, withMembers } from "../../src/values/value.js";
import { EVERYTHING, withSchema } from "../probe/support.js";
import { APPLY } from "../support/harness.js";
import { attribute } from "../support/scripted.js";
import { scriptedProject } from "../support/scripted-project.js";

/** `label` tells the provider which edit a request is for. */
const LABELLED = {
  ...EVERYTHING,
  block: {
    ...EVERYTHING.block,
    attributes: [...EVERYTHING.block.attributes, attribute("label", "string", "optional")],
  },
};
const healthy = withSchema(LABELLED);
const schemas = new ProviderSchema([schemaSourceFromValue(toValue(healthy.GetProviderSchema()))]);
const { block } = schemas.schema("resource", "scripted_thing");

const seed = withMembers(smallestConfig(block), {
  anything: conform(toValue({ list: ["a", 1], flag: true, none: null }), { kind: "dynamic" }),
});
const edits = editsOf(block, seed).filter(({ path, isOnlyPlanned }) => path[0] !== "label" && !isOnlyPlanned);
const configs = edits.map((edit, index) => withMembers(editedConfig(seed, [edit]), { label: string(`r${index}`) }));

/** Core may know the length of an unknown collection, which the probe does not claim to. */
const withoutRefinements = (key: string, value: unknown) => (key === "$unknown" ? {} : value);
const asSent = (config: Value) =>
  JSON.parse(formatNotation(withSetsInOrder(conform(config, block.type)), { lossless: true }), withoutRefinements);

test.each([TERRAFORM, OPENTOFU])("%s", async (core) => {
  const step = {
    command: "apply",
    build: { version: null, schemas },
    settings: NULL,
    resources: configs.map((config, index) => ({
      mode: "managed",
      typeName: "scripted_thing",
      name: `r${index}`,
      config,
    })),
  };
  const [hcl] = new Configurations({ steps: [step], standIns: new StandIns(), directory: "." } as never).blocks;
  const received = new Map<string, unknown[]>(configs.map((_, index) => [`r${index}`, []]));
  const PlanResourceChange = (request) => {
    received.get(request.config.label).push(JSON.parse(JSON.stringify(request.config), withoutRefinements));
    return healthy.PlanResourceChange(request);
  };
  const made = await scriptedProject(hcl, { ...healthy, PlanResourceChange }, core);
  await made.must([made.coreName, ...APPLY]);

  expect(edits.length).toBeGreaterThan(250);
  for (const [index, config] of configs.entries()) {
    expect
      .soft(received.get(`r${index}`), describeEdit(edits[index]))
      .toEqual([asSent(inPlan(config)), asSent(atApply(config))]);
  }
});

/**
 * A provider sends generated answers through the real CLIs, and tfwire's rules must refuse exactly those that core does.
 * VERDICT_SEED chooses other cases, and VERDICT_CASES sets how many there are for each kind of answer.
 */
import { describe, expect, test } from "vitest";
import { OPENTOFU, TERRAFORM } from "../../scripts/toolbox.js";
import { groupBy } from "../../src/collections.js";
import { type CallHandler, servePlugin } from "../../src/plugin/server.js";
import { ANY_LOOPBACK_PORT } from "../../src/plugin/sockets.js";
import { decodeMessage, peekTypeName } from "../../src/protocol/decode.js";
import { encodeMessage } from "../../src/protocol/encode.js";
import { ProviderSchema, schemaSourceFromValue } from "../../src/protocol/schema.js";
import { formatReattach } from "../../src/terraform/reattach.js";
import { valueFrom } from "../support/calls.js";
import { Case, type Stage, type Walk } from "../support/generated/cases.js";
import { Random } from "../support/generated/random.js";
import { LATE, mutateBlock, randomBlock } from "../support/generated/schemas.js";
import { APPLY, atEnd, errorTitles, type Project, project } from "../support/harness.js";
import { REQUIRING_SCRIPTED, SCRIPTED, scriptedHandler } from "../support/scripted.js";

const SEED = process.env.VERDICT_SEED ?? "1";
const CASES_PER_STAGE = Number(process.env.VERDICT_CASES ?? 60);

/** It has no ephemeral resources, and `Case` leaves out more. */
const OLD_TERRAFORM = "terraform=1.5.7";

/** What core and tfwire said about one case: the titles of their errors. */
interface Outcome {
  readonly stage: string;
  readonly core: string[];
  readonly tfwire: (string | undefined)[];
  readonly evidence: object;
}

/** Serves each handler as the provider of its address. */
async function reattach(made: Project, handlers: Record<string, CallHandler>) {
  const targets = [];
  for (const [provider, handler] of Object.entries(handlers)) {
    const server = await servePlugin(ANY_LOOPBACK_PORT, () => handler);
    atEnd(server.close);
    targets.push({ provider, protocol: 6, endpoint: server.endpoint });
  }
  made.env.TF_REATTACH_PROVIDERS = formatReattach(targets);
}

/** The errors of the rules that imitate core. What tfwire learns from core's own log must not decide. */
async function imitatedErrors(made: Project) {
  const findings = await made.findings("--reveal");
  return findings.filter(
    (found) => found.rule !== "core-error" && (found.severity === "error" || found.accepted_by_core),
  );
}

/** `walks` are those that core has yet to start. It configures the provider at the start of each. */
function handlerOf(cases: Case[], walks: Walk[]): CallHandler {
  const schemasOf = (mode: string) =>
    Object.fromEntries(
      cases.filter((each) => each.mode === mode).map((each) => [each.typeName, { block: each.schema }]),
    );
  const schema = {
    provider: { block: {} },
    resource_schemas: schemasOf("resource"),
    data_source_schemas: schemasOf("data"),
    ephemeral_resource_schemas: schemasOf("ephemeral"),
  };
  const schemas = new ProviderSchema([schemaSourceFromValue(valueFrom(schema))]);
  const byType = new Map(cases.map((each) => [each.typeName, each]));
  let walk: Walk;
  return async (method, [request = Buffer.alloc(0)]) => {
    if (method.name === "ConfigureProvider") walk = walks.shift();
    const context = { method, schemas, typeName: peekTypeName(method, request) };
    const own = byType.get(context.typeName)?.answer(method.name, decodeMessage(context, "request", request), walk);
    const answer = method.name === "GetProviderSchema" ? schema : (own ?? {});
    return { messages: [encodeMessage(context, "response", valueFrom(answer))], status: "OK", statusMessage: "" };
  };
}

/** Runs all cases in one command. Core goes on with the other resources after an error in one. */
async function outcomesOfAnswers(core: string, stages: Stage[], command: readonly string[]): Promise<Outcome[]> {
  const cases = stages
    .flatMap((stage) => Array(CASES_PER_STAGE).fill(stage))
    .map((stage, index) => new Case(new Random(`${SEED} ${stage} ${index}`), stage, index, core === OLD_TERRAFORM));
  const made = project({ core });
  await reattach(made, { [SCRIPTED]: handlerOf(cases, ["setup", "setup", "plan", "apply"]) });

  const existing = cases.filter(({ hasPrior }) => hasPrior);
  made.write("main.tf", REQUIRING_SCRIPTED + existing.map((each) => each.source("setup")).join(""));
  await made.must([made.coreName, ...APPLY]);

  // Some of core's errors name their resource only in its log.
  made.write("main.tf", REQUIRING_SCRIPTED + LATE + cases.map((each) => each.source("plan")).join(""));
  const env = { TF_LOG: "error", TF_LOG_PATH: made.path("core.log") };
  const { stderr } = await made.exec(made.recorded(...command), { env });
  expect(/^panic: .*|CRASH[\s\S]{0,3000}/m.exec(stderr)?.[0]).toBeUndefined();
  const logged = [...made.read("core.log").matchAll(/vertex "([^" ]+)[^"]*" error: (.*)/g)];
  const coreErrors = groupBy(logged, ([, address]) => address);
  const ownErrors = groupBy(await imitatedErrors(made), ({ type }) => type);

  return cases.map(({ stage, address, typeName, change, schema, transcript }) => ({
    stage: change === undefined ? "not reached" : stage,
    core: [...new Set((coreErrors.get(address) ?? []).map(([, , summary]) => summary))],
    tfwire: (ownErrors.get(typeName) ?? []).map((found) => found.core_title),
    evidence: {
      address,
      change,
      findings: ownErrors.get(typeName)?.map(({ message }) => message),
      schema: JSON.stringify(schema),
      transcript: transcript.slice(-6),
    },
  }));
}

/** Core reports only the first bad schema of a provider, so each case is a provider of its own. */
async function outcomesOfSchemas(core: string): Promise<Outcome[]> {
  const cases = Array.from({ length: CASES_PER_STAGE }, (_, index) => {
    const random = new Random(`${SEED} schema ${index}`);
    const block = randomBlock(random, { depth: 2, dynamic: true, writeOnly: false, nestedTypes: true });
    mutateBlock(random, block);
    const own = { block, version: random.chance(8) ? -1 : 0 };
    const field = random.pick(["resource", "resource", "resource", "data_source", "ephemeral_resource", "provider"]);
    const schema =
      field === "provider" ? { provider: own } : { provider: { block: {} }, [`${field}_schemas`]: { a_b: own } };
    return { name: `case${index}x`, provider: `${SCRIPTED}${index}x`, schema };
  });
  const made = project({ core });
  const handlers = cases.map(({ provider, schema }) => [
    provider,
    scriptedHandler({ GetProviderSchema: () => schema }),
  ]);
  await reattach(made, Object.fromEntries(handlers));
  const required = cases.map(({ name, provider }) => `${name} = { source = "${provider}" }\n`);
  made.write("main.tf", `terraform {\nrequired_providers {\n${required.join("")}}\n}\n`);

  // OpenTofu's `plan` would stop at the first provider that it refuses.
  const { stderr } = await made.run("providers", "schema", "-json", "-no-color");
  const asked = (await made.calls("method=GetProviderSchema")).map(({ provider }) => provider);
  const ownErrors = groupBy(await imitatedErrors(made), ({ provider }) => provider);
  return cases.map(({ provider, schema }) => ({
    stage: asked.includes(provider) ? "schema" : "not reached",
    core: stderr.includes(provider) ? errorTitles(stderr) : [],
    tfwire: (ownErrors.get(provider) ?? []).map((found) => found.core_title),
    evidence: {
      provider,
      schema: JSON.stringify(schema),
      findings: ownErrors.get(provider)?.map(({ message }) => message),
    },
  }));
}

function expectAgreement(core: string, stages: string[], outcomes: Outcome[]) {
  const isRefused = (titles: unknown[]) => titles.length > 0;
  expect(outcomes.filter((each) => isRefused(each.core) !== isRefused(each.tfwire))).toEqual([]);
  // A finding may lack a title, but one that it has must be core's.
  expect(outcomes.filter((each) => each.tfwire.some((title) => title && !each.core.includes(title)))).toEqual([]);

  expect(outcomes.filter(({ stage }) => stage === "not reached").length).toBeLessThan(outcomes.length / 10);
  for (const stage of stages) {
    const own = outcomes.filter((each) => each.stage === stage);
    const refused = own.filter((each) => isRefused(each.core)).length;
    const accepted = own.length - refused;
    if (process.env.VERDICT_SEED) console.log(`${core} ${stage}: ${accepted} accepted, ${refused} refused`);
    expect(Math.min(accepted, refused), `the rarer verdict for ${stage}`).toBeGreaterThan(CASES_PER_STAGE / 20);
  }
}

describe.each([TERRAFORM, OPENTOFU, OLD_TERRAFORM])("tfwire's verdict is that of %s", (core) => {
  test("on the answers of a plan", async () => {
    const stages: Stage[] = ["plan", "read", "upgrade", "data", ...(core === OLD_TERRAFORM ? [] : ["ephemeral"])];
    expectAgreement(core, stages, await outcomesOfAnswers(core, stages, ["plan", "-json"]));
  });

  test("on the answers of an apply", async () => {
    const stages: Stage[] = ["re-plan", "apply"];
    expectAgreement(core, stages, await outcomesOfAnswers(core, stages, ["apply", "-auto-approve", "-json"]));
  });

  test("on schemas", async () => {
    expectAgreement(core, ["schema"], await outcomesOfSchemas(core));
  });
});

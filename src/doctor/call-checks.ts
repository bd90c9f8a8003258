import { checkSchemas, describeFault } from "../analysis/rules/schema-validity.js";
import { EXIT_GRACE_MS } from "../plugin/launch.js";
import { completeRequest } from "../plugin/requests.js";
import type { WireAnswer } from "../plugin/server.js";
import { type Block, completeBlock } from "../protocol/block.js";
import { decodeMessage, wireSource } from "../protocol/decode.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { NO_SCHEMA, ProviderSchema, type Schema } from "../protocol/schema.js";
import { type CallContext, valuesIn } from "../protocol/slots.js";
import { within } from "../system/timers.js";
import { plainJson, untyped } from "../values/json-value.js";
import type { Type } from "../values/type.js";
import { bool, NULL, number, object, string, UNKNOWN, type Value } from "../values/value.js";
import type { Problem, Step } from "./examination.js";

const SHUTDOWN = "/plugin.GRPCController/Shutdown";

/** Enough to meet most of a provider's types, and few enough to be quick on a large one. */
const MAX_PROBED_TYPES = 20;

/** What is wrong with an answer as a message. Unless `refusesErrors`, the provider may object to the request. */
function answerProblem(
  context: CallContext,
  { messages, status, statusMessage }: WireAnswer,
  refusesErrors = false,
): Problem | undefined {
  const { name, path } = context.method;
  const call = `${name}${context.typeName && ` for ${context.typeName}`}`;
  if (status === "UNIMPLEMENTED")
    return {
      problem: `it does not serve ${path}`,
      advice:
        "The handshake's protocol version must be that of the gRPC service, and the method's name that protocol's.",
    };
  if (status !== "OK" || !messages[0])
    return {
      problem: `${call} fails with ${status}: ${statusMessage}`,
      advice: "Report errors as diagnostics in the answer, not as a gRPC status or a crash.",
    };
  const response = decodeMessage(context, "response", messages[0]);
  const broken = [response, ...valuesIn(context, "response", response).map(({ value }) => value)].find(
    ({ kind }) => kind === "undecodable",
  );
  if (broken?.kind === "undecodable") {
    return {
      problem: `the answer to ${call} cannot be decoded${broken.path && ` at ${broken.path}`}: ${broken.reason}`,
      advice: "Encode values as MessagePack of the schema's type. An object has every attribute, null ones too.",
    };
  }
  const error = refusesErrors ? diagnosticsIn(response).find(({ isError }) => isError) : undefined;
  return (
    error && {
      problem: `${call} reports: ${error.summary}. ${error.detail}`.trim(),
      advice: "Core cannot go on after this error.",
    }
  );
}

function sample(type: Type): Value {
  if (type.kind === "string" || type.kind === "number" || type.kind === "bool")
    return { string: string("1"), number: number(1), bool: bool(true) }[type.kind];
  return NULL;
}

/** An object with something in each required attribute. */
function sampleObject(block: Block): Value {
  const required = [...block.members.values()].filter(({ required: isRequired, name }) => isRequired || name === "id");
  return completeBlock(block, object(Object.fromEntries(required.map(({ name, type }) => [name, sample(type)]))));
}

/** Has the provider read values and write some, by the calls that need no configuration: validations and same-version upgrades. */
export const valueEncoding: Step = async (exam) => {
  const { schemas } = exam;
  const types = schemas.names("resource").slice(0, MAX_PROBED_TYPES);
  const probes: [method: string, typeName: string, request: Value][] = [["ValidateProviderConfig", "", object({})]];
  for (const typeName of types) {
    const { block, version } = schemas.schema("resource", typeName) as Schema;
    const unknowns = [...block.members.values()].filter(({ required }) => required).map(({ name }) => [name, UNKNOWN]);
    const named = { type_name: string(typeName) };
    probes.push(
      ["ValidateResourceConfig", typeName, object({ ...named, config: object(Object.fromEntries(unknowns)) })],
      [
        "UpgradeResourceState",
        typeName,
        object({
          ...named,
          version: number(version),
          raw_state: object({ json: untyped(plainJson(sampleObject(block))) }),
        }),
      ],
    );
  }
  for (const [name, typeName, request] of probes) {
    const context: CallContext = { method: exam.method(name), schemas, typeName };
    const problem = answerProblem(
      context,
      await exam.send(context.method.path, encodeMessage(context, "request", completeRequest(context, request))),
    );
    // Core configures a provider before it upgrades state, so one may fairly fail here without.
    if (problem)
      return name === "UpgradeResourceState" && !problem.problem.includes("decoded")
        ? { ...problem, isMinor: true }
        : problem;
  }
  return `it reads and writes the values of ${types.length} resource types`;
};

export const schema: Step = async (exam) => {
  void exam.send("/plugin.GRPCStdio/StreamStdio", undefined, Number.POSITIVE_INFINITY);
  const method = exam.method("GetProviderSchema");
  const answer = await exam.send(method.path, undefined, exam.timeoutMs * 6);
  const failure = answerProblem({ method, schemas: NO_SCHEMA, typeName: "" }, answer, true);
  if (failure) return failure;
  exam.schemas = new ProviderSchema([wireSource(method.path, answer.messages[0] as Uint8Array)]);
  const faults = checkSchemas(exam.schemas);
  if (faults.length === 0)
    return `${exam.schemas.names("resource").length} resources and ${exam.schemas.names("data").length} data sources`;
  return {
    problem: faults.slice(0, 5).map(describeFault).join("; "),
    advice:
      'Each attribute is required, optional or computed, and has its type as JSON bytes, such as "string" with the quotes.',
  };
};

export const interrupt: Step = async ({ plugin }) => {
  plugin.signal("SIGINT");
  if (!(await within(300, plugin.exited))) return "it is ignored";
  return {
    problem: "it exits on SIGINT",
    advice:
      "Ignore SIGINT. Ctrl-C reaches the whole process group, and core needs the provider in order to stop cleanly.",
    isMinor: true,
  };
};

export const stop: Step = async (exam) => {
  const { status } = await exam.send(exam.method("StopProvider").path);
  return status === "OK"
    ? "it answers"
    : {
        problem: `Stop ends with ${status}`,
        advice: "Cancel the calls in flight, and answer at once with an empty message.",
        isMinor: true,
      };
};

export const shutdown: Step = async (exam) => {
  const { status } = await exam.send(SHUTDOWN, undefined, EXIT_GRACE_MS * 2);
  exam.channel?.close();
  if (status === "DEADLINE_EXCEEDED")
    return {
      problem: "it never answers Shutdown, for which core waits for ever",
      advice: `Serve ${SHUTDOWN}: answer, or just exit.`,
    };
  if (await within(EXIT_GRACE_MS, exam.plugin.exited)) return "it exits";
  return {
    problem: "it does not exit after Shutdown, so core waits 2 s for each launch and then kills it",
    advice: `Serve ${SHUTDOWN}, and exit when it is called.`,
    isMinor: true,
  };
};

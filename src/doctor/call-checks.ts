/** The checks of a provider's answers: its schema, and the way in which it encodes values. */
import { checkSchemas, describeFault } from "../analysis/rules/schema-validity.js";
import { completeRequest } from "../plugin/requests.js";
import type { WireAnswer } from "../plugin/server.js";
import { decodeMessage, schemaSourceFromBytes } from "../protocol/decode.js";
import { diagnosticsIn } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { NO_SCHEMA, ProviderSchema } from "../protocol/schema.js";
import { type CallContext, valuesIn } from "../protocol/slots.js";
import { count } from "../render/units.js";
import type { Value } from "../values/value.js";
import type { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok } from "./result.js";
import { sampleCalls } from "./sample-calls.js";

/** Enough to cover most providers, and few enough to be quick on a large one. */
const MAX_SAMPLED_TYPES = 20;
const MAX_REPORTED_SCHEMA_FAULTS = 5;
/** A large provider takes much longer to send its schema than to do any other step. */
const SCHEMA_TIMEOUT_FACTOR = 6;

function describeCall({ method, typeName }: CallContext): string {
  return typeName === "" ? method.name : `${method.name} for ${typeName}`;
}

/** Reports a call that ended without a response. */
function callFailure(context: CallContext, { status, statusMessage }: WireAnswer): CheckResult {
  if (status === "UNIMPLEMENTED") {
    return failed(
      `it does not serve ${context.method.path}`,
      "Serve the gRPC service and the method names of the protocol version that the handshake gives.",
    );
  }
  return failed(
    `${describeCall(context)} fails with ${status}: ${statusMessage}`,
    "Report errors as diagnostics in the answer, not as a gRPC status or a crash.",
  );
}

/** Reports the response, or the first value in it, if it cannot be decoded. */
function decodingFailure(context: CallContext, response: Value): CheckResult | undefined {
  const values = valuesIn(context, "response", response).map(({ value }) => value);
  const undecodable = [response, ...values].find((value) => value.kind === "undecodable");
  if (!undecodable) return undefined;
  const where = undecodable.path === "" ? "" : ` at ${undecodable.path}`;
  return failed(
    `the answer to ${describeCall(context)} cannot be decoded${where}: ${undecodable.reason}`,
    "Encode values as MessagePack of the schema's type. An object has every attribute, null ones too.",
  );
}

/** Reports the first error among the response's diagnostics. */
function diagnosticFailure(context: CallContext, response: Value): CheckResult | undefined {
  const error = diagnosticsIn(response).find(({ isError }) => isError);
  if (!error) return undefined;
  const detail = `${describeCall(context)} reports: ${error.summary}. ${error.detail}`.trim();
  return failed(detail, "Core cannot go on after this error.");
}

export async function checkSchema(provider: ProviderUnderTest): Promise<CheckResult> {
  // A Go provider that prints blocks unless this stream is read. It stays open, so it is not awaited.
  void provider.send("StreamStdio", { timeoutMs: Number.POSITIVE_INFINITY });

  const context: CallContext = { method: provider.method("GetProviderSchema"), schemas: NO_SCHEMA, typeName: "" };
  const answer = await provider.send("GetProviderSchema", { timeoutMs: provider.timeoutMs * SCHEMA_TIMEOUT_FACTOR });
  const [message] = answer.messages;
  if (answer.status !== "OK" || !message) return callFailure(context, answer);
  const response = decodeMessage(context, "response", message);
  const failure = decodingFailure(context, response) ?? diagnosticFailure(context, response);
  if (failure) return failure;

  const schemas = new ProviderSchema([schemaSourceFromBytes(context.method.path, message)]);
  provider.schemas = schemas;
  const faults = checkSchemas(schemas);
  if (faults.length > 0) {
    return failed(
      faults.slice(0, MAX_REPORTED_SCHEMA_FAULTS).map(describeFault).join("; "),
      'Each attribute is required, optional or computed, and has its type as JSON bytes, such as "string" with the quotes.',
    );
  }
  const resources = count(schemas.names("resource").length, "resource");
  return ok(`${resources} and ${count(schemas.names("data").length, "data source")}`);
}

/** Has the provider decode and encode values. The values are made up, so diagnostics about them are no fault. */
export async function checkValueEncoding(provider: ProviderUnderTest): Promise<CheckResult> {
  const { schemas } = provider;
  const typeNames = schemas.names("resource").slice(0, MAX_SAMPLED_TYPES);
  for (const { kind, typeName, request } of sampleCalls(schemas, typeNames)) {
    const context: CallContext = { method: provider.method(kind), schemas, typeName };
    const bytes = encodeMessage(context, "request", completeRequest(context, request));
    const answer = await provider.send(kind, { request: bytes });
    const [message] = answer.messages;
    if (answer.status !== "OK" || !message) {
      const failure = callFailure(context, answer);
      // Core configures a provider before it upgrades state. `doctor` does not, so this call may fail for that reason.
      return kind === "UpgradeResourceState" ? { ...failure, status: "warning" } : failure;
    }
    const failure = decodingFailure(context, decodeMessage(context, "response", message));
    if (failure) return failure;
  }
  return ok(`it reads and writes the values of ${count(typeNames.length, "resource type")}`);
}

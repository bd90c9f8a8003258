/** Reduces a request to the fields that decide whether two requests ask the same thing. */
import type { DecodedCall } from "../model/records.js";
import type { FieldName } from "../protocol/message-view.js";
import type { AnyRequest, AnyResponse, RawStateMessage } from "../protocol/messages.generated.js";
import { requestOf } from "../protocol/messages.js";
import { type CallContext, subjectBlock } from "../protocol/slots.js";
import { fitRawState } from "../values/json-value.js";
import type { Path } from "../values/path.js";
import { entriesOf, isNull, textOf, type Value } from "../values/value.js";

const UNCOMPARED_FIELDS: ReadonlySet<string> = new Set<FieldName<AnyRequest> | "unknown_fields">([
  // These differ between versions of core.
  "client_capabilities",
  "capabilities",
  "terraform_version",
  "source_provider_address",
  "unknown_fields",
  // This follows from the prior state and the configuration.
  "proposed_new_state",
  // These only repeat an earlier answer of the provider.
  "current_identity",
  "prior_identity",
  "planned_identity",
  "source_identity",
  "source_identity_schema_version",
  "private",
  "prior_private",
  "planned_private",
  "source_private",
]);

/** Protobuf does not tell zero from absent, so a version of zero is left out. */
const VERSION_FIELDS: ReadonlySet<string> = new Set<FieldName<AnyRequest>>(["version", "source_schema_version"]);

/** The fields that hold the resource's own value, or a function's. The paths of ignore rules start inside these. */
const VALUE_FIELDS: ReadonlySet<string> = new Set<FieldName<AnyRequest> | FieldName<AnyResponse>>([
  "config",
  "prepared_config",
  "prior_state",
  "planned_state",
  "current_state",
  "new_state",
  "upgraded_state",
  "raw_state",
  "source_state",
  "target_state",
  "state",
  "result",
  "resource_object",
  "connection",
  "arguments",
]);

/** Turns a path in a message into a path in the resource: `.config.name` becomes `.name`. */
export function resourcePath(path: Path): Path {
  const [field] = path;
  return typeof field === "string" && VALUE_FIELDS.has(field) ? path.slice(1) : path;
}

function contentOf(rawState: RawStateMessage): Value {
  return isNull(rawState.json) ? rawState.fieldValue("flatmap") : rawState.json;
}

/** State of the current schema version gets that schema's types, so that its sets compare equal in any order. */
function typedRawState(context: CallContext, request: AnyRequest): Value {
  const state = contentOf(request.raw_state);
  const isCurrent = context.schemas.schema("resource", context.typeName)?.version === request.version;
  const block = isCurrent ? subjectBlock(context) : undefined;
  if (!block) return state;
  return fitRawState(state, block.type) ?? state;
}

/** The request as an object of the fields that are compared. Raw state is replaced by the value that it holds. */
export function comparable(call: Pick<DecodedCall, "context" | "request">): Value {
  const request = requestOf(call);
  // Only its private data says which ephemeral resource a renewal is for.
  const comparesAllFields = call.context.method.kind === "RenewEphemeralResource";
  const entries = new Map<string, Value>();
  for (const [name, value] of entriesOf(request.asValue)) {
    const isAbsent = isNull(value) || (VERSION_FIELDS.has(name) && textOf(value) === "0");
    if (isAbsent || (UNCOMPARED_FIELDS.has(name) && !comparesAllFields)) continue;
    if (name === "raw_state") entries.set(name, typedRawState(call.context, request));
    else if (name === "source_state") entries.set(name, contentOf(request.source_state));
    else entries.set(name, value);
  }
  return { kind: "object", entries };
}

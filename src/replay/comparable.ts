import type { DecodedCall } from "../model/records.js";
import { subjectBlock } from "../protocol/slots.js";
import { fitRawState } from "../values/json-value.js";
import type { Path } from "../values/path.js";
import { entriesOf, get, isNull, NULL, textOf, type Value } from "../values/value.js";

/** What differs between versions of core, follows from other fields, or only echoes an earlier answer. */
const UNCOMPARED = new Set([
  "client_capabilities",
  "capabilities",
  "terraform_version",
  "proposed_new_state",
  "current_identity",
  "prior_identity",
  "planned_identity",
  "source_identity",
  "source_identity_schema_version",
  "source_provider_address",
  "private",
  "prior_private",
  "planned_private",
  "source_private",
  "unknown_fields",
]);

/** Fields that hold a value of the subject's schema. Ignore rules and echoes go by paths inside those. */
const VALUE_FIELDS = new Set(
  "config prepared_config prior_state planned_state current_state new_state upgraded_state raw_state source_state target_state state result resource_object connection arguments".split(
    " ",
  ),
);

/** A path in a message as a path in the resource: `.config.name` is `.name`. */
export function resourcePath(path: Path): Path {
  return typeof path[0] === "string" && VALUE_FIELDS.has(path[0]) ? path.slice(1) : path;
}

/** The part of a request that says what is being asked. */
export function comparable({ context, request }: Pick<DecodedCall, "context" | "request">): Value {
  const [message = NULL] = request;
  // An ephemeral resource is known only by its private data.
  const isByPrivate = context.method.subject === "ephemeral" && context.method.name.startsWith("Renew");
  const entries = [...entriesOf(message)].filter(
    ([name, value]) =>
      (isByPrivate || !UNCOMPARED.has(name)) && !isNull(value) && !(name.endsWith("version") && textOf(value) === "0"),
  );
  const typed = entries.map(([name, value]): [string, Value] => {
    if (name !== "raw_state" && name !== "source_state") return [name, value];
    const raw = isNull(get(value, "json")) ? get(value, "flatmap") : get(value, "json");
    const schema = name === "raw_state" ? context.schemas.schema("resource", context.typeName) : undefined;
    // With its schema, the sets in it can be compared in any order.
    const block =
      schema && String(schema.version) === (textOf(message, "version") || "0") ? subjectBlock(context) : undefined;
    return [name, (block && fitRawState(raw, block.type)) ?? raw];
  });
  return { kind: "object", entries: new Map(typed) };
}

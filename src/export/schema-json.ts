/** Schemas in the shape of `terraform providers schema -json`. */
import { compareText } from "../collections.js";
import { isNamed, type ProviderSchema, SCHEMA_FIELDS, type SchemaKind } from "../protocol/schema.js";
import { JsonNumber, type Printable } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { flagOf, get, isNull, itemsOf, NULL, textOf, type Value } from "../values/value.js";

type Members = Readonly<Record<string, Printable | undefined>>;

/** Core leaves out whatever is empty, false or zero. */
const text = (message: Value, field: string): string | undefined => textOf(message, field) || undefined;
const flags = (message: Value, ...fields: string[]): Members =>
  Object.fromEntries(fields.map((field) => [field, flagOf(message, field) || undefined]));
const count = (message: Value, field: string): Printable | undefined =>
  /^0?$/.test(textOf(message, field)) ? undefined : new JsonNumber(textOf(message, field));
const version = (message: Value): Printable => new JsonNumber(textOf(message, "version") || "0");
const type = (message: Value): Printable | undefined =>
  isNull(get(message, "type")) ? undefined : plainJson(get(message, "type"));

function byName(messages: Value, field: string, convert: (message: Value) => Printable): Printable | undefined {
  const entries = itemsOf(messages).map((message) => [textOf(message, field), convert(message)] as const);
  return entries.length > 0 ? new Map(entries.sort(([a], [b]) => compareText(a, b))) : undefined;
}

function described(message: Value): Members {
  return {
    description: text(message, "description"),
    description_kind: textOf(message, "description_kind") === "MARKDOWN" ? "markdown" : "plain",
    ...flags(message, "deprecated"),
    deprecation_message: text(message, "deprecation_message"),
  };
}

function attribute(message: Value): Printable {
  const nested = get(message, "nested_type");
  return {
    type: type(message),
    nested_type: isNull(nested)
      ? undefined
      : {
          attributes: byName(get(nested, "attributes"), "name", attribute),
          nesting_mode: textOf(nested, "nesting").toLowerCase(),
        },
    ...described(message),
    ...flags(message, "required", "optional", "computed", "sensitive", "write_only"),
  };
}

function block(message: Value): Printable {
  return {
    attributes: byName(get(message, "attributes"), "name", attribute),
    block_types: byName(get(message, "block_types"), "type_name", (nested) => ({
      nesting_mode: textOf(nested, "nesting").toLowerCase(),
      block: block(get(nested, "block")),
      min_items: count(nested, "min_items"),
      max_items: count(nested, "max_items"),
    })),
    ...described(message),
  };
}

function parameter(message: Value): Printable {
  return {
    name: text(message, "name"),
    description: text(message, "description"),
    is_nullable: flagOf(message, "allow_null_value") || undefined,
    type: type(message),
  };
}

function signature(message: Value): Printable {
  const [parameters, variadic] = [itemsOf(get(message, "parameters")), get(message, "variadic_parameter")];
  return {
    description: text(message, "description"),
    summary: text(message, "summary"),
    deprecation_message: text(message, "deprecation_message"),
    return_type: type(get(message, "return")),
    parameters: parameters.length > 0 ? parameters.map(parameter) : undefined,
    variadic_parameter: isNull(variadic) ? undefined : parameter(variadic),
  };
}

function identity(message: Value): Printable {
  const each = (member: Value): Printable => ({
    type: type(member),
    description: text(member, "description"),
    ...flags(member, "required_for_import", "optional_for_import"),
  });
  return { version: version(message), attributes: byName(get(message, "identity_attributes"), "name", each) };
}

const schema = (message: Value): Printable => ({ version: version(message), block: block(get(message, "block")) });

const SECTIONS: readonly (readonly [SchemaKind, (message: Value) => Printable, field?: string])[] = [
  ["provider", schema],
  ["resource", schema],
  ["data", schema],
  ["ephemeral", schema],
  ["list", schema],
  ["function", signature],
  ["identity", identity, "resource_identity_schemas"],
  ["action", (message) => ({ block: block(get(message, "schema", "block")) })],
  ["stateStore", schema],
];

/** With `only`, just the schemas of that name. */
export function schemaJson(address: string, schemas: ProviderSchema, only?: string): Printable {
  const sections = SECTIONS.map(([kind, convert, field = SCHEMA_FIELDS[kind]]) => {
    const one = (name?: string): Printable => convert(schemas.message(kind, name) ?? NULL);
    if (!isNamed(kind)) return [field, only === undefined || only === "provider" ? one() : undefined];
    const names = schemas.names(kind).filter((name) => only === undefined || name === only);
    return [field, names.length > 0 ? new Map(names.map((name) => [name, one(name)])) : undefined];
  });
  return { format_version: "1.0", provider_schemas: new Map([[address, Object.fromEntries(sections)]]) };
}

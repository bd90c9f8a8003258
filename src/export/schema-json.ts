/**
 * Writes schemas in the shape of `terraform providers schema -json`, which core builds in `jsonprovider.Marshal`.
 * As there, a member that is empty, false or zero is left out.
 */
import { compareText } from "../collections.js";
import {
  ActionSchemaMessage,
  FunctionMessage,
  type FunctionParameterMessage,
  type ResourceIdentitySchemaIdentityAttributeMessage,
  ResourceIdentitySchemaMessage,
  type SchemaAttributeMessage,
  type SchemaBlockMessage,
  SchemaMessage,
  type SchemaNestedBlockMessage,
  type SchemaObjectMessage,
} from "../protocol/messages.generated.js";
import type { ProviderSchema, SchemaKind } from "../protocol/schema.js";
import { JsonNumber, type Printable } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { isNull, type Value } from "../values/value.js";

type Members = Readonly<Record<string, Printable | undefined>>;

function integerJson(integer: bigint): Printable {
  return new JsonNumber(String(integer));
}

function typeJson(type: Value): Printable | undefined {
  return isNull(type) ? undefined : plainJson(type);
}

/** An object of the entries in order of name, or undefined if there are none. */
function sortedObject(entries: readonly (readonly [name: string, json: Printable])[]): Printable | undefined {
  if (entries.length === 0) return undefined;
  return new Map(entries.toSorted(([a], [b]) => compareText(a, b)));
}

function documentationJson(message: SchemaAttributeMessage | SchemaBlockMessage): Members {
  return {
    description: message.description || undefined,
    description_kind: message.description_kind === "MARKDOWN" ? "markdown" : "plain",
    deprecated: message.deprecated || undefined,
    deprecation_message: message.deprecation_message || undefined,
  };
}

function nestedTypeJson(nested: SchemaObjectMessage): Printable {
  return { attributes: attributesJson(nested.attributes), nesting_mode: nested.nesting.toLowerCase() };
}

function attributeJson(attribute: SchemaAttributeMessage): Printable {
  return {
    type: typeJson(attribute.type),
    nested_type: attribute.nested_type.isPresent ? nestedTypeJson(attribute.nested_type) : undefined,
    ...documentationJson(attribute),
    required: attribute.required || undefined,
    optional: attribute.optional || undefined,
    computed: attribute.computed || undefined,
    sensitive: attribute.sensitive || undefined,
    write_only: attribute.write_only || undefined,
  };
}

function attributesJson(attributes: readonly SchemaAttributeMessage[]): Printable | undefined {
  return sortedObject(attributes.map((attribute) => [attribute.name, attributeJson(attribute)]));
}

function nestedBlockJson(nested: SchemaNestedBlockMessage): Printable {
  return {
    nesting_mode: nested.nesting.toLowerCase(),
    block: blockJson(nested.block),
    min_items: nested.min_items === 0n ? undefined : integerJson(nested.min_items),
    max_items: nested.max_items === 0n ? undefined : integerJson(nested.max_items),
  };
}

function blockJson(block: SchemaBlockMessage): Printable {
  return {
    attributes: attributesJson(block.attributes),
    block_types: sortedObject(block.block_types.map((nested) => [nested.type_name, nestedBlockJson(nested)])),
    ...documentationJson(block),
  };
}

function versionedBlockJson(message: Value | undefined): Printable {
  const schema = new SchemaMessage(message);
  return { version: integerJson(schema.version), block: blockJson(schema.block) };
}

function actionJson(message: Value | undefined): Printable {
  return { block: blockJson(new ActionSchemaMessage(message).schema.block) };
}

function parameterJson(parameter: FunctionParameterMessage): Printable {
  return {
    name: parameter.name || undefined,
    description: parameter.description || undefined,
    is_nullable: parameter.allow_null_value || undefined,
    type: typeJson(parameter.type),
  };
}

function functionJson(message: Value | undefined): Printable {
  const signature = new FunctionMessage(message);
  const { parameters, variadic_parameter: variadic } = signature;
  return {
    description: signature.description || undefined,
    summary: signature.summary || undefined,
    deprecation_message: signature.deprecation_message || undefined,
    return_type: typeJson(signature.return.type),
    parameters: parameters.length > 0 ? parameters.map(parameterJson) : undefined,
    variadic_parameter: variadic.isPresent ? parameterJson(variadic) : undefined,
  };
}

function identityAttributeJson(attribute: ResourceIdentitySchemaIdentityAttributeMessage): Printable {
  return {
    type: typeJson(attribute.type),
    description: attribute.description || undefined,
    required_for_import: attribute.required_for_import || undefined,
    optional_for_import: attribute.optional_for_import || undefined,
  };
}

function identityJson(message: Value | undefined): Printable {
  const { version, identity_attributes: attributes } = new ResourceIdentitySchemaMessage(message);
  return {
    version: integerJson(version),
    attributes: sortedObject(attributes.map((attribute) => [attribute.name, identityAttributeJson(attribute)])),
  };
}

/** The schemas of the provider at `address`. With `only`, just those of that name, or of the `provider` block. */
export function schemaJson(address: string, schemas: ProviderSchema, only?: string): Printable {
  const isWanted = (name: string): boolean => only === undefined || name === only;
  const section = (kind: SchemaKind, toJson: (message: Value | undefined) => Printable): Printable | undefined => {
    const names = schemas.names(kind).filter(isWanted);
    return sortedObject(names.map((name) => [name, toJson(schemas.message(kind, name))]));
  };
  const sections: Members = {
    provider: isWanted("provider") ? versionedBlockJson(schemas.message("provider")) : undefined,
    resource_schemas: section("resource", versionedBlockJson),
    data_source_schemas: section("data", versionedBlockJson),
    ephemeral_resource_schemas: section("ephemeral", versionedBlockJson),
    list_resource_schemas: section("list", versionedBlockJson),
    functions: section("function", functionJson),
    resource_identity_schemas: section("identity", identityJson),
    action_schemas: section("action", actionJson),
    state_store_schemas: section("stateStore", versionedBlockJson),
  };
  return { format_version: "1.0", provider_schemas: new Map([[address, sections]]) };
}

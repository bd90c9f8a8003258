/** A provider's schemas and function signatures, looked up by kind and name. */
import { ensure, unique } from "../collections.js";
import type { Type } from "../values/type.js";
import { entriesOf, get, type Value } from "../values/value.js";
import { type Block, blockFrom, typeIn } from "./block.js";
import type { FieldName } from "./message-view.js";
import {
  ActionSchemaMessage,
  type AnyResponse,
  FunctionMessage,
  ResourceIdentitySchemaMessage,
  SchemaBlockMessage,
  SchemaMessage,
} from "./messages.generated.js";
import type { Subject } from "./methods.js";

/** One response that holds schemas. It is read a piece at a time, because a large provider has thousands. */
export interface SchemaSource {
  /** The keys of a map field. */
  names(field: FieldName<AnyResponse>): string[];
  /** A field, or the entry `name` of a map field. */
  read(field: FieldName<AnyResponse>, name?: string): Value | undefined;
}

export type SchemaKind = Subject | "providerMeta" | "identity";

/** The field of a schema response that holds each kind. */
export const SCHEMA_FIELDS: Readonly<Record<SchemaKind, FieldName<AnyResponse>>> = {
  provider: "provider",
  providerMeta: "provider_meta",
  provisioner: "provisioner",
  resource: "resource_schemas",
  data: "data_source_schemas",
  ephemeral: "ephemeral_resource_schemas",
  list: "list_resource_schemas",
  action: "action_schemas",
  stateStore: "state_store_schemas",
  identity: "identity_schemas",
  function: "functions",
};

/** Whether a provider has many schemas of this kind, each with a name. */
export function isNamed(kind: SchemaKind): boolean {
  return kind !== "provider" && kind !== "providerMeta" && kind !== "provisioner";
}

export interface Schema {
  readonly version: bigint;
  readonly block: Block;
}

/** The types that a provider's function takes and returns. */
export interface Signature {
  readonly parameters: readonly Type[];
  /** The type of any further arguments, if the function takes them. */
  readonly variadic: Type | undefined;
  readonly result: Type;
}

/** Reads schemas from a response that is already decoded, as in a fixture. */
export function schemaSourceFromValue(response: Value): SchemaSource {
  return {
    names: (field) => [...entriesOf(get(response, field)).keys()],
    read: (field, name) => {
      if (name === undefined) return entriesOf(response).get(field);
      return entriesOf(get(response, field)).get(name);
    },
  };
}

function schemaFrom(kind: SchemaKind, message: Value): Schema {
  if (kind === "identity") {
    // An identity schema has attributes, but no block around them.
    const identity = new ResourceIdentitySchemaMessage(message);
    const block = new SchemaBlockMessage().withFields({ attributes: identity.fieldValue("identity_attributes") });
    return { version: identity.version, block: blockFrom(block) };
  }
  const schema = kind === "action" ? new ActionSchemaMessage(message).schema : new SchemaMessage(message);
  return { version: schema.version, block: blockFrom(schema.block.asValue) };
}

/** Everything that one build of a provider says about itself, in either protocol. */
export class ProviderSchema {
  private readonly schemas = new Map<string, Schema | undefined>();

  /** If several sources have the same schema, the first one counts. */
  constructor(private readonly sources: readonly SchemaSource[]) {}

  /** Whether no schema response is known at all. */
  get isEmpty(): boolean {
    return this.sources.length === 0;
  }

  /** The names of one kind of schema, sorted. */
  names(kind: SchemaKind): string[] {
    return unique(this.sources.flatMap((source) => source.names(SCHEMA_FIELDS[kind]))).sort();
  }

  /** The schema as the provider sent it. */
  message(kind: SchemaKind, name = ""): Value | undefined {
    return this.read(SCHEMA_FIELDS[kind], isNamed(kind) ? name : undefined);
  }

  /** Throws a TfwireError if the provider sent a malformed schema. */
  schema(kind: Exclude<SchemaKind, "function">, name = ""): Schema | undefined {
    const key = isNamed(kind) ? `${kind} ${name}` : kind;
    return ensure(this.schemas, key, () => {
      const message = this.message(kind, name);
      return message && schemaFrom(kind, message);
    });
  }

  /** Throws a TfwireError if the provider sent a malformed signature. */
  signature(name: string): Signature | undefined {
    const definition = new FunctionMessage(this.message("function", name));
    if (!definition.isPresent) return undefined;
    const variadic = definition.variadic_parameter;
    return {
      parameters: definition.parameters.map((parameter) => typeIn(parameter.asValue)),
      variadic: variadic.isPresent ? typeIn(variadic.asValue) : undefined,
      result: typeIn(definition.return.asValue),
    };
  }

  /** The provider's `ServerCapabilities` message. */
  get capabilities(): Value | undefined {
    return this.read("server_capabilities");
  }

  private read(field: FieldName<AnyResponse>, name?: string): Value | undefined {
    for (const source of this.sources) {
      const message = source.read(field, name);
      if (message) return message;
    }
    return undefined;
  }
}

/** For calls whose provider's schema is not known. */
export const NO_SCHEMA: ProviderSchema = new ProviderSchema([]);

import { ensure, unique } from "../collections.js";
import type { Type } from "../values/type.js";
import { entriesOf, get, isNull, itemsOf, object, textOf, type Value } from "../values/value.js";
import { type Block, blockFrom, typeIn } from "./block.js";
import type { Subject } from "./methods.js";

/** One answer that holds schemas, read a piece at a time: a large provider has thousands. */
export interface SchemaSource {
  /** The keys of a map field. */
  names(field: string): string[];
  /** A field, or the entry `name` of a map field. */
  read(field: string, name?: string): Value | undefined;
}

export type SchemaKind = Subject | "providerMeta" | "identity";

/** The field of a schema answer that holds each kind. */
export const SCHEMA_FIELDS: Readonly<Record<SchemaKind, string>> = {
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

/** Whether a provider has many schemas of this kind, told apart by name. */
export function isNamed(kind: SchemaKind): boolean {
  return kind !== "provider" && kind !== "providerMeta" && kind !== "provisioner";
}

export interface Schema {
  readonly version: bigint;
  readonly block: Block;
}

export interface Signature {
  readonly parameters: readonly Type[];
  readonly variadic: Type | undefined;
  readonly result: Type;
}

/** A source over an answer that is already decoded. */
export function decodedSource(message: Value): SchemaSource {
  return {
    names: (field) => [...entriesOf(get(message, field)).keys()],
    read: (field, name) =>
      name === undefined ? entriesOf(message).get(field) : entriesOf(get(message, field)).get(name),
  };
}

/** All that one provider build says about itself, in either protocol. */
export class ProviderSchema {
  private readonly schemas = new Map<string, Schema | undefined>();

  constructor(private readonly sources: readonly SchemaSource[]) {}

  get isEmpty(): boolean {
    return this.sources.length === 0;
  }

  names(kind: SchemaKind): string[] {
    return unique(this.sources.flatMap((source) => source.names(SCHEMA_FIELDS[kind]))).sort();
  }

  /** The schema as the provider sent it. */
  message(kind: SchemaKind, name = ""): Value | undefined {
    for (const source of this.sources) {
      const message = source.read(SCHEMA_FIELDS[kind], isNamed(kind) ? name : undefined);
      if (message) return message;
    }
    return undefined;
  }

  /** Throws if the provider sent a malformed one. */
  schema(kind: Exclude<SchemaKind, "function">, name = ""): Schema | undefined {
    return ensure(this.schemas, `${kind} ${isNamed(kind) ? name : ""}`, () => {
      const outer = this.message(kind, name);
      if (!outer) return undefined;
      const message = kind === "action" ? get(outer, "schema") : outer;
      const block =
        kind === "identity" ? object({ attributes: get(message, "identity_attributes") }) : get(message, "block");
      return { version: BigInt(textOf(message, "version") || 0), block: blockFrom(block) };
    });
  }

  signature(name: string): Signature | undefined {
    const message = this.message("function", name);
    const variadic = get(message, "variadic_parameter");
    return (
      message && {
        parameters: itemsOf(get(message, "parameters")).map(typeIn),
        variadic: isNull(variadic) ? undefined : typeIn(variadic),
        result: typeIn(get(message, "return")),
      }
    );
  }

  get capabilities(): Value | undefined {
    return this.sources.map((source) => source.read("server_capabilities")).find(Boolean);
  }
}

export const NO_SCHEMA: ProviderSchema = new ProviderSchema([]);

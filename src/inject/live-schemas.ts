import { ensure } from "../collections.js";
import { schemaSourceFromBytes } from "../protocol/decode.js";
import { carriesSchemas, isMainSchema, type Method } from "../protocol/methods.js";
import { NO_SCHEMA, ProviderSchema, type SchemaSource } from "../protocol/schema.js";

/** The schemas that each provider has given in one session. Core may ask only one of a provider's launches for them. */
export class LiveSchemas {
  private readonly answers = new Map<string, Map<Method, SchemaSource>>();
  private readonly schemas = new Map<string, ProviderSchema>();

  /** Takes any response. Those that have no schemas, and repeats, are ignored. */
  add(provider: string, method: Method, response: Uint8Array): void {
    const answers = ensure(this.answers, provider, () => new Map<Method, SchemaSource>());
    if (!carriesSchemas(method) || answers.has(method)) return;
    answers.set(method, schemaSourceFromBytes(method.path, response));
    const mainFirst = [...answers].sort(([a], [b]) => Number(isMainSchema(b)) - Number(isMainSchema(a)));
    this.schemas.set(provider, new ProviderSchema(mainFirst.map(([, source]) => source)));
  }

  of(provider: string): ProviderSchema {
    return this.schemas.get(provider) ?? NO_SCHEMA;
  }
}

/** Calls that make a provider decode and encode values, but need no configuration and change nothing. */
import { type Block, completeBlock } from "../protocol/block.js";
import type { MethodName } from "../protocol/descriptors.generated.js";
import {
  RawStateMessage,
  UpgradeResourceStateRequest,
  ValidateResourceConfigRequest,
} from "../protocol/messages.generated.js";
import type { ProviderSchema, Schema } from "../protocol/schema.js";
import { plainJson, valueFromJson } from "../values/json-value.js";
import type { Type } from "../values/type.js";
import { bool, NULL, number, object, string, UNKNOWN, type Value } from "../values/value.js";

export interface SampleCall {
  readonly kind: MethodName;
  readonly typeName: string;
  /** Still to be completed by `completeRequest`. */
  readonly request: Value;
}

/** A validation of the provider's configuration, and then a validation and an upgrade for each resource type. */
export function sampleCalls(schemas: ProviderSchema, typeNames: readonly string[]): SampleCall[] {
  const calls: SampleCall[] = [{ kind: "ValidateProviderConfig", typeName: "", request: object({}) }];
  for (const typeName of typeNames) {
    const schema = schemas.schema("resource", typeName);
    if (schema) calls.push(validateCall(typeName, schema), upgradeCall(typeName, schema));
  }
  return calls;
}

/** Validates a configuration in which every required attribute is unknown. */
function validateCall(typeName: string, { block }: Schema): SampleCall {
  const required = [...block.members.values()].filter((member) => member.required);
  const config = object(Object.fromEntries(required.map(({ name }) => [name, UNKNOWN])));
  const request = new ValidateResourceConfigRequest().withFields({ type_name: string(typeName), config });
  return { kind: "ValidateResourceConfig", typeName, request };
}

/** Upgrades a state that is already at the current version, so the provider only has to encode it. */
function upgradeCall(typeName: string, { block, version }: Schema): SampleCall {
  const json = valueFromJson(plainJson(sampleState(block)));
  const request = new UpgradeResourceStateRequest().withFields({
    type_name: string(typeName),
    version: number(version),
    raw_state: new RawStateMessage().withFields({ json }),
  });
  return { kind: "UpgradeResourceState", typeName, request };
}

/** A state with a value in `id` and in each required string, number and bool. */
function sampleState(block: Block): Value {
  const members = [...block.members.values()].filter(({ required, name }) => required || name === "id");
  const state = object(Object.fromEntries(members.map(({ name, type }) => [name, sampleValue(type)])));
  return completeBlock(block, state);
}

function sampleValue({ kind }: Type): Value {
  if (kind === "string") return string("1");
  if (kind === "number") return number(1);
  if (kind === "bool") return bool(true);
  return NULL;
}

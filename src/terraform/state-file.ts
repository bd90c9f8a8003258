/** State files of format version 4, which core reads in `readStateV4`. */
import { TfwireError } from "../errors.js";
import { formatInstanceKey } from "../model/address.js";
import type { Instance } from "../model/records.js";
import { type Json, JsonNumber, jsonAt, jsonItems, jsonText } from "../values/json.js";
import { valueFromJson } from "../values/json-value.js";
import type { Path, Step } from "../values/path.js";

/** The address in a reference such as `module.a.provider["HOST/NS/TYPE"].alias`. */
export function providerIn(reference: string): string {
  return /provider\["([^"]+)"\]/.exec(reference)?.[1] ?? reference;
}

/**
 * The path of a value that core marked as sensitive. Core gives a set's element as its whole value. Unless that is a
 * string or a number, a path cannot hold it, and so ends at the set.
 */
export function sensitivePath(steps: readonly (Json | undefined)[]): Path {
  const path: Step[] = [];
  for (const step of steps) {
    if (typeof step === "string") path.push(step);
    else if (step instanceof JsonNumber) path.push(Number(step.text));
    else break;
  }
  return path;
}

/** A resource's address without an instance key, such as `module.a.data.t.n`. */
export function resourceAddress(resource: Json): string {
  const mode = jsonText(resource, "mode") === "data" ? "data" : undefined;
  const parts = [jsonText(resource, "module"), mode, jsonText(resource, "type"), jsonText(resource, "name")];
  return parts.filter(Boolean).join(".");
}

/** The `[0]` or `["key"]` of an instance from `count` or `for_each`, and otherwise the empty string. */
export function instanceKey(instance: Json): string {
  const key = jsonAt(instance, "index_key");
  if (typeof key === "string") return formatInstanceKey(key);
  return key instanceof JsonNumber ? `[${key.text}]` : "";
}

/** An attribute's name is in a step's `value`. An index or a key is one level further down, beside its type. */
function stepValue(step: Json): Json | undefined {
  return jsonAt(step, "value", "value") ?? jsonAt(step, "value");
}

function instancesOf(resource: Json): Instance[] {
  const address = resourceAddress(resource);
  const typeName = jsonText(resource, "type") ?? "";
  const provider = providerIn(jsonText(resource, "provider") ?? "");
  return jsonItems(resource, "instances").map((instance) => {
    const attributes = jsonAt(instance, "attributes") ?? jsonAt(instance, "attributes_flat") ?? null;
    const markedPaths = jsonItems(instance, "sensitive_attributes");
    return {
      address: address + instanceKey(instance),
      typeName,
      provider,
      planned: false,
      attributes: valueFromJson(attributes),
      sensitive: markedPaths.map((steps) => sensitivePath(jsonItems(steps).map(stepValue))),
    };
  });
}

/** The instances in a state file, as core writes it and `state pull` prints it. */
export function stateInstances(state: Json): Instance[] {
  if (jsonAt(state, "encrypted_data") !== undefined) {
    throw new TfwireError("it is encrypted", "Give the output of `tofu state pull` or `tofu show -json`.");
  }
  const version = jsonAt(state, "version");
  if (!(version instanceof JsonNumber) || version.text !== "4") {
    throw new TfwireError(
      "it is neither a state file of version 4 nor the output of `show -json`",
      "`terraform state pull > FILE` writes one.",
    );
  }
  return jsonItems(state, "resources").flatMap(instancesOf);
}

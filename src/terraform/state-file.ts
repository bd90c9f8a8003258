import { TfwireError } from "../errors.js";
import { formatInstanceKey } from "../model/address.js";
import type { Instance } from "../model/records.js";
import { type Json, JsonNumber, jsonAt, jsonItems, jsonText } from "../values/json.js";
import { untyped } from "../values/json-value.js";
import type { Path, Step } from "../values/path.js";

/** The address in a reference such as `module.a.provider["HOST/NS/TYPE"].alias`. */
export function providerIn(reference: string): string {
  return /provider\["([^"]+)"\]/.exec(reference)?.[1] ?? reference;
}

/** A set element's key is its value, which is no step: the path then stops at the set. */
export function markedPath(steps: readonly (Json | undefined)[]): Path {
  const path: Step[] = [];
  for (const step of steps) {
    if (typeof step === "string") path.push(step);
    else if (step instanceof JsonNumber) path.push(Number(step.text));
    else break;
  }
  return path;
}

function instancesOf(resource: Json): Instance[] {
  const typeName = jsonText(resource, "type") ?? "";
  const names = [
    jsonText(resource, "module"),
    jsonText(resource, "mode") === "data" && "data",
    typeName,
    jsonText(resource, "name"),
  ];
  return jsonItems(resource, "instances").map((instance) => {
    const key = jsonAt(instance, "index_key");
    return {
      address:
        names.filter(Boolean).join(".") +
        (typeof key === "string" ? formatInstanceKey(key) : key instanceof JsonNumber ? `[${key.text}]` : ""),
      typeName,
      provider: providerIn(jsonText(resource, "provider") ?? ""),
      planned: false,
      attributes: untyped(jsonAt(instance, "attributes") ?? jsonAt(instance, "attributes_flat") ?? null),
      sensitive: jsonItems(instance, "sensitive_attributes").map((steps) =>
        markedPath(jsonItems(steps).map((step) => jsonAt(step, "value", "value") ?? jsonAt(step, "value"))),
      ),
    };
  });
}

/** The instances in a state file, as core writes it and `state pull` prints it. */
export function stateInstances(state: Json): Instance[] {
  if (jsonAt(state, "encrypted_data") !== undefined)
    throw new TfwireError("it is encrypted", "Give the output of `tofu state pull` or `tofu show -json`.");
  const version = jsonAt(state, "version");
  if (!(version instanceof JsonNumber) || version.text !== "4") {
    throw new TfwireError(
      "it is neither a state file of version 4 nor the output of `show -json`",
      "`terraform state pull > FILE` writes one.",
    );
  }
  return jsonItems(state, "resources").flatMap(instancesOf);
}

/** State and plans as `terraform show -json` prints them. */
import type { Instance } from "../model/records.js";
import { type Json, jsonAt, jsonItems, jsonText } from "../values/json.js";
import { valueFromJson } from "../values/json-value.js";
import type { Path } from "../values/path.js";
import { leavesWhere, type Value } from "../values/value.js";

/** `marks` has the shape of the value, with `true` wherever the value is sensitive. */
function sensitivePaths(marks: Json | undefined): Path[] {
  const marked = leavesWhere(valueFromJson(marks ?? null), (leaf) => leaf.kind === "bool" && leaf.value);
  return marked.map(({ path }) => path);
}

function namesOf(resource: Json): Pick<Instance, "address" | "typeName" | "provider"> {
  return {
    address: jsonText(resource, "address") ?? "",
    typeName: jsonText(resource, "type") ?? "",
    provider: jsonText(resource, "provider_name") ?? "",
  };
}

function stateInstance(resource: Json): Instance {
  return {
    ...namesOf(resource),
    planned: false,
    attributes: valueFromJson(jsonAt(resource, "values") ?? null),
    sensitive: sensitivePaths(jsonAt(resource, "sensitive_values")),
  };
}

function plannedInstance(resource: Json): Instance {
  return {
    ...namesOf(resource),
    planned: true,
    attributes: valueFromJson(jsonAt(resource, "change", "after") ?? null),
    sensitive: sensitivePaths(jsonAt(resource, "change", "after_sensitive")),
  };
}

function instancesInModule(module: Json | undefined): Instance[] {
  const own = jsonItems(module, "resources").map(stateInstance);
  return own.concat(jsonItems(module, "child_modules").flatMap(instancesInModule));
}

/** Tells the output of `show -json` from a state file. */
export function isShowJson(json: Json): boolean {
  return jsonAt(json, "format_version") !== undefined;
}

/** The instances of a state. For a plan, those of the state that it started from, and then the planned ones. */
export function shownInstances(json: Json): Instance[] {
  const state = jsonAt(json, "prior_state") ?? json;
  const existing = instancesInModule(jsonAt(state, "values", "root_module"));
  return existing.concat(jsonItems(json, "resource_changes").map(plannedInstance));
}

/** The values of a plan's sensitive variables, by name. */
export function shownSensitiveVariables(json: Json): Map<string, Value> {
  const declarations = jsonAt(json, "configuration", "root_module", "variables");
  const sensitive = [...(declarations instanceof Map ? declarations : [])].filter(
    ([, each]) => jsonAt(each, "sensitive") === true,
  );
  return new Map(sensitive.map(([name]) => [name, valueFromJson(jsonAt(json, "variables", name, "value") ?? null)]));
}

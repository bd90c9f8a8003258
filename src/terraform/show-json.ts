/** State and plans as `terraform show -json` prints them. */
import type { Instance } from "../model/records.js";
import { type Json, jsonAt, jsonItems, jsonText } from "../values/json.js";
import { untyped } from "../values/json-value.js";
import { leavesWhere } from "../values/value.js";

function instanceOf(resource: Json, attributes: Json | undefined, marks: Json | undefined, planned: boolean): Instance {
  return {
    address: jsonText(resource, "address") ?? "",
    typeName: jsonText(resource, "type") ?? "",
    provider: jsonText(resource, "provider_name") ?? "",
    planned,
    attributes: untyped(attributes ?? null),
    sensitive: leavesWhere(untyped(marks ?? null), (leaf) => leaf.kind === "bool" && leaf.value).map(
      ({ path }) => path,
    ),
  };
}

function inModule(module: Json | undefined): Instance[] {
  const own = jsonItems(module, "resources").map((resource) =>
    instanceOf(resource, jsonAt(resource, "values"), jsonAt(resource, "sensitive_values"), false),
  );
  return own.concat(jsonItems(module, "child_modules").flatMap(inModule));
}

export function isShowJson(json: Json): boolean {
  return jsonAt(json, "format_version") !== undefined;
}

export function shownInstances(json: Json): Instance[] {
  const changes = jsonItems(json, "resource_changes").map((resource) => {
    const change = jsonAt(resource, "change");
    return instanceOf(resource, jsonAt(change, "after"), jsonAt(change, "after_sensitive"), true);
  });
  return inModule(jsonAt(jsonAt(json, "prior_state") ?? json, "values", "root_module")).concat(changes);
}

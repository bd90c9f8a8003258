/** Reads the objects and outputs of a state file of format version 4, and writes such a file from them. */
import { randomUUID } from "node:crypto";
import { compareText, groupBy } from "../collections.js";
import { formatInstanceKey, parseAddress } from "../model/address.js";
import { isBuiltIn, type StateContents, type StoredObject, type StoredOutput } from "../model/start-state.js";
import { type Json, JsonNumber, jsonAt, jsonItems, jsonText, type Printable, printJson } from "../values/json.js";
import { plainJson, valueFromJson } from "../values/json-value.js";
import { formatPath, type Path, type Step, stepName } from "../values/path.js";
import { get, object } from "../values/value.js";
import { instanceKey, resourceAddress } from "./state-file.js";

/** Core refuses a state that a newer version has written, and this is the first version with format 4. */
const OLDEST_CORE_VERSION = "0.12.0";
const DEPOSED_KEY_DIGITS = 8;

/** `terraform_remote_state` holds the outputs of other states. Core reads it again in every plan. */
function isNeeded(resource: Json): boolean {
  return jsonText(resource, "mode") === "managed" || !isBuiltIn(jsonText(resource, "provider") ?? "");
}

/** The part of a state file that `stateContents` reads, as JSON text. */
export function neededPartOf(state: Json): string {
  return printJson({ outputs: jsonAt(state, "outputs"), resources: jsonItems(state, "resources").filter(isNeeded) });
}

function versionAt(instance: Json, name: string): number {
  const version = jsonAt(instance, name);
  return version instanceof JsonNumber ? Number(version.text) : 0;
}

/** Unlike `sensitivePath`, this tells a key from an attribute, because core compares the marks that it reads back. */
function markedPath(steps: Json): Path {
  const path: Step[] = [];
  for (const step of jsonItems(steps)) {
    const name = jsonText(step, "value");
    const key = jsonAt(step, "value", "value");
    if (name !== undefined) path.push(name);
    else if (typeof key === "string") path.push({ key });
    else if (key instanceof JsonNumber) path.push(Number(key.text));
    else break;
  }
  return path;
}

function readObject(resource: Json, instance: Json): StoredObject {
  const identity = jsonAt(instance, "identity");
  const sensitive = jsonItems(instance, "sensitive_attributes").map(markedPath);
  return {
    address: resourceAddress(resource) + instanceKey(instance),
    provider: jsonText(resource, "provider") ?? jsonText(instance, "provider") ?? "",
    isDeposed: jsonText(instance, "deposed") !== undefined,
    isTainted: jsonText(instance, "status") === "tainted",
    createsBeforeDestroy: jsonAt(instance, "create_before_destroy") === true,
    schemaVersion: versionAt(instance, "schema_version"),
    attributes: valueFromJson(jsonAt(instance, "attributes") ?? null),
    identity: identity ? valueFromJson(identity) : undefined,
    identityVersion: versionAt(instance, "identity_schema_version"),
    sensitive: sensitive.sort((a, b) => compareText(formatPath(a), formatPath(b))),
    dependencies: jsonItems(instance, "dependencies").map(String).sort(),
  };
}

function readOutput([name, output]: [string, Json]): StoredOutput {
  const members = valueFromJson(output);
  return {
    name,
    content: object({ value: get(members, "value"), type: get(members, "type") }),
    isSensitive: jsonAt(output, "sensitive") === true,
  };
}

export function stateContents(state: Json): StateContents {
  const outputs = jsonAt(state, "outputs");
  const objects = jsonItems(state, "resources").flatMap((resource) =>
    jsonItems(resource, "instances").map((instance) => readObject(resource, instance)),
  );
  return { objects, outputs: outputs instanceof Map ? [...outputs].map(readOutput) : [] };
}

function stepJson(step: Step): Printable {
  if (typeof step === "string") return { type: "get_attr", value: step };
  const key = typeof step === "number" ? { value: step, type: "number" } : { value: stepName(step), type: "string" };
  return { type: "index", value: key };
}

function instanceJson(stored: StoredObject, position: number): Printable {
  return {
    index_key: parseAddress(stored.address)?.keys.at(-1),
    status: stored.isTainted ? "tainted" : undefined,
    deposed: stored.isDeposed ? position.toString(16).padStart(DEPOSED_KEY_DIGITS, "0") : undefined,
    schema_version: stored.schemaVersion,
    attributes: plainJson(stored.attributes),
    sensitive_attributes: stored.sensitive.map((path) => path.map(stepJson)),
    identity_schema_version: stored.identityVersion,
    identity: stored.identity && plainJson(stored.identity),
    dependencies: stored.dependencies,
    create_before_destroy: stored.createsBeforeDestroy || undefined,
  };
}

/** The members of a resource's entry that name it. */
function resourceNames({ address }: StoredObject): Record<string, string | undefined> {
  const { mode, typeName, block = "", keys = [] } = parseAddress(address) ?? {};
  const names = block.split(".");
  const moduleCalls = keys.slice(0, -1).map((key, depth) => {
    const index = typeof key === "string" ? formatInstanceKey(key) : `[${key}]`;
    return `module.${names[2 * depth + 1]}${key === undefined ? "" : index}`;
  });
  return { module: moduleCalls.join(".") || undefined, mode, type: typeName, name: names.at(-1) };
}

/** The text of a new state file. No value in `contents` may be masked. */
export function stateFileText({ objects, outputs }: StateContents): string {
  const resources = [...groupBy(objects, (stored) => JSON.stringify(resourceNames(stored))).values()].map((all) => {
    const first = all[0] as StoredObject;
    return { ...resourceNames(first), provider: first.provider, instances: all.map(instanceJson) };
  });
  const outputEntries = outputs.map(({ name, content, isSensitive }): [string, Printable] => [
    name,
    { value: plainJson(get(content, "value")), type: plainJson(get(content, "type")), sensitive: isSensitive },
  ]);
  const state = {
    version: 4,
    terraform_version: OLDEST_CORE_VERSION,
    serial: 1,
    lineage: randomUUID(),
    outputs: new Map(outputEntries),
    resources,
  };
  return `${printJson(state, true)}\n`;
}

/**
 * Reads a saved plan without core, which would start every provider to do it. The format is private to core, but
 * the few fields used here have not changed since Terraform 1.0. Tests compare the result with `show -json`.
 */

import { posix } from "node:path";
import { type UnzipFileInfo, type Unzipped, unzipSync } from "fflate";
import { groupBy } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { parseAddress } from "../model/address.js";
import type { Instance } from "../model/records.js";
import { orUndecodable } from "../protocol/decode.js";
import { fieldData, readFields, readMapEntry, type WireField } from "../protocol/protobuf.js";
import { decodeText, MAX_FILE_BYTES } from "../system/files.js";
import { type Json, jsonItems, jsonText, parseJson } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { decodeMsgpack } from "../values/msgpack-decode.js";
import type { Path } from "../values/path.js";
import { DYNAMIC, type Type } from "../values/type.js";
import { asBuffer, NULL, type Value } from "../values/value.js";
import { expressionIn, itemsCalled, parseJsonSyntax, parseNativeSyntax } from "./configuration-syntax.js";
import type { ParsedContents } from "./snapshot.js";
import { providerIn, sensitivePath, stateInstances } from "./state-file.js";

// Field numbers, by message, from core's planfile.proto.
const PLAN = { variables: 2, resourceChanges: 3 };
const RESOURCE_CHANGE = { provider: 8, change: 9, address: 13 };
const CHANGE = { action: 1, values: 2, afterSensitivePaths: 4 };
const DYNAMIC_VALUE = { msgpack: 1 };
const PATH = { steps: 1 };
const STEP = { attributeName: 1, elementKey: 2 };

/**
 * The actions whose last value is the planned one. OpenTofu 1.11 uses 9 for opening an ephemeral resource instead, but
 * stores no value with that.
 */
const ACTIONS_WITH_PLANNED_VALUE: readonly bigint[] = [
  1n, // create
  2n, // read
  3n, // update
  6n, // delete, then create
  7n, // create, then delete
  9n, // create, then forget (Terraform)
  10n, // forget, then create (OpenTofu)
];

function repeatedField(fields: readonly WireField[], id: number): Buffer[] {
  return fields.filter((field) => field.id === id).map(({ data }) => data);
}

/** A value that cannot be decoded does not spoil the others, or the marks on it. */
function readDynamicValue(message: Buffer | undefined, type?: Type): Value {
  const msgpack = message && fieldData(readFields(message), DYNAMIC_VALUE.msgpack);
  return msgpack ? orUndecodable(msgpack, () => decodeMsgpack(msgpack, type)) : NULL;
}

/** An attribute's name or an element's key. Undefined for a key that JSON cannot hold, such as an unknown. */
function readStep(message: Buffer): Json | undefined {
  const fields = readFields(message);
  const attributeName = fieldData(fields, STEP.attributeName);
  if (attributeName) return attributeName.toString();
  return attempt([TfwireError], () => plainJson(readDynamicValue(fieldData(fields, STEP.elementKey))));
}

function readPath(message: Buffer): Path {
  return sensitivePath(repeatedField(readFields(message), PATH.steps).map(readStep));
}

/** The instance that a resource change plans, or none if it plans no value, as with a delete. */
function plannedInstances(resourceChange: Buffer): Instance[] {
  const fields = readFields(resourceChange);
  const address = fieldData(fields, RESOURCE_CHANGE.address)?.toString();
  const change = readFields(fieldData(fields, RESOURCE_CHANGE.change) ?? Buffer.alloc(0));
  const action = change.find(({ id }) => id === CHANGE.action)?.integer ?? 0n;
  const lastValue = repeatedField(change, CHANGE.values).at(-1);
  if (!address || !lastValue || !ACTIONS_WITH_PLANNED_VALUE.includes(action)) return [];

  const instance: Instance = {
    address,
    typeName: parseAddress(address)?.typeName ?? "",
    provider: providerIn(fieldData(fields, RESOURCE_CHANGE.provider)?.toString() ?? ""),
    planned: true,
    attributes: readDynamicValue(lastValue),
    sensitive: repeatedField(change, CHANGE.afterSensitivePaths).map(readPath),
  };
  return [instance];
}

function notAPlan(cause?: unknown): TfwireError {
  const hint = "`terraform plan -out=FILE` writes one.";
  return new TfwireError("it is a damaged archive, or not a saved plan", hint, { cause });
}

export function unzipPlan(archive: Uint8Array, isWanted: (name: string) => boolean): Unzipped & { tfplan: Uint8Array } {
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean =>
    (name === "tfplan" || isWanted(name)) && originalSize <= MAX_FILE_BYTES;
  let files: Unzipped;
  try {
    files = unzipSync(archive, { filter });
  } catch (cause) {
    throw notAPlan(cause);
  }
  if (!files.tfplan) throw notAPlan();
  return { ...files, tfplan: files.tfplan };
}

/** The instances in a saved plan: those of the state that it started from, and then the planned ones. */
export function planInstances(archive: Uint8Array): Instance[] {
  const { tfplan, tfstate } = unzipPlan(archive, (name) => name === "tfstate");
  // A state that cannot be read must not cost the planned values their marks.
  const prior = tfstate && attempt([TfwireError], () => stateInstances(parseJson(asBuffer(tfstate).toString())));
  const planned = repeatedField(readFields(tfplan), PLAN.resourceChanges).flatMap(plannedInstances);
  return [...(prior ?? []), ...planned];
}

/** What a plan was made from. */
export interface PlanInputs {
  /** The root module's variables. Ephemeral ones are not saved. */
  readonly variables: ReadonlyMap<string, Value>;
  /** By the module's key in the manifest of `init`, which is empty for the root module. */
  readonly modules: ReadonlyMap<string, SavedModule>;
}

export interface SavedModule {
  /** Relative to the root module's. */
  readonly directory: string;
  /** The text of each file, by its name. */
  readonly files: ReadonlyMap<string, string>;
}

/** Core's `writeConfigSnapshot` puts a manifest in `tfconfig/`, and each module's files in `tfconfig/m-KEY/`. */
export function planInputs(archive: Uint8Array): PlanInputs {
  const files = unzipPlan(archive, (name) => name.startsWith("tfconfig/"));
  const textOf = (name: string): string => decodeText(asBuffer(files[name] ?? new Uint8Array()));
  const namesByFolder = groupBy(Object.keys(files), (name) => posix.dirname(name));
  const modules = jsonItems(parseJson(textOf("tfconfig/modules.json"))).map((entry): [string, SavedModule] => {
    const key = jsonText(entry, "Key") ?? "";
    const names = namesByFolder.get(`tfconfig/m-${key}`) ?? [];
    const texts = new Map(names.sort().map((name) => [posix.basename(name), textOf(name)]));
    return [key, { directory: jsonText(entry, "Dir") ?? "", files: texts }];
  });
  const variables = repeatedField(readFields(files.tfplan), PLAN.variables)
    .map(readMapEntry)
    .map(([name, message]) => [name, readDynamicValue(message, DYNAMIC)] as const);
  return { variables: new Map(variables), modules: new Map(modules) };
}

function sensitiveVariablesOf({ modules, variables }: PlanInputs): Map<string, Value> {
  const blocks = [...(modules.get("")?.files ?? [])].flatMap(([name, text]) =>
    name.endsWith(".json") ? parseJsonSyntax(text) : parseNativeSyntax(text),
  );
  const sensitive = itemsCalled(blocks, "variable").filter((block) => expressionIn(block, "sensitive") === "true");
  return new Map(sensitive.map(({ labels: [name = ""] }) => [name, variables.get(name) ?? NULL]));
}

/** If the plan's copy of the configuration cannot be read, its instances still count. */
export function planContents(archive: Uint8Array): ParsedContents {
  const instances = planInstances(archive);
  const inputs = attempt([TfwireError], () => planInputs(archive));
  return { instances, sensitiveVariables: inputs ? sensitiveVariablesOf(inputs) : new Map() };
}

/**
 * Reads a saved plan without core, which would start every provider to do it. The format is private to core, but
 * the few fields used here have not changed since Terraform 1.0. Tests compare the result with `show -json`.
 */
import { type UnzipFileInfo, type Unzipped, unzipSync } from "fflate";
import { attempt, TfwireError } from "../errors.js";
import { parseAddress } from "../model/address.js";
import type { Instance } from "../model/records.js";
import { fieldData, readFields, type WireField } from "../protocol/protobuf.js";
import { MAX_FILE_BYTES } from "../system/files.js";
import { type Json, parseJson } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { decodeMsgpack } from "../values/msgpack-decode.js";
import type { Path } from "../values/path.js";
import { asBuffer, NULL, type Value } from "../values/value.js";
import { providerIn, sensitivePath, stateInstances } from "./state-file.js";

// Field numbers, by message, from core's planfile.proto.
const PLAN = { resourceChanges: 3 };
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

function readDynamicValue(message: Buffer | undefined): Value {
  const msgpack = message && fieldData(readFields(message), DYNAMIC_VALUE.msgpack);
  return msgpack ? decodeMsgpack(msgpack, undefined) : NULL;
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

function unzipPlanAndState(archive: Uint8Array): Unzipped {
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean =>
    (name === "tfplan" || name === "tfstate") && originalSize <= MAX_FILE_BYTES;
  try {
    return unzipSync(archive, { filter });
  } catch (cause) {
    throw notAPlan(cause);
  }
}

/** The instances in a saved plan: those of the state that it started from, and then the planned ones. */
export function planInstances(archive: Uint8Array): Instance[] {
  const { tfplan, tfstate } = unzipPlanAndState(archive);
  if (!tfplan) throw notAPlan();
  const prior = tfstate?.length ? stateInstances(parseJson(asBuffer(tfstate).toString())) : [];
  const planned = repeatedField(readFields(tfplan), PLAN.resourceChanges).flatMap(plannedInstances);
  return prior.concat(planned);
}

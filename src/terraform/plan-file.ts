/**
 * Reads a saved plan without core, which would start every provider to do it. The format is core's own,
 * but these few fields have not moved since Terraform 1.0; tests hold them against `show -json`.
 */
import { unzipSync } from "fflate";
import { attemptAnything, TfwireError } from "../errors.js";
import { parseAddress } from "../model/address.js";
import type { Instance } from "../model/records.js";
import { fieldData, readFields, type WireField } from "../protocol/protobuf.js";
import { MAX_FILE_BYTES } from "../system/files.js";
import { type Json, parseJson } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { decodeMsgpack } from "../values/msgpack-decode.js";
import { asBuffer, NULL, type Value } from "../values/value.js";
import { markedPath, providerIn, stateInstances } from "./state-file.js";

const PLAN = { resourceChanges: 3 };
const RESOURCE_CHANGE = { provider: 8, change: 9, address: 13 };
const CHANGE = { action: 1, values: 2, afterSensitivePaths: 4 };
const STEP = { attributeName: 1, elementKey: 2 };
/** Create, read, update and the two orders of replace: the actions whose last value is the planned one. */
const ACTIONS_WITH_AFTER = [1n, 2n, 3n, 6n, 7n];

const repeated = (fields: readonly WireField[], id: number): Buffer[] =>
  fields.filter((field) => field.id === id).map(({ data }) => data);

function dynamicValue(message: Buffer | undefined): Value {
  const msgpack = message && fieldData(readFields(message), 1);
  return msgpack ? decodeMsgpack(msgpack, undefined) : NULL;
}

function stepOf(message: Buffer): Json | undefined {
  const fields = readFields(message);
  return (
    fieldData(fields, STEP.attributeName)?.toString() ??
    attemptAnything(() => plainJson(dynamicValue(fieldData(fields, STEP.elementKey))))
  );
}

function plannedInstance(message: Buffer): Instance[] {
  const fields = readFields(message);
  const address = fieldData(fields, RESOURCE_CHANGE.address)?.toString();
  const change = readFields(fieldData(fields, RESOURCE_CHANGE.change) ?? Buffer.alloc(0));
  if (!address || !ACTIONS_WITH_AFTER.includes(change.find(({ id }) => id === CHANGE.action)?.integer ?? 0n)) return [];
  return [
    {
      address,
      typeName: parseAddress(address).typeName,
      provider: providerIn(fieldData(fields, RESOURCE_CHANGE.provider)?.toString() ?? ""),
      planned: true,
      attributes: dynamicValue(repeated(change, CHANGE.values).at(-1)),
      sensitive: repeated(change, CHANGE.afterSensitivePaths).map((path) =>
        markedPath(repeated(readFields(path), 1).map(stepOf)),
      ),
    },
  ];
}

export function planInstances(archive: Uint8Array): Instance[] {
  const wanted = ({ name, originalSize }: { name: string; originalSize: number }): boolean =>
    (name === "tfplan" || name === "tfstate") && originalSize <= MAX_FILE_BYTES;
  const { tfplan, tfstate } = attemptAnything(() => unzipSync(archive, { filter: wanted })) ?? {};
  if (!tfplan)
    throw new TfwireError("it is a damaged archive, or not a saved plan", "`terraform plan -out=FILE` writes one.");
  const prior = tfstate?.length ? stateInstances(parseJson(asBuffer(tfstate).toString())) : [];
  return prior.concat(repeated(readFields(tfplan), PLAN.resourceChanges).flatMap(plannedInstance));
}

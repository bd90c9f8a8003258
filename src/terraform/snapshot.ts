/** Reads the resource instances from any kind of state or plan file. */
import { hash } from "node:crypto";
import type { Instance, Snapshot } from "../model/records.js";
import { decodeText, inFile } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { isNull } from "../values/value.js";
import { isShowJson, shownInstances } from "./show-json.js";
import { stateInstances } from "./state-file.js";

/** What tfwire keeps of a state or plan file. Variables, outputs and backend settings are not part of it. */
export interface FileContents extends Pick<Snapshot, "kind" | "digest"> {
  readonly instances: readonly Instance[];
}

const ZIP_SIGNATURE = "PK";

/** Reads a state file, a saved plan, or what `show -json` prints for either. `path` is for error messages. */
export async function readSnapshot(path: string, data: Buffer): Promise<FileContents> {
  const isSavedPlan = data.toString("latin1", 0, ZIP_SIGNATURE.length) === ZIP_SIGNATURE;
  // Only a saved plan needs the zip and protobuf libraries, so they are loaded on demand.
  const readInstances = isSavedPlan ? (await import("./plan-file.js")).planInstances : jsonInstances;
  const instances = inFile(path, () => readInstances(data));
  const isPlan = isSavedPlan || instances.some(({ planned }) => planned);
  return { kind: isPlan ? "plan" : "state", digest: hash("sha256", data), instances: instances.filter(isWorthKeeping) };
}

function jsonInstances(data: Buffer): Instance[] {
  // Core leaves an empty file where there is no state yet.
  if (data.length === 0) return [];
  const json = parseJson(decodeText(data), { edited: true });
  return isShowJson(json) ? shownInstances(json) : stateInstances(json);
}

/** Built-in resources are never sent to a provider, so their values do not belong in a recording. */
function isWorthKeeping({ provider, attributes }: Instance): boolean {
  return !provider.startsWith("terraform.io/builtin/") && !isNull(attributes);
}

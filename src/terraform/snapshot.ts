/** Reads the resource instances from any kind of state or plan file. */

import { hash } from "node:crypto";
import type { SensitiveValue } from "../model/marks.js";
import type { Instance, Snapshot } from "../model/records.js";
import { decodeText, inFile } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { isNull, leafTexts, type Value } from "../values/value.js";
import { isShowJson, shownInstances, shownSensitiveVariables } from "./show-json.js";
import { stateInstances } from "./state-file.js";

/** What tfwire keeps of a state or plan file. It has no outputs or backend settings, and only sensitive variables. */
export interface FileContents extends Pick<Snapshot, "kind" | "digest"> {
  readonly instances: readonly Instance[];
  /** The values of a plan's sensitive variables. */
  readonly values?: readonly SensitiveValue[];
}

/** What a file has, before anything is left out. */
export interface ParsedContents {
  readonly instances: readonly Instance[];
  readonly sensitiveVariables: ReadonlyMap<string, Value>;
}

const ZIP_SIGNATURE = "PK";

/** Reads a state file, a saved plan, or what `show -json` prints for either. `path` is for error messages. */
export async function readSnapshot(path: string, data: Buffer): Promise<FileContents> {
  const isSavedPlan = data.toString("latin1", 0, ZIP_SIGNATURE.length) === ZIP_SIGNATURE;
  // Only a saved plan needs the zip and protobuf libraries, so they are loaded on demand.
  const read = isSavedPlan ? (await import("./plan-file.js")).planContents : jsonContents;
  const { instances, sensitiveVariables } = inFile(path, () => read(data));
  const isPlan = isSavedPlan || instances.some(({ planned }) => planned);
  return {
    kind: isPlan ? "plan" : "state",
    digest: hash("sha256", data),
    instances: instances.filter(isWorthKeeping),
    values: [...sensitiveVariables].flatMap(([name, value]) =>
      leafTexts(value).map((text) => ({ origin: `var.${name}`, text })),
    ),
  };
}

function jsonContents(data: Buffer): ParsedContents {
  // Core leaves an empty file where there is no state yet.
  if (data.length === 0) return { instances: [], sensitiveVariables: new Map() };
  const json = parseJson(decodeText(data), { edited: true });
  if (!isShowJson(json)) return { instances: stateInstances(json), sensitiveVariables: new Map() };
  return { instances: shownInstances(json), sensitiveVariables: shownSensitiveVariables(json) };
}

/** Built-in resources are never sent to a provider, so their values do not belong in a recording. */
function isWorthKeeping({ provider, attributes }: Instance): boolean {
  return !provider.startsWith("terraform.io/builtin/") && !isNull(attributes);
}

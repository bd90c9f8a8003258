/** Reads the resource instances from any kind of state or plan file. */

import { hash } from "node:crypto";
import type { SensitiveValue } from "../model/marks.js";
import type { Instance, Snapshot } from "../model/records.js";
import { isBuiltIn } from "../model/start-state.js";
import { decodeText, inFile } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { isNull, leafTexts, type Value } from "../values/value.js";
import { isShowJson, shownInstances, shownSensitiveVariables } from "./show-json.js";
import { neededPartOf } from "./state-contents.js";
import { stateInstances } from "./state-file.js";

/** What tfwire keeps of a state or plan file. It has no backend settings, and only sensitive variables. */
export interface FileContents extends Pick<Snapshot, "kind" | "digest"> {
  readonly instances: readonly Instance[];
  /** The values of a plan's sensitive variables. */
  readonly values?: readonly SensitiveValue[];
  /** For a state file: the JSON text of what a replay needs to start from it. */
  readonly stateText?: () => string;
}

/** What a file has, before anything is left out. */
export interface ParsedContents extends Pick<FileContents, "stateText"> {
  readonly instances: readonly Instance[];
  readonly sensitiveVariables: ReadonlyMap<string, Value>;
}

const ZIP_SIGNATURE = "PK";

/** Reads a state file, a saved plan, or what `show -json` prints for either. `path` is for error messages. */
export async function readSnapshot(path: string, data: Buffer): Promise<FileContents> {
  const isSavedPlan = data.toString("latin1", 0, ZIP_SIGNATURE.length) === ZIP_SIGNATURE;
  // Only a saved plan needs the zip and protobuf libraries, so they are loaded on demand.
  const read = isSavedPlan ? (await import("./plan-file.js")).planContents : jsonContents;
  const { instances, sensitiveVariables, stateText } = inFile(path, () => read(data));
  const isPlan = isSavedPlan || instances.some(({ planned }) => planned);
  return {
    kind: isPlan ? "plan" : "state",
    digest: hash("sha256", data),
    instances: instances.filter(isWorthKeeping),
    stateText,
    values: [...sensitiveVariables].flatMap(([name, value]) =>
      leafTexts(value).map((text) => ({ origin: `var.${name}`, text })),
    ),
  };
}

function jsonContents(data: Buffer): ParsedContents {
  // Core leaves an empty file where there is no state yet.
  if (data.length === 0) return { instances: [], sensitiveVariables: new Map(), stateText: () => neededPartOf(null) };
  const json = parseJson(decodeText(data), { edited: true });
  if (isShowJson(json)) return { instances: shownInstances(json), sensitiveVariables: shownSensitiveVariables(json) };
  return { instances: stateInstances(json), sensitiveVariables: new Map(), stateText: () => neededPartOf(json) };
}

/** Built-in resources are never sent to a provider, so there is no call to match their values with. */
function isWorthKeeping({ provider, attributes }: Instance): boolean {
  return !isBuiltIn(provider) && !isNull(attributes);
}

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

/** Reads a state file, a saved plan, or what `show -json` prints for either. */
export async function readSnapshot(path: string, data: Buffer): Promise<FileContents> {
  const archive = data.toString("latin1", 0, 2) === "PK" ? await import("./plan-file.js") : undefined;
  const all = inFile(path, () => {
    if (archive) return archive.planInstances(data);
    // Core leaves an empty file where there is no state yet.
    const json = data.length > 0 ? parseJson(decodeText(data), { edited: true }) : undefined;
    return json === undefined ? [] : isShowJson(json) ? shownInstances(json) : stateInstances(json);
  });
  // Built-in resources never cross the wire, so their values have no place in a recording.
  const instances = all.filter(
    ({ provider, attributes }) => !provider.startsWith("terraform.io/builtin/") && !isNull(attributes),
  );
  return {
    kind: archive || all.some(({ planned }) => planned) ? "plan" : "state",
    digest: hash("sha256", data),
    instances,
  };
}

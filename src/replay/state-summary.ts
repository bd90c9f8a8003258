import { attempt } from "../errors.js";
import { isFile, readText } from "../system/files.js";
import { JsonNumber, JsonSyntaxError, jsonAt, jsonText, parseJson } from "../values/json.js";

/** What replay needs to know of a local state file. The lineage and the serial together identify one version of it. */
export interface StateSummary {
  readonly lineage: string;
  readonly serial: string;
  /** Whether it is known to have no resources. State that cannot be read, such as encrypted state, is not empty. */
  readonly isEmpty: boolean;
}

/** Undefined if the file is missing or blank. */
export function readStateSummary(path: string): StateSummary | undefined {
  const text = isFile(path) ? readText(path) : "";
  if (text.trim() === "") return undefined;
  const state = attempt([JsonSyntaxError], () => parseJson(text, { edited: true }));
  const serial = jsonAt(state, "serial");
  const resources = jsonAt(state, "resources");
  return {
    lineage: jsonText(state, "lineage") ?? "",
    serial: serial instanceof JsonNumber ? serial.text : "",
    isEmpty: Array.isArray(resources) && resources.length === 0,
  };
}

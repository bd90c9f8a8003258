/** Reads files that core may not have written. If one is unreadable or malformed, it is for core to report that. */
import { attempt, TfwireError } from "../errors.js";
import { readText } from "../system/files.js";
import { type Json, parseJson } from "../values/json.js";

export function readOptionalText(path: string): string | undefined {
  return attempt([TfwireError], () => readText(path));
}

export function readOptionalJson(path: string): Json | undefined {
  return attempt([TfwireError], () => parseJson(readText(path)));
}

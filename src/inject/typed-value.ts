import { attempt, TfwireError } from "../errors.js";
import { parseJson } from "../values/json.js";
import { fromNotation } from "../values/notation.js";
import { hasPlaceholder } from "../values/template.js";
import { leavesWhere, type Value } from "../values/value.js";

export function holdsMaskedSecret(value: Value): boolean {
  const isMasked = (leaf: Value): boolean =>
    leaf.kind === "secret" || (leaf.kind === "string" && hasPlaceholder(leaf.value));
  return leavesWhere(value, isMasked).length > 0;
}

/** Reads a value that the user has typed: JSON, with the notation of `--json` for what JSON lacks, such as an unknown. */
export function parseTypedValue(text: string): Value {
  const json = attempt([TfwireError], () => parseJson(text));
  if (json === undefined) {
    throw new TfwireError(
      "the value is not JSON",
      'A string needs its double quotes, and an unknown is {"$unknown":{}}.',
    );
  }
  const value = fromNotation(json);
  if (holdsMaskedSecret(value)) {
    throw new TfwireError(
      "the value holds a masked secret, whose placeholder would be sent in its place",
      "Change only the parts that are shown.",
    );
  }
  return value;
}

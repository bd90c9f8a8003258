/** Finding the names that a call uses openly. A secret that is also such a name is masked only where it is marked. */
import type { OpenText } from "../model/records.js";
import type { Place } from "../protocol/slots.js";
import type { Path } from "../values/path.js";
import { forEachLeaf, type Value } from "../values/value.js";
import { isArn, looksLikeName } from "./common-values.js";
import { MIN_SEARCH_LENGTH } from "./needles.js";

/** A validation is left out because the plan has the same configuration, and so is an apply. */
function isConfiguration({ field, context: { method } }: Place): boolean {
  return field.name === "config" && method.role !== "validate" && method.role !== "change";
}

function isNewState({ field }: Place): boolean {
  return field.name === "new_state" || field.name === "state";
}

export function mayHoldOpenTexts(place: Place): boolean {
  return isConfiguration(place) || isNewState(place);
}

/** The names in a configuration, or the identifiers in a provider's answer. Core prints an object's `id` as it works. */
export function openTextsIn(
  value: Value,
  place: Place,
  call: number,
  isMarked: (path: Path, leaf: Value) => boolean,
): OpenText[] {
  const isAnswer = isNewState(place);
  const found: OpenText[] = [];
  if (!mayHoldOpenTexts(place)) return found;
  forEachLeaf(value, (leaf, path) => {
    if (leaf.kind !== "string" || leaf.value.length < MIN_SEARCH_LENGTH) return;
    const mayBeName = !isAnswer || (path.length === 1 && path[0] === "id");
    const isIdentifier = isArn(leaf.value) || (mayBeName && looksLikeName(leaf.value));
    if (isIdentifier && !isMarked(path, leaf))
      found.push({ text: leaf.value, returnedBy: isAnswer ? call : undefined });
  });
  return found;
}

import { TfwireError } from "../errors.js";
import { stepName, ValueError } from "../values/path.js";
import { didYouMean } from "../values/suggestion.js";
import { type Value, valueAt } from "../values/value.js";

/**
 * Runs an edit of `message`. If that fails at an attribute which the message lacks, the error suggests one that it has.
 * A map's keys are never suggested, because `message` is not masked and they may be secret.
 */
export function withNearestAttribute<Result>(message: Value, edit: () => Result): Result {
  try {
    return edit();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const lastStep = error.path.at(-1);
    const name = lastStep === undefined ? undefined : stepName(lastStep);
    const parent = valueAt(message, error.path.slice(0, -1));
    if (name === undefined || parent?.kind !== "object" || parent.entries.has(name)) throw error;
    const hint = didYouMean(name, parent.entries.keys());
    throw hint ? new TfwireError(error.message, hint, { cause: error }) : error;
  }
}

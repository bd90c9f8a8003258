import { TfwireError } from "../errors.js";
import { nearest } from "../values/nearest.js";
import { stepName, ValueError } from "../values/path.js";
import { entriesOf, type Value, valueAt } from "../values/value.js";

/** Runs an edit of `message`. If that fails at a name which the message lacks, the error suggests one that it has. */
export function withNearestAttribute<Result>(message: Value, edit: () => Result): Result {
  try {
    return edit();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const lastStep = error.path.at(-1);
    const name = lastStep === undefined ? undefined : stepName(lastStep);
    const siblings = entriesOf(valueAt(message, error.path.slice(0, -1)));
    const meant = name === undefined || siblings.has(name) ? undefined : nearest(name, siblings.keys());
    throw meant ? new TfwireError(error.message, `Did you mean ${meant}?`, { cause: error }) : error;
  }
}

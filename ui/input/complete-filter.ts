/** Completion of the term that is being typed in a filter. */
import { FILTER_FIELDS } from "../../src/model/filter.js";
import { foldCase } from "../../src/model/filter-syntax.js";

/** The last `length` characters before the cursor can be replaced by any of `candidates`. */
export interface Completion {
  readonly length: number;
  readonly candidates: readonly string[];
}

/** The field, if there is one, and the last of its alternatives so far. */
const TERM = /^[!-]?(?:([a-z]+)(?:!=|[:=]))?(?:[^,]*,)*([^,]*)$/i;

/** Those that start with `typed` come first, and then those that have it elsewhere, as a module's addresses do. */
function matching(candidates: readonly string[], typed: string): string[] {
  const wanted = foldCase(typed);
  const starting = candidates.filter((each) => foldCase(each).startsWith(wanted));
  return starting.length > 0 ? starting : candidates.filter((each) => foldCase(each).includes(wanted));
}

/** Text with white space needs quotes, unless that is inside the quotes of an instance key. */
function quoted(value: string): string {
  return /\s/.test(value) && !value.includes('"') ? `"${value}"` : value;
}

/** `valuesOf` gives the values that the recording has for a field, such as its addresses. */
export function completeFilter(beforeCursor: string, valuesOf: (field: string) => readonly string[]): Completion {
  const word = beforeCursor.slice(beforeCursor.lastIndexOf(" ") + 1);
  const [, fieldName, typed = ""] = TERM.exec(word) ?? [];
  if (fieldName === undefined) {
    const starts = [...FILTER_FIELDS].map(([name, { example }]) => example.slice(0, name.length + 1));
    return { length: typed.length, candidates: starts.filter((each) => each.startsWith(typed.toLowerCase())) };
  }
  const field = fieldName.toLowerCase();
  const values = FILTER_FIELDS.get(field)?.choices ?? valuesOf(field);
  return { length: typed.length, candidates: matching(values, typed).map(quoted) };
}

/** Words a hint about a name that was not found. */
import { only, unique } from "../collections.js";
import { nearest } from "./nearest.js";

/** The name that `word` is a misspelling of or, as with `pet` for `random_pet`, the only one that ends with it. */
export function meantName(word: string, names: Iterable<string>): string | undefined {
  const all = unique(names);
  return nearest(word, all) ?? only(all.filter((name) => name.endsWith(`_${word}`)));
}

/** `Did you mean NAME?`, or undefined if none of the names is close to `word`. */
export function didYouMean(word: string, names: Iterable<string>): string | undefined {
  const meant = meantName(word, names);
  return meant === undefined ? undefined : `Did you mean ${meant}?`;
}

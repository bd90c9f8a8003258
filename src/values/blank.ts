import { isWithin, type Path } from "./path.js";
import { mapChildren, NULL, type Value } from "./value.js";

/** A value with null at each of `paths`, so that its fingerprint says nothing about them. */
export function blank(value: Value, paths: readonly Path[], path: Path = []): Value {
  const below = paths.filter((each) => isWithin(path, each.slice(0, path.length)));
  if (below.some((each) => each.length <= path.length)) return NULL;
  return below.length > 0 ? mapChildren(value, (child, step) => blank(child, below, [...path, step])) : value;
}

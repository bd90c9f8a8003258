import type { Path } from "./path.js";
import { PathSet } from "./path-set.js";
import { mapChildren, NULL, type Value } from "./value.js";

/** A copy of a value with null at each of `paths`, so that its fingerprint does not depend on what was there. */
export function withNullsAt(value: Value, paths: readonly Path[]): Value {
  return withNullsIn(value, PathSet.of(paths));
}

function withNullsIn(value: Value, paths: PathSet): Value {
  if (paths.hasRoot) return NULL;
  if (paths.isEmpty) return value;
  return mapChildren(value, (child, step) => withNullsIn(child, paths.below(step)));
}

import { diff } from "../../values/diff.js";
import { type Path, truncateAtSet } from "../../values/path.js";
import { type Value, valueAt } from "../../values/value.js";
import { subjectOf, uniquePaths } from "./problems.js";
import type { Problem } from "./rule.js";

/** One place where a value is not what an earlier value requires it to be. */
export interface Mismatch {
  /** The innermost value that differs, or the set that holds it. */
  readonly path: Path;
  /** The path that Terraform reports, which is `path` or a prefix of it. */
  readonly corePath: Path;
  readonly expected: Value | undefined;
  readonly actual: Value | undefined;
  /** The rest of a sentence whose subject is the path, such as `became null`. */
  readonly description: string;
}

export function mismatch(
  path: Path,
  expected: Value | undefined,
  actual: Value | undefined,
  description: string,
  corePath = path,
): Mismatch {
  return { path, corePath, expected, actual, description };
}

/** Terraform compares some values as a whole. This gives a mismatch for each leaf that differs inside them. */
export function mismatchesAtLeaves(path: Path, expected: Value, actual: Value, description: string): Mismatch[] {
  const leaves = uniquePaths(diff(expected, actual).map((change) => truncateAtSet(change.path)));
  return leaves.map((leaf) =>
    mismatch([...path, ...leaf], valueAt(expected, leaf), valueAt(actual, leaf), description, path),
  );
}

/** The words with which a rule reports its mismatches. */
export interface Wording {
  readonly expectedLabel: string;
  readonly actualLabel: string;
  /** The end of the message, such as `between the plan and the result of the apply`. */
  readonly when?: string;
}

export function problemOf({ path, corePath, expected, actual, description }: Mismatch, wording: Wording): Problem {
  const ending = wording.when ? ` ${wording.when}` : "";
  return {
    message: `${subjectOf(path)} ${description}${ending}.`,
    path,
    corePath: corePath.length < path.length ? corePath : undefined,
    expected: { label: wording.expectedLabel, value: expected },
    actual: { label: wording.actualLabel, value: actual },
  };
}

import type { Releases } from "../../model/core.js";
import { diff } from "../../values/diff.js";
import { shortestFloatDigits } from "../../values/number.js";
import { type Path, truncateAtSet } from "../../values/path.js";
import { formatType } from "../../values/type.js";
import { childrenOf, type Value, valueAt } from "../../values/value.js";
import { subjectOf, uniquePaths } from "./problems.js";
import { RELEASES } from "./releases.js";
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
  /** The releases of core that fail on it, if not all do. */
  readonly refusedBy?: Releases;
}

export function mismatch(
  path: Path,
  expected: Value | undefined,
  actual: Value | undefined,
  description: string,
  corePath = path,
): Mismatch {
  const refusedBy = differOnlyInFloatDigits(expected, actual) ? RELEASES.compareIntegersExactly : undefined;
  return { path, corePath, expected, actual, description, refusedBy };
}

function differOnlyInFloatDigits(a: Value | undefined, b: Value | undefined): boolean {
  if (a?.kind !== "number" || b?.kind !== "number") return false;
  return a.value !== b.value && shortestFloatDigits(a.value) === shortestFloatDigits(b.value);
}

/** Marks mismatches as ones that only some releases of core fail on. */
export function onlyIn(refusedBy: Releases, mismatches: readonly Mismatch[]): Mismatch[] {
  return mismatches.map((each) => ({ ...each, refusedBy }));
}

/** Such as `from tuple([string]) to list(string)`, for the outermost parts of two equal values that differ in type. */
export function describeTypeChange(before: Value, after: Value): string | undefined {
  if (before.type && after.type) {
    const from = formatType(before.type);
    const to = formatType(after.type);
    return from === to ? undefined : `from ${from} to ${to}`;
  }
  const changes = childrenOf(before).map(([step, child]) => describeTypeChange(child, valueAt(after, [step]) ?? child));
  return changes.find((change) => change !== undefined);
}

/** Terraform compares some values as a whole. This gives a mismatch for each leaf that differs inside them. */
export function mismatchesAtLeaves(path: Path, expected: Value, actual: Value, description: string): Mismatch[] {
  const leaves = uniquePaths(diff(expected, actual).map((change) => truncateAtSet(change.path)));
  if (leaves.length === 0) {
    const change = describeTypeChange(expected, actual) ?? "";
    return [mismatch(path, expected, actual, `${description}: its type changed ${change}`.trim())];
  }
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

export function problemOf(found: Mismatch, wording: Wording): Problem {
  const { path, corePath, expected, actual, description, refusedBy } = found;
  const ending = wording.when ? ` ${wording.when}` : "";
  return {
    message: `${subjectOf(path)} ${description}${ending}.`,
    path,
    refusedBy,
    corePath: corePath.length < path.length ? corePath : undefined,
    expected: { label: wording.expectedLabel, value: expected },
    actual: { label: wording.actualLabel, value: actual },
  };
}

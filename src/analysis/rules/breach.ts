import { diff } from "../../values/diff.js";
import { addressable, type Path } from "../../values/path.js";
import { type Value, valueAt } from "../../values/value.js";

/** One place where a value breaks a rule. */
export interface Breach {
  /** The leaf, or the set that holds it. */
  readonly path: Path;
  /** Where core reports it. */
  readonly corePath: Path;
  readonly expected: Value | undefined;
  readonly actual: Value | undefined;
  readonly problem: string;
}

export function breach(
  path: Path,
  expected: Value | undefined,
  actual: Value | undefined,
  problem: string,
  corePath = path,
): Breach[] {
  return [{ path, corePath, expected, actual, problem }];
}

/** Where core compares two values whole, this names each leaf that differs. */
export function breachesAtLeaves(path: Path, expected: Value, actual: Value, problem: string): Breach[] {
  const leaves = new Map(
    diff(expected, actual).map((change) => [JSON.stringify(addressable(change.path)), addressable(change.path)]),
  );
  return [...leaves.values()].flatMap((leaf) =>
    breach([...path, ...leaf], valueAt(expected, leaf), valueAt(actual, leaf), problem, path),
  );
}

import type { Observation, Rule } from "../../model/findings.js";
import { formatPath, type Path } from "../../values/path.js";
import { isContainer, isNull, sizeOf, string, type Value } from "../../values/value.js";
import type { Breach } from "./breach.js";

/** One of core's errors. */
export interface Verdict {
  readonly rule: Rule;
  readonly title?: string;
}

export const INVALID_PLAN: Verdict = { rule: "invalid-plan", title: "Provider produced invalid plan" };
export const INCONSISTENT_PLAN: Verdict = {
  rule: "inconsistent-final-plan",
  title: "Provider produced inconsistent final plan",
};
export const INCONSISTENT_RESULT: Verdict = {
  rule: "inconsistent-result",
  title: "Provider produced inconsistent result after apply",
};

/** A path as the subject of a sentence. */
export function subjectOf(path: Path): string {
  return path.length > 0 ? formatPath(path) : "The object";
}

export function violation(verdict: Verdict, message: string, rest: Partial<Observation> = {}): Observation {
  return { ...verdict, severity: "error", blame: "provider", message, ...rest };
}

/** Null, or what the legacy SDK takes for the same. */
export function isEmpty(value: Value | undefined): boolean {
  if (!value || isNull(value)) return true;
  return isContainer(value) ? sizeOf(value) === 0 : "value" in value && ["", "0", false].includes(value.value);
}

/** Sorts what core tolerates into the harmless (`empty`, `default`) and the rest (`change`). */
function categoryOf({ expected, actual }: Breach): string {
  if (isEmpty(expected) && isEmpty(actual)) return "empty";
  return isNull(expected) || (expected && isContainer(expected) && isEmpty(expected)) ? "default" : "change";
}

/** `labels` name the expected and the actual value. `when` ends the message. */
export function observeBreach(
  verdict: Verdict,
  found: Breach,
  labels: readonly [string, string],
  when: string,
  isWaived = false,
): Observation {
  const { path, corePath, expected, actual, problem } = found;
  return violation(verdict, `${subjectOf(path)} ${problem}${when}.`, {
    path,
    corePath: corePath.length < path.length ? corePath : undefined,
    expected: { label: labels[0], value: expected },
    actual: { label: labels[1], value: actual },
    ...(isWaived && { severity: "tolerated", details: { category: string(categoryOf(found)) } }),
  });
}

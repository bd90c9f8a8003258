/** Terraform tolerates an invalid plan or an inconsistent result if the response sets `legacy_type_system`. */

import { detailOf, type Observation } from "../../model/findings.js";
import { diff } from "../../values/diff.js";
import {
  bool,
  isContainer,
  isNull,
  isWhollyKnown,
  NULL,
  sizeOf,
  string,
  textOf,
  type Value,
} from "../../values/value.js";
import type { DetailedProblem, Problem, SpecialAdvice } from "./rule.js";

/** How much a tolerated difference matters. Only `change` can do harm. */
export type Category = "empty" | "default" | "change";

export const TOLERATED_DETAILS = {
  category: "for a tolerated finding: `empty` (null against empty), `default` (filled in by the provider) or `change`",
  unused: "for a tolerated finding: true if it is in a plan after which core changes nothing",
};

const TOLERATED =
  "Terraform allows this only because the resource uses the legacy SDK. It becomes an error on moving to the plugin framework";

export const TOLERATED_ADVICE: readonly SpecialAdvice[] = [
  {
    when: (found) => found.severity === "tolerated" && textOf(detailOf(found, "category")) === "change",
    advice: `${TOLERATED}, and can already cause errors in resources that use the value.`,
  },
  { when: ({ severity }) => severity === "tolerated", advice: `${TOLERATED}.` },
];

/** Whether a value is null, or one that the legacy SDK cannot tell from null: empty, zero or false. */
export function isEmpty(value: Value | undefined): boolean {
  if (!value || isNull(value)) return true;
  if (isContainer(value)) return sizeOf(value) === 0;
  return "value" in value && ["", "0", false].includes(value.value);
}

/** The worst category of the leaves that differ. A set is compared as a whole, so one finding can have many. */
function categoryOf(expected: Value | undefined, actual: Value | undefined): Category {
  const categories = diff(expected, actual).map(({ before, after }): Category => {
    if (isEmpty(before) && isEmpty(after)) return "empty";
    const isUnset = isNull(before) || (before !== undefined && isContainer(before) && sizeOf(before) === 0);
    // The SDK plans a whole collection as unknown if any part of it is.
    const isMoreUnknown = after?.kind === "unknown" && !isWhollyKnown(before ?? NULL);
    return isUnset || isMoreUnknown ? "default" : "change";
  });
  const hasOtherElements = sizeOf(expected ?? NULL) > 0 && sizeOf(actual ?? NULL) > sizeOf(expected ?? NULL);
  if (hasOtherElements || categories.includes("change")) return "change";
  return categories.includes("default") ? "default" : "empty";
}

/** Lowers a problem's severity to `tolerated`, and gives it a category. */
export function tolerated(problem: Problem): DetailedProblem<keyof typeof TOLERATED_DETAILS> {
  const category = categoryOf(problem.expected?.value, problem.actual?.value);
  return { ...problem, severity: "tolerated", details: { category: string(category) } };
}

/** For what was found in a plan that core then does not carry out. */
export function markedUnused(found: Observation): Observation {
  return found.severity === "tolerated" ? { ...found, details: { ...found.details, unused: bool(true) } } : found;
}

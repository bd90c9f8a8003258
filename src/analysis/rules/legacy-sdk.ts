/** Terraform tolerates an invalid plan or an inconsistent result if the response sets `legacy_type_system`. */
import { detailOf } from "../../model/findings.js";
import { isContainer, isNull, sizeOf, string, textOf, type Value } from "../../values/value.js";
import type { DetailedProblem, Problem, SpecialAdvice } from "./rule.js";

/** How much a tolerated difference matters. Only `change` can do harm. */
export type Category = "empty" | "default" | "change";

export const TOLERATED_DETAILS = {
  category: "for a tolerated finding: `empty` (null against empty), `default` (filled in by the provider) or `change`",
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

function categoryOf(expected: Value | undefined, actual: Value | undefined): Category {
  if (isEmpty(expected) && isEmpty(actual)) return "empty";
  const isEmptyContainer = expected !== undefined && isContainer(expected) && sizeOf(expected) === 0;
  return isNull(expected) || isEmptyContainer ? "default" : "change";
}

/** Lowers a problem's severity to `tolerated`, and gives it a category. */
export function tolerated(problem: Problem): DetailedProblem<keyof typeof TOLERATED_DETAILS> {
  const category = categoryOf(problem.expected?.value, problem.actual?.value);
  return { ...problem, severity: "tolerated", details: { category: string(category) } };
}

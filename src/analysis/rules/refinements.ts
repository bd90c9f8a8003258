/** Refinements are what Terraform already knows about an unknown value, such as its prefix or that it is not null. */
import { compareNumbers } from "../../values/number.js";
import { parsePlaceholders } from "../../values/template.js";
import { type Bound, isContainer, type Refinements, sizeOf, type Value } from "../../values/value.js";

/** Whether an unknown with these refinements may turn out to be `value`. What masking hides is taken to fit. */
export function isWithinRefinements(value: Value, refinements: Refinements): boolean {
  const { nullable, min, max, minLength = 0, maxLength = Number.POSITIVE_INFINITY } = refinements;
  if (value.kind === "null") return nullable !== false;
  if (value.kind === "string") return value.template !== undefined || value.value.startsWith(knownPrefix(refinements));
  if (value.kind === "number") return isAbove(value.value, min) && isBelow(value.value, max);
  if (isContainer(value)) return sizeOf(value) >= minLength && sizeOf(value) <= maxLength;
  return true;
}

/** The text that a string must start with. It is empty if there is no prefix, or if part of the prefix is masked. */
export function knownPrefix({ prefix = "" }: Refinements): string {
  const isMasked = parsePlaceholders(prefix).some((part) => typeof part !== "string");
  return isMasked ? "" : prefix;
}

function isAbove(number: string, bound: Bound | undefined): boolean {
  if (!bound) return true;
  const order = compareNumbers(number, bound.value);
  return bound.inclusive ? order >= 0 : order > 0;
}

function isBelow(number: string, bound: Bound | undefined): boolean {
  if (!bound) return true;
  const order = compareNumbers(number, bound.value);
  return bound.inclusive ? order <= 0 : order < 0;
}

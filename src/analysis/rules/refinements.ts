/** Refinements are what Terraform already knows about an unknown value, such as its prefix or that it is not null. */
import { compareNumbers } from "../../values/number.js";
import { parsePlaceholders } from "../../values/template.js";
import { type Bound, isContainer, isWhollyKnown, type Refinements, sizeOf, type Value } from "../../values/value.js";

/** Whether an unknown with these refinements may turn out to be `value`. What masking hides is taken to fit. */
export function isWithinRefinements(value: Value, refinements: Refinements): boolean {
  const { nullable, min, max, minLength = 0, maxLength = Number.POSITIVE_INFINITY } = refinements;
  if (value.kind === "null") return nullable !== false;
  if (value.kind === "unknown")
    return !areDisjoint(value.refinements, refinements) && !areDisjoint(refinements, value.refinements);
  if (value.kind === "number") return isAbove(value.value, min) && isBelow(value.value, max);
  if (isContainer(value)) return sizeOf(value) >= minLength && smallestSizeOf(value) <= maxLength;
  if (value.kind !== "string" || value.template) return true;
  return value.value.normalize().startsWith(knownPrefix(refinements));
}

/** Elements with unknowns may turn out to be equal, so a set that has them can shrink to one element. */
export function smallestSizeOf(container: Value): number {
  const canShrink = container.kind === "set" && !isWhollyKnown(container);
  return canShrink ? 1 : sizeOf(container);
}

/** Whether every number or length that `lower` allows is less than every one that `upper` allows. */
function areDisjoint(lower: Refinements, upper: Refinements): boolean {
  if (lower.max && upper.min) return compareNumbers(lower.max.value, upper.min.value) < 0;
  return lower.maxLength !== undefined && lower.maxLength < (upper.minLength ?? 0);
}

/** The text that a string must start with. It is empty if there is no prefix, or if part of the prefix is masked. */
export function knownPrefix({ prefix = "" }: Refinements): string {
  const isMasked = parsePlaceholders(prefix).some((part) => typeof part !== "string");
  return isMasked ? "" : prefix.normalize();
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

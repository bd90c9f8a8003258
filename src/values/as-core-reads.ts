/** A value as go-cty builds it from the wire, which is what core's checks see. */
import { distinctElements } from "./equality.js";
import { stepName } from "./path.js";
import { hasDynamic, memberType, type Type } from "./type.js";
import { mapChildren, NULL, number, type Refinements, sizeOf, typeOf, UNKNOWN, type Value } from "./value.js";

/** An unknown list of a known length becomes a list of unknowns. A longer one stays as it is, to bound the memory. */
const MAX_EXPANDED_LENGTH = 1000;

/**
 * Merges the equal elements of sets, puts keys in Unicode NFC, and replaces an unknown whose refinements leave only one
 * value with that value.
 *
 * In a dynamic position, it also gives every value its `type`, at any depth, so that parts can be compared by type.
 * That is `dynamic` for a null or an unknown that has none. So the result is for comparing, and cannot be encoded.
 */
export function asCoreReads(value: Value, declared: Type, isInDynamic = false): Value {
  const isTyped = isInDynamic || declared.kind === "dynamic";
  const type = declared.kind === "dynamic" ? typeOf(value) : declared;
  const resolved = value.kind === "unknown" ? (onlyValueOf(value.refinements, type) ?? value) : value;

  let index = 0;
  const withChildren = mapChildren(resolved, (child, step) => {
    const childType = memberType(type, stepName(step) ?? index++);
    return childType ? asCoreReads(child, childType, isTyped) : child;
  });
  const merged = mergeEqualMembers(withChildren);
  if (!isTyped) return merged;
  // A container that has members takes its type from them.
  const takesTypeFromMembers = sizeOf(merged) > 0 && hasDynamic(type);
  return { ...merged, type: takesTypeFromMembers ? typeOf({ ...merged, type: undefined }) : type };
}

/** Imitates `cty.RefinementBuilder.NewValue`. */
function onlyValueOf({ nullable, min, max, minLength = 0, maxLength }: Refinements, type: Type): Value | undefined {
  if (nullable === undefined || type.kind === "dynamic") return undefined;
  // On the wire, this refinement says whether the value is null.
  if (nullable) return NULL;
  if (min?.inclusive && max?.inclusive && min.value === max.value) return number(min.value);
  if (minLength !== maxLength) return undefined;

  if (type.kind === "map" && minLength === 0) return { kind: "map", entries: new Map() };
  const hasKnownElements = type.kind === "list" ? minLength <= MAX_EXPANDED_LENGTH : minLength <= 1;
  if (!hasKnownElements || (type.kind !== "list" && type.kind !== "set")) return undefined;
  return { kind: type.kind, items: Array.from({ length: minLength }, () => UNKNOWN) };
}

function mergeEqualMembers(value: Value): Value {
  if (value.kind === "set" && value.items.length > 1) return { ...value, items: distinctElements(value.items) };
  if ("entries" in value && [...value.entries.keys()].some((key) => key !== key.normalize())) {
    return { ...value, entries: new Map([...value.entries].map(([key, member]) => [key.normalize(), member])) };
  }
  return value;
}

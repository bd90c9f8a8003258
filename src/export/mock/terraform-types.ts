/**
 * The part of a value that Terraform accepts for a computed attribute, as `FillAttribute` in its package `mocking`
 * decides it. Where a member is left out, Terraform makes one up: an empty collection, or an object of made-up members.
 */
import { isSingle, type Member } from "../../protocol/block.js";
import { stepName } from "../../values/path.js";
import { memberType, type Type } from "../../values/type.js";
import { get, isNull, list, mapChildren, object, type Value } from "../../values/value.js";

/** Terraform fills a value of such a type member by member, and fails on a null. */
function isFilled(type: Type): boolean {
  return type.kind === "object" || ("element" in type && type.element.kind === "object");
}

function acceptedForType(value: Value, type: Type): Value | undefined {
  if (isNull(value)) return isFilled(type) ? undefined : value;
  if (type.kind === "object") {
    const members = [...type.attributes].map(([name, inner]) => [name, acceptedForType(get(value, name), inner)]);
    return object(Object.fromEntries(members));
  }
  if (!isFilled(type) && type.kind !== "tuple") return value;

  return mapChildren(value, (element, step) => {
    const elementType = memberType(type, typeof step === "number" ? step : (stepName(step) ?? 0)) as Type;
    // An element cannot be left out, so a null one is written as empty.
    const empty: Value = elementType.kind === "list" || elementType.kind === "set" ? list([]) : object({});
    return acceptedForType(element, elementType) ?? empty;
  });
}

/** Undefined if the attribute has to be left out. */
export function acceptedByTerraform(value: Value, { nested, type }: Member): Value | undefined {
  if (!nested) return acceptedForType(value, type);
  // For a nested attribute Terraform 1.15 takes only an object, and makes every collection empty whatever it is given.
  if (isNull(value) || !isSingle(nested.nesting)) return undefined;
  const members = [...nested.block.members].map(([name, inner]) => [
    name,
    acceptedByTerraform(get(value, name), inner),
  ]);
  return object(Object.fromEntries(members));
}

import { get, mapChildren, type Value } from "./value.js";

const TYPE_KINDS: ReadonlySet<string> = new Set(["string", "number", "bool", "list", "set", "map", "tuple", "object"]);

/**
 * Whether a value looks like the `{"value": …, "type": …}` object that a state file has in a dynamic position.
 * Without a schema this is a guess, since a real object can have the same two attributes.
 */
export function isTypeWrapper(value: Value): boolean {
  if (!("entries" in value) || value.entries.size !== 2 || !value.entries.has("value")) return false;
  const type = get(value, "type");
  // A type is written as its kind, or as an array that starts with its kind.
  const typeKind = "items" in type ? type.items[0] : type;
  return typeKind?.kind === "string" && TYPE_KINDS.has(typeKind.value);
}

/** Removes the type wrappers from a value in a state file, so that it has the same paths as on the wire. */
export function withoutTypeWrappers(value: Value): Value {
  return mapChildren(value, (child) => withoutTypeWrappers(isTypeWrapper(child) ? get(child, "value") : child));
}

import { get, mapChildren, type Value } from "./value.js";

/** State files put a dynamic value beside its type. With no schema at hand, only its looks tell. */
export function isTypeWrapper(value: Value): boolean {
  if (!("entries" in value) || value.entries.size !== 2 || !value.entries.has("value")) return false;
  const type = get(value, "type");
  const head = "items" in type ? type.items[0] : type;
  return head?.kind === "string" && /^(string|number|bool|list|set|map|tuple|object)$/.test(head.value);
}

/** A value from a state file, with the paths that it has on the wire. */
export function withoutTypeWrappers(value: Value): Value {
  return mapChildren(value, (child) => withoutTypeWrappers(isTypeWrapper(child) ? get(child, "value") : child));
}

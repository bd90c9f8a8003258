import { compareText } from "../collections.js";
import { parseNumber } from "./number.js";
import { checkDepth, type Path, ValueError } from "./path.js";
import { memberType, type Type } from "./type.js";
import { entryStep, itemStep, NULL, number, typeOf, type Value } from "./value.js";

export interface ConformOptions {
  /** Set missing attributes to null. Without this, they are an error. */
  readonly fill?: boolean;
  /** Drop attributes that the type does not have. Without this, they are an error. */
  readonly drop?: boolean;
  /** Reads the wrapper that an encoding puts around a value in a dynamic position. */
  readonly unwrap?: (value: Value, path: Path) => Value;
  /** Supplies a value of `type` in place of a masked number or bool. */
  readonly unmask?: (id: number, type: Type) => Value;
}

/** Values of these kinds fit any type. */
const UNTYPED_KINDS: ReadonlySet<Value["kind"]> = new Set(["null", "unknown", "secret", "undecodable"]);

/**
 * Converts a value that was read without a schema to `type`: tuples become lists or sets, objects become maps, and
 * so on. Throws a ValueError with the path at which the value does not fit.
 */
export function conform(value: Value, type: Type, options: ConformOptions = {}, path: Path = []): Value {
  checkDepth(path);
  if (type.kind === "dynamic") {
    const unwrapped = options.unwrap?.(value, path) ?? value;
    const concreteType = typeOf(unwrapped);
    if (concreteType.kind === "dynamic") return unwrapped;
    return { ...conform(unwrapped, concreteType, options, path), type: concreteType };
  }

  if (value.kind === "secret" && options.unmask) return options.unmask(value.id, type);
  // Only a value in a dynamic position carries its type.
  const { type: _carriedType, ...withoutType } = value;
  if (UNTYPED_KINDS.has(value.kind)) return withoutType;
  switch (type.kind) {
    case "string":
    case "bool":
      if (value.kind === type.kind) return withoutType;
      break;
    case "number": {
      const text = value.kind === "number" || value.kind === "string" ? parseNumber(value.value) : undefined;
      if (text === undefined) break;
      return value.kind === "number" ? { ...withoutType, kind: "number", value: text } : number(text);
    }
    case "list":
    case "set":
    case "tuple":
      if ("items" in value) return { kind: type.kind, items: conformItems(value.items, type, options, path) };
      break;
    case "map":
    case "object":
      if ("entries" in value) return { kind: type.kind, entries: conformEntries(value.entries, type, options, path) };
      break;
  }
  throw new ValueError(path, `expected ${type.kind}, found ${value.kind}`);
}

/** Throws if `type` is a tuple with another number of elements. */
export function checkTupleLength(type: Type, length: number, path: Path): void {
  if (type.kind === "tuple" && type.elements.length !== length) {
    throw new ValueError(path, `expected a tuple of ${type.elements.length} elements, found ${length}`);
  }
}

function conformItems(items: readonly Value[], type: Type, options: ConformOptions, path: Path): Value[] {
  checkTupleLength(type, items.length, path);
  return items.map((item, index) =>
    conform(item, memberType(type, index) as Type, options, [...path, itemStep(type.kind, index)]),
  );
}

function conformEntries(
  entries: ReadonlyMap<string, Value>,
  type: Type,
  options: ConformOptions,
  path: Path,
): Map<string, Value> {
  const members = new Map<string, Value>();
  for (const [name, item] of entries) {
    const itemPath = [...path, entryStep(type.kind, name)];
    const itemType = memberType(type, name);
    if (itemType) members.set(name, conform(item, itemType, options, itemPath));
    else if (!options.drop) throw new ValueError(itemPath, "the schema has no such attribute");
  }
  return completeEntries(members, type, path, options.fill);
}

/** Puts members in name order. An object's missing attribute is an error or, with `fill`, null. */
export function completeEntries(members: Map<string, Value>, type: Type, path: Path, fill = false): Map<string, Value> {
  if (type.kind !== "object") return new Map([...members].sort(([a], [b]) => compareText(a, b)));
  const ordered = new Map<string, Value>();
  for (const name of type.attributes.keys()) {
    const member = members.get(name);
    if (!member && !fill) throw new ValueError([...path, name], "the attribute is missing");
    ordered.set(name, member ?? NULL);
  }
  return ordered;
}

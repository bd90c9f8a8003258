import { compareText } from "../collections.js";
import { parseNumber } from "./number.js";
import { checkDepth, ELEMENT, type Path, ValueError } from "./path.js";
import { memberType, type Type } from "./type.js";
import { NULL, typeOf, type Value } from "./value.js";

export interface ConformOptions {
  /** Give absent attributes null rather than refusing them. */
  readonly fill?: boolean;
  /** Drop attributes that the type lacks rather than refusing them. */
  readonly drop?: boolean;
  /** Reads the wrapper that an encoding puts around a value in a dynamic position. */
  readonly unwrap?: (value: Value, path: Path) => Value;
  /** Gives a value of `type` for a masked one that is not a string. */
  readonly unmask?: (id: number, type: Type) => Value;
}

/** Gives a value that was read without a type the kinds of `type`, or says where it does not fit. */
export function conform(value: Value, type: Type, options: ConformOptions = {}, path: Path = []): Value {
  checkDepth(path);
  if (type.kind === "dynamic") {
    const inner = options.unwrap?.(value, path) ?? value;
    const concrete = typeOf(inner);
    return concrete.kind === "dynamic" ? inner : { ...conform(inner, concrete, options, path), type: concrete };
  }

  if (value.kind === "secret" && options.unmask) return options.unmask(value.id, type);
  const { type: _carried, ...bare } = value;
  if (["null", "unknown", "secret", "undecodable"].includes(value.kind)) return bare;
  switch (type.kind) {
    case "string":
    case "bool":
      if (value.kind === type.kind) return bare;
      break;
    case "number": {
      const text = value.kind === "number" || value.kind === "string" ? parseNumber(value.value) : undefined;
      if (text !== undefined) return { kind: "number", value: text };
      break;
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

export function checkTupleLength(type: Type, length: number, path: Path): void {
  if (type.kind === "tuple" && type.elements.length !== length) {
    throw new ValueError(path, `expected a tuple of ${type.elements.length} elements, found ${length}`);
  }
}

function conformItems(items: readonly Value[], type: Type, options: ConformOptions, path: Path): Value[] {
  checkTupleLength(type, items.length, path);
  return items.map((item, index) =>
    conform(item, memberType(type, index) as Type, options, [...path, type.kind === "set" ? ELEMENT : index]),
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
    const itemPath = [...path, type.kind === "map" ? { key: name } : name];
    const itemType = memberType(type, name);
    if (itemType) members.set(name, conform(item, itemType, options, itemPath));
    else if (!options.drop) throw new ValueError(itemPath, "the schema has no such attribute");
  }
  return completeEntries(members, type, path, options.fill);
}

/** Puts members in name order, having checked that an object has all of its attributes. */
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

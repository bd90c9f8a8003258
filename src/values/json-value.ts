/** Converting between values and the JSON that state files and DynamicValues use. */
import { attempt } from "../errors.js";
import { conform } from "./conform.js";
import { type Json, JsonNumber } from "./json.js";
import { parseNumber } from "./number.js";
import { type Path, ValueError } from "./path.js";
import { MIN_SHARED_LENGTH, sharedText } from "./shared-text.js";
import { DYNAMIC, type Type, typeFromJson, typeToJson } from "./type.js";
import { isTypeWrapper } from "./type-wrapper.js";
import { bool, entriesOf, mapChildren, NULL, number, object, string, type Value } from "./value.js";

/** JSON as a value with no schema: arrays are tuples, and objects are objects. */
export function valueFromJson(json: Json): Value {
  if (json === null) return NULL;
  if (typeof json === "string") return string(json.length < MIN_SHARED_LENGTH ? json : sharedText(json));
  if (typeof json === "boolean") return bool(json);
  if (json instanceof JsonNumber) return number(parseNumber(json.text) ?? json.text);
  if (Array.isArray(json)) return { kind: "tuple", items: json.map(valueFromJson) };
  return { kind: "object", entries: new Map([...json].map(([name, member]) => [name, valueFromJson(member)])) };
}

/** The inverse of `valueFromJson`. A value in a dynamic position gets its type beside it, as in state. */
export function plainJson(value: Value, path: Path = []): Json {
  if (value.type) {
    const content = plainJson({ ...value, type: undefined }, path);
    return new Map([
      ["value", content],
      ["type", typeToJson(value.type)],
    ]);
  }
  if ("items" in value) return value.items.map((item, index) => plainJson(item, [...path, index]));
  if ("entries" in value) {
    return new Map([...value.entries].map(([name, member]) => [name, plainJson(member, [...path, name])]));
  }
  if (value.kind === "null") return null;
  if (value.kind === "number") return new JsonNumber(value.value);
  if (value.kind === "string" || value.kind === "bool") return value.value;
  throw new ValueError(path, `plain JSON cannot hold a value of kind ${value.kind}`);
}

/** Reads the `{"value": …, "type": …}` object that stands in a dynamic position. */
function unwrapDynamic(value: Value, path: Path): Value {
  if (value.kind === "null") return value;
  const content = entriesOf(value).get("value");
  const type = entriesOf(value).get("type");
  if (!content || !type) throw new ValueError(path, 'expected {"value": …, "type": …} for a dynamic value');
  return { ...content, type: typeFromJson(plainJson(type), path) };
}

/** Decodes the JSON encoding of a DynamicValue. As in core, an absent attribute is null. */
export function decodeJsonValue(json: Json, type: Type): Value {
  return conform(valueFromJson(json), type, { unwrap: unwrapDynamic, fill: true });
}

/**
 * Converts raw state to `type`, which may come from a later schema than the one that wrote it: attributes are added as
 * null or dropped as needed. Returns undefined if the state still does not fit.
 */
export function fitRawState(raw: Value, type: Type): Value | undefined {
  return attempt([ValueError], () => conform(raw, type, { unwrap: unwrapDynamic, fill: true, drop: true }));
}

/** The inverse of `fitRawState`. Unlike `plainJson`, it keeps what is masked. */
export function asRawState({ type, ...value }: Value): Value {
  if (type) return object({ value: asRawState(value), type: valueFromJson(typeToJson(type)) });
  const raw = mapChildren(value, asRawState);
  if ("items" in raw) return { kind: "tuple", items: raw.items };
  return "entries" in raw ? { kind: "object", entries: raw.entries } : raw;
}

/** For raw state that has no schema: each member that has its type beside it becomes a value of that type. */
export function withWrappersRead(raw: Value): Value {
  return mapChildren(raw, (member) => (isTypeWrapper(member) ? (fitRawState(member, DYNAMIC) ?? member) : member));
}

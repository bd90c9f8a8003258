/** Turns a `Value` into the bytes of a protobuf message. */
import { printJson } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { encodeMsgpack } from "../values/msgpack-encode.js";
import { asInt64 } from "../values/number.js";
import { type Path, parsePath, stepName, ValueError } from "../values/path.js";
import { DYNAMIC } from "../values/type.js";
import { childrenOf, entriesOf, itemsOf, textOf, type Value } from "../values/value.js";
import { writeAttributePath } from "./attribute-path.js";
import { ENUMS, MESSAGES } from "./descriptors.generated.js";
import { DYNAMIC_VALUE_FIELDS, fieldsOf, findField, holdsJson, holdsPath } from "./descriptors.js";
import { pack } from "./opaque-bytes.js";
import { MAP_ENTRY_FIELDS, type Payload, writeFields } from "./protobuf.js";
import {
  type CallContext,
  contextInside,
  holdsValue,
  type Place,
  placeOfField,
  placeOfMessage,
  type Side,
  slotOf,
  withPathPrefix,
} from "./slots.js";

type EncodedField = [id: number, payload: Payload];

/** The inverse of `decodeMessage`. Throws a ValueError with the path of whatever does not fit. */
export function encodeMessage(context: CallContext, side: Side, message: Value): Uint8Array {
  if (message.kind === "bytes") return message.bytes;
  return encodeFields(message, placeOfMessage(context, side));
}

function wrongKind(value: Value, expected: string, { path }: Place): ValueError {
  return new ValueError(path, `expected ${expected}, found ${value.kind}`);
}

function noSuchField(name: string, message: Place): ValueError {
  const names = fieldsOf(message.field.type).map((field) => field.name);
  return new ValueError([...message.path, name], `no such field; there are ${names.join(", ") || "none"}`);
}

function encodeFields(message: Value, place: Place): Uint8Array {
  if (message.kind === "undecodable") return pack(message.data, place.path);
  if (!("entries" in message)) throw wrongKind(message, "an object", place);

  const context = contextInside(place.context, message);
  const encoded = [...message.entries].flatMap(([name, value]): EncodedField[] => {
    if (name === "unknown_fields") return encodeUnknownFields(value, [...place.path, name]);
    const field = findField(place.field.type, name);
    if (!field) throw noSuchField(name, place);
    const payloads = encodeField(value, placeOfField(place, field, context));
    return payloads.map((payload) => [field.id, payload]);
  });
  return writeFields(encoded);
}

function encodeUnknownFields(fields: Value, path: Path): EncodedField[] {
  const encoded: EncodedField[] = [];
  for (const [id, items] of entriesOf(fields)) {
    for (const item of itemsOf(items)) {
      const integer = item.kind === "number" ? asInt64(item.value) : undefined;
      encoded.push([Number(id), integer ?? pack(item, path)]);
    }
  }
  return encoded;
}

/** One payload for each time that the field occurs on the wire. */
function encodeField(value: Value, place: Place): Payload[] {
  const { field } = place;
  if (field.label !== "repeated" && field.label !== "map") {
    // A null DynamicValue is a value, and is sent. Any other null means that the field is absent.
    const isAbsent = value.kind === "null" && !holdsValue(field);
    return isAbsent ? [] : [encodeOne(value, place)];
  }
  if (field.label === "map" && !("entries" in value)) throw wrongKind(value, "an object", place);
  if (field.label === "repeated" && !("items" in value)) throw wrongKind(value, "an array", place);

  return childrenOf(value).map(([step, item], index) => {
    const payload = encodeOne(item, { ...place, index, path: [...place.path, step] });
    if (field.label === "repeated") return payload;
    return writeFields([
      [MAP_ENTRY_FIELDS.key, Buffer.from(stepName(step) ?? "")],
      [MAP_ENTRY_FIELDS.value, payload],
    ]);
  });
}

/** Encodes a singular field, or one item of a repeated or map field. */
function encodeOne(value: Value, place: Place): Payload {
  const { field } = place;
  if (holdsValue(field)) return writeFields([[DYNAMIC_VALUE_FIELDS.msgpack, encodeDynamicValue(value, place)]]);
  if (holdsPath(field)) return writeAttributePath(parsePath(requireString(value, place)));
  if (field.type === "string") return Buffer.from(requireString(value, place));
  if (field.type === "bytes") return encodeBytes(value, place);
  if (field.type === "bool") return encodeBool(value, place);
  if (MESSAGES[field.type]) return encodeFields(value, place);
  return encodeIntegerOrEnum(value, place);
}

function requireString(value: Value, place: Place): string {
  if (value.kind !== "string") throw wrongKind(value, "a string", place);
  return value.value;
}

function encodeBytes(value: Value, { field, path }: Place): Uint8Array {
  if (value.kind === "undecodable") return pack(value.data, path);
  return holdsJson(field) ? Buffer.from(printJson(plainJson(value, path))) : pack(value, path);
}

function encodeBool(value: Value, place: Place): bigint {
  if (value.kind !== "bool") throw wrongKind(value, "true or false", place);
  return BigInt(value.value);
}

/** An enum may be given by name or by number. */
function encodeIntegerOrEnum(value: Value, place: Place): bigint {
  const enumNames = ENUMS[place.field.type] ?? {};
  const enumNumber = Object.entries(enumNames).find(([, name]) => name === textOf(value))?.[0] ?? "";
  const integer = asInt64(value.kind === "number" ? value.value : enumNumber);
  if (integer !== undefined) return integer;
  throw wrongKind(value, Object.values(enumNames).join(" or ") || "an integer", place);
}

function encodeDynamicValue(value: Value, place: Place): Uint8Array {
  // A malformed value from a provider is sent on with the bytes that it came with.
  if (value.kind === "undecodable") return pack(value.data, place.path);
  return withPathPrefix(place.path, () => {
    // A null with no type of its own needs no schema.
    if (value.kind === "null" && !value.type) return encodeMsgpack(value, DYNAMIC);
    return encodeMsgpack(value, slotOf(place.context, place.field.name, place.index).type);
  });
}

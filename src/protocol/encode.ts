import { printJson } from "../values/json.js";
import { plainJson } from "../values/json-value.js";
import { encodeMsgpack } from "../values/msgpack-encode.js";
import { asInt64 } from "../values/number.js";
import { isElement, parsePath, type Step, stepName, ValueError } from "../values/path.js";
import { DYNAMIC } from "../values/type.js";
import { childrenOf, entriesOf, itemsOf, textOf, type Value } from "../values/value.js";
import { holdsJson } from "./decode.js";
import { ENUMS, MESSAGES } from "./descriptors.generated.js";
import { pack } from "./opaque-bytes.js";
import { writeFields } from "./protobuf.js";
import { type CallContext, contextFor, type Place, type Side, shortName, slotOf } from "./slots.js";

type Payload = bigint | Uint8Array;

/** The inverse of `decodeMessage`. Throws a ValueError with the path of whatever does not fit. */
export function encodeMessage(context: CallContext, side: Side, message: Value): Uint8Array {
  if (message.kind === "bytes") return message.bytes;
  return encodeFields(message, {
    field: { id: 0, name: side, type: context.method[side] },
    index: 0,
    path: [],
    context,
  });
}

function wrongKind(value: Value, expected: string, { path }: Place): ValueError {
  return new ValueError(path, `expected ${expected}, found ${value.kind}`);
}

function encodeFields(message: Value, place: Place): Uint8Array {
  if (message.kind === "undecodable") return pack(message.data, place.path);
  if (!("entries" in message)) throw wrongKind(message, "an object", place);
  const context = contextFor(place.context, textOf(message, "type_name"));
  const fields = MESSAGES[place.field.type] ?? [];
  return writeFields(
    [...message.entries].flatMap(([name, value]): [number, Payload][] => {
      const path = [...place.path, name];
      if (name === "unknown_fields") return encodeUnknownFields(value, { ...place, path });
      const field = fields.find((each) => each.name === name);
      if (!field)
        throw new ValueError(path, `no such field; there are ${fields.map((each) => each.name).join(", ") || "none"}`);
      return encodeField(value, { field, index: 0, path, context }).map((payload) => [field.id, payload]);
    }),
  );
}

function encodeUnknownFields(fields: Value, { path }: Place): [number, Payload][] {
  return [...entriesOf(fields)].flatMap(([id, items]) =>
    itemsOf(items).map((item): [number, Payload] => [
      Number(id),
      (item.kind === "number" ? asInt64(item.value) : undefined) ?? pack(item, path),
    ]),
  );
}

function encodeField(value: Value, place: Place): Payload[] {
  const { label, type } = place.field;
  if (label !== "repeated" && label !== "map") {
    return value.kind === "null" && shortName(type) !== "DynamicValue" ? [] : [encodeOne(value, place)];
  }
  if (!((label === "map" ? "entries" : "items") in value))
    throw wrongKind(value, label === "map" ? "an object" : "an array", place);
  return childrenOf(value).map(([step, item], index) => {
    const payload = encodeOne(item, { ...place, index, path: [...place.path, step] });
    if (label === "repeated") return payload;
    return writeFields([
      [1, Buffer.from(stepName(step) ?? "")],
      [2, payload],
    ]);
  });
}

function encodeOne(value: Value, place: Place): Payload {
  const { field, path } = place;
  if (shortName(field.type) === "DynamicValue") return writeFields([[1, encodeDynamicValue(value, place)]]);
  if (field.type === "bytes") {
    if (value.kind === "undecodable") return pack(value.data, path);
    return holdsJson(field) ? Buffer.from(printJson(plainJson(value, path))) : pack(value, path);
  }
  if (field.type === "string" || shortName(field.type) === "AttributePath") {
    if (value.kind !== "string") throw wrongKind(value, "a string", place);
    if (field.type === "string") return Buffer.from(value.value);
    return writeFields(parsePath(value.value).map((step) => [1, encodeStep(step)]));
  }
  if (MESSAGES[field.type]) return encodeFields(value, place);
  if (field.type === "bool") {
    if (value.kind !== "bool") throw wrongKind(value, "true or false", place);
    return BigInt(value.value);
  }
  const names = Object.entries(ENUMS[field.type] ?? {});
  const digits = value.kind === "number" ? value.value : names.find(([, name]) => name === textOf(value))?.[0];
  const integer = asInt64(digits ?? "");
  if (integer === undefined) throw wrongKind(value, names.map(([, name]) => name).join(" or ") || "an integer", place);
  return integer;
}

function encodeStep(step: Step): Uint8Array {
  if (typeof step === "number") return writeFields([[3, BigInt(step)]]);
  return writeFields(isElement(step) ? [] : [[typeof step === "string" ? 1 : 2, Buffer.from(stepName(step) ?? "")]]);
}

function encodeDynamicValue(value: Value, { context, field, index, path }: Place): Uint8Array {
  // A provider's malformed answer goes out as it came.
  if (value.kind === "undecodable") return pack(value.data, path);
  try {
    const isBareNull = value.kind === "null" && !value.type;
    return encodeMsgpack(value, isBareNull ? DYNAMIC : slotOf(context, field.name, index).type);
  } catch (error) {
    throw error instanceof ValueError ? new ValueError([...path, ...error.path], error.reason) : error;
  }
}

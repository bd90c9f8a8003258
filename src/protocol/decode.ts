/** Turns the bytes of a protobuf message into a `Value`, using the descriptors and the provider's schemas. */
import { compareText, ensure, groupBy } from "../collections.js";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import { parseJson } from "../values/json.js";
import { decodeJsonValue, valueFromJson } from "../values/json-value.js";
import { type Annotation, decodeMsgpack } from "../values/msgpack-decode.js";
import { formatPath, MAX_DEPTH, ValueError } from "../values/path.js";
import { bool, bytes, list, NULL, number, string, type Value } from "../values/value.js";
import { readAttributePath } from "./attribute-path.js";
import { ENUMS } from "./descriptors.generated.js";
import { DYNAMIC_VALUE_FIELDS, type Field, fieldsOf, findField, holdsJson, holdsPath } from "./descriptors.js";
import { type Method, methodAt } from "./methods.js";
import { unpack } from "./opaque-bytes.js";
import { fieldData, MAP_ENTRY_FIELDS, readFields, readMapEntry, type WireField } from "./protobuf.js";
import { NO_SCHEMA, type SchemaSource } from "./schema.js";
import {
  type CallContext,
  contextFor,
  holdsValue,
  NAME_FIELDS,
  type Place,
  placeOfField,
  placeOfMessage,
  type Side,
  slotOf,
} from "./slots.js";

/**
 * Called for each MessagePack value in a message. It returns a listener, which is told what each of the bytes means.
 */
export type Annotator = (place: Place, data: Buffer) => (note: Annotation) => void;

/** Each level of a schema takes up to three steps of a path: `block_types`, an index and `block`. */
const MAX_MESSAGE_DEPTH = MAX_DEPTH * 3;
const VARINT_TYPES: ReadonlySet<string> = new Set(["bool", "int32", "uint32", "int64"]);
const MSGPACK_NIL = 0xc0;

/** The top-level fields of a message, or none if it is not valid protobuf. */
function readFieldsIfValid(data: Uint8Array): WireField[] {
  return attempt([TfwireError], () => readFields(data)) ?? [];
}

/** The resource type, action or function that a request names, or "". It does not decode the request's values. */
export function peekTypeName(method: Method, request: Uint8Array | undefined): string {
  const field = fieldsOf(method.request).find(({ name }) => NAME_FIELDS.includes(name) || name === "meta");
  if (!field || !request) return "";
  const data = fieldData(readFieldsIfValid(request), field.id);
  if (!data) return "";
  if (field.name !== "meta") return data.toString();

  // WriteStateBytes has the name one level down.
  const inner = findField(field.type, "type_name");
  return fieldData(readFieldsIfValid(data), inner?.id ?? 0)?.toString() ?? "";
}

/**
 * Decodes a message into an object of its fields, with each DynamicValue replaced by its value. Empty
 * fields are left out. It never throws: what cannot be decoded keeps its bytes, with the reason.
 */
export function decodeMessage(context: CallContext, side: Side, data: Uint8Array, annotator?: Annotator): Value {
  if (context.method.kind === "unknown") return bytes(data);
  return orUndecodable(data, () => decodeFields(data, placeOfMessage(context, side), annotator));
}

/** The result of `decode` or, if that fails, a value that shows the user the bytes and the reason. */
export function orUndecodable(data: Uint8Array, decode: () => Value): Value {
  try {
    return decode();
  } catch (error) {
    const path = error instanceof ValueError ? formatPath(error.path) : "";
    const reason = error instanceof ValueError ? error.reason : reasonOf(error);
    return { kind: "undecodable", data: bytes(data), path, reason };
  }
}

function decodeFields(data: Uint8Array, place: Place, annotator?: Annotator): Value {
  if (place.path.length > MAX_MESSAGE_DEPTH) throw new TfwireError("the message is nested too deeply");
  const unread = groupBy(readFields(data), ({ id }) => id);

  const entries = new Map<string, Value>();
  let { context } = place;
  for (const field of fieldsOf(place.field.type)) {
    const occurrences = unread.get(field.id) ?? [];
    unread.delete(field.id);
    const value = decodeField(occurrences, placeOfField(place, field, context), annotator);
    if (value) entries.set(field.name, value);
    if (field.name === "type_name" && value?.kind === "string") context = contextFor(context, value.value);
  }
  if (unread.size > 0) entries.set("unknown_fields", decodeUnknownFields(unread));
  return { kind: "object", entries };
}

/** Fields that `proto/` does not describe are kept by number, so that the message can be encoded again. */
function decodeUnknownFields(fields: ReadonlyMap<number, readonly WireField[]>): Value {
  const entries = new Map<string, Value>();
  for (const [id, occurrences] of fields) {
    const items = occurrences.map(({ integer, data }) => (integer === undefined ? bytes(data) : number(integer)));
    entries.set(String(id), list(items));
  }
  return { kind: "object", entries };
}

function decodeField(occurrences: readonly WireField[], place: Place, annotator?: Annotator): Value | undefined {
  const last = occurrences.at(-1);
  if (!last) return isStateVersion(place) ? number(0) : undefined;
  if (place.field.label === "map") return decodeMap(occurrences, place);
  if (place.field.label !== "repeated") return decodeOne(last, place, annotator);

  const items = occurrences.map((item, index) => {
    const itemPlace = { ...place, index, path: [...place.path, index] };
    return decodeOne(item, itemPlace, annotator);
  });
  return list(items);
}

/** Protobuf does not send a zero, but a reader needs to see that a state has schema version 0. */
function isStateVersion(place: Place): boolean {
  const { type, label, name } = place.field;
  return type === "int64" && !label && name.endsWith("version") && !isInSchemaCall(place);
}

function isInSchemaCall({ context }: Place): boolean {
  return context.method.role === "schema";
}

function decodeMap(occurrences: readonly WireField[], place: Place): Value {
  const wireEntries = occurrences.map(({ data }) => readMapEntry(data));
  wireEntries.sort(([a], [b]) => compareText(a, b));

  const entries = new Map<string, Value>();
  for (const [key, data] of wireEntries) {
    const decode = (): Value =>
      decodeOne({ id: MAP_ENTRY_FIELDS.value, data }, { ...place, path: [...place.path, { key }] });
    entries.set(key, isInSchemaCall(place) ? decodeLazily(data, decode) : decode());
  }
  return { kind: "map", entries };
}

/** A message that is decoded on first use. A large provider has thousands of schemas, and a run uses few of them. */
function decodeLazily(data: Uint8Array, decode: () => Value): Value {
  let entries: ReadonlyMap<string, Value> | undefined;
  const decodeEntries = (): ReadonlyMap<string, Value> => {
    const message = orUndecodable(data, decode);
    return "entries" in message ? message.entries : new Map([["message", message]]);
  };
  return {
    kind: "object",
    get entries() {
      entries ??= decodeEntries();
      return entries;
    },
  };
}

/** Decodes a singular field, or one item of a repeated or map field. */
function decodeOne({ integer, data }: WireField, place: Place, annotator?: Annotator): Value {
  const { field } = place;
  const expectsVarint = VARINT_TYPES.has(field.type) || ENUMS[field.type] !== undefined;
  const isVarint = integer !== undefined;
  if (isVarint !== expectsVarint) throw new ValueError(place.path, "the field has the wrong wire type");

  if (isVarint) return decodeVarint(integer, field);
  if (field.type === "string") return string(data.toString());
  if (holdsJson(field)) return orUndecodable(data, () => valueFromJson(parseJson(data.toString())));
  if (field.type === "bytes") return unpack(data);
  if (holdsValue(field)) return decodeDynamicValue(data, place, annotator);
  if (holdsPath(field)) return string(formatPath(readAttributePath(data)));
  return decodeFields(data, place, annotator);
}

function decodeVarint(integer: bigint, field: Field): Value {
  if (field.type === "bool") return bool(integer !== 0n);
  const enumName = ENUMS[field.type]?.[Number(integer)];
  return enumName ? string(enumName) : number(integer);
}

/** A DynamicValue holds either MessagePack or JSON. MessagePack is used if it has both. */
function decodeDynamicValue(message: Buffer, place: Place, annotator?: Annotator): Value {
  const fields = readFields(message);
  const msgpack = fieldData(fields, DYNAMIC_VALUE_FIELDS.msgpack);
  const isMsgpack = Boolean(msgpack?.length);
  const data = isMsgpack ? msgpack : fieldData(fields, DYNAMIC_VALUE_FIELDS.json);
  // A null needs no schema.
  if (!data?.length || (data.length === 1 && data[0] === MSGPACK_NIL)) return NULL;

  return orUndecodable(data, () => {
    const annotate = isMsgpack ? annotator?.(place, data) : undefined;
    const { type } = slotOf(place.context, place.field.name, place.index);
    return isMsgpack ? decodeMsgpack(data, type, annotate) : decodeJsonValue(parseJson(data.toString()), type);
  });
}

/** Reads schemas from the bytes of a response of the method at `path`. It decodes only those that are asked for. */
export function schemaSourceFromBytes(path: string, data: Uint8Array): SchemaSource {
  const context: CallContext = { method: methodAt(path), schemas: NO_SCHEMA, typeName: "" };
  const wireFields = readFieldsIfValid(data);
  const mapsByField = new Map<Field, Map<string, Buffer>>();

  const mapEntries = (field: Field): Map<string, Buffer> =>
    ensure(mapsByField, field, () => {
      const occurrences = wireFields.filter(({ id }) => id === field.id);
      return new Map(occurrences.map((entry) => readMapEntry(entry.data)));
    });

  return {
    names: (fieldName) => {
      const field = findField(context.method.response, fieldName);
      return field ? [...mapEntries(field).keys()] : [];
    },
    read: (fieldName, name) => {
      const field = findField(context.method.response, fieldName);
      if (!field) return undefined;
      const message = name === undefined ? fieldData(wireFields, field.id) : mapEntries(field).get(name);
      return message && decodeFields(message, { field, index: 0, path: [], context });
    },
  };
}

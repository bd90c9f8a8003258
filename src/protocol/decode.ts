import { append, compareText, ensure } from "../collections.js";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";
import { parseJson } from "../values/json.js";
import { decodeJsonValue, untyped } from "../values/json-value.js";
import { type Annotation, decodeMsgpack } from "../values/msgpack-decode.js";
import { ELEMENT, formatPath, MAX_DEPTH, type Path, type Step, ValueError } from "../values/path.js";
import { bool, bytes, list, NULL, number, string, type Value } from "../values/value.js";
import { ENUMS, MESSAGES } from "./descriptors.generated.js";
import type { Field } from "./descriptors.js";
import { type Method, methodAt } from "./methods.js";
import { unpack } from "./opaque-bytes.js";
import { fieldData, readFields, readMapEntry, type WireField } from "./protobuf.js";
import { NO_SCHEMA, type SchemaSource } from "./schema.js";
import { type CallContext, contextFor, NAME_FIELDS, type Place, type Side, shortName, slotOf } from "./slots.js";

/** Told of each MessagePack value in a message. Returns the listener for that value's bytes. */
export type Annotator = (place: Place, data: Buffer) => (note: Annotation) => void;

/** The subject that a request names, read without decoding its values. */
export function peekTypeName(method: Method, request: Uint8Array | undefined): string {
  const fields = MESSAGES[method.request] ?? [];
  const wire = (request && attemptAnything(() => readFields(request))) ?? [];
  const named = fields.find((field) => NAME_FIELDS.includes(field.name) || field.name === "meta");
  const data = named && fieldData(wire, named.id);
  return (named?.name === "meta" && data ? attemptAnything(() => readMapEntry(data)[0]) : data?.toString()) ?? "";
}

/**
 * Decodes a message into an object of its fields, with each DynamicValue replaced by its value. Empty
 * fields are left out. It never throws: what cannot be decoded keeps its bytes, with the reason.
 */
export function decodeMessage(context: CallContext, side: Side, data: Uint8Array, annotator?: Annotator): Value {
  if (context.method.role === "unknown") return bytes(data);
  const field = { id: 0, name: side, type: context.method[side] };
  return orUndecodable(data, () => decodeFields(data, { field, index: 0, path: [], context }, annotator));
}

function orUndecodable(data: Uint8Array, decode: () => Value): Value {
  try {
    return decode();
  } catch (error) {
    const [path, reason] = error instanceof ValueError ? [formatPath(error.path), error.reason] : ["", reasonOf(error)];
    return { kind: "undecodable", data: bytes(data), path, reason };
  }
}

function decodeFields(data: Uint8Array, place: Place, annotator?: Annotator): Value {
  if (place.path.length > MAX_DEPTH * 3) throw new TfwireError("the message is nested too deeply");
  const wire = new Map<number, WireField[]>();
  for (const each of readFields(data)) append(wire, each.id, each);

  const entries = new Map<string, Value>();
  let { context } = place;
  for (const field of MESSAGES[place.field.type] ?? []) {
    const found = wire.get(field.id) ?? [];
    wire.delete(field.id);
    const value = decodeField(found, { field, index: 0, path: [...place.path, field.name], context }, annotator);
    if (value) entries.set(field.name, value);
    if (field.name === "type_name" && value?.kind === "string") context = contextFor(context, value.value);
  }
  if (wire.size > 0) {
    const unknown = [...wire].map(([id, found]): [string, Value] => [String(id), list(found.map(decodeUnknownField))]);
    entries.set("unknown_fields", { kind: "object", entries: new Map(unknown) });
  }
  return { kind: "object", entries };
}

function decodeUnknownField({ integer, data }: WireField): Value {
  return integer === undefined ? bytes(data) : number(integer);
}

function decodeField(found: readonly WireField[], place: Place, annotator?: Annotator): Value | undefined {
  const { field } = place;
  const last = found.at(-1);
  if (!last)
    return field.type === "int64" && !field.label && field.name.endsWith("version") && !isSchema(place)
      ? number(0)
      : undefined;
  if (field.label === "repeated") {
    return list(
      found.map((item, index) => decodeOne(item, { ...place, index, path: [...place.path, index] }, annotator)),
    );
  }
  if (field.label !== "map") return decodeOne(last, place, annotator);
  const entries = found
    .map((entry) => readMapEntry(entry.data))
    .sort(([a], [b]) => compareText(a, b))
    .map(([key, data]): [string, Value] => {
      const decode = (): Value => decodeOne({ id: 2, data }, { ...place, path: [...place.path, { key }] });
      return [key, isSchema(place) ? onDemand(data, decode) : decode()];
    });
  return { kind: "map", entries: new Map(entries) };
}

/** A message that is decoded when it is first looked into. A large provider has thousands of schemas, and a run uses a few. */
function onDemand(data: Uint8Array, decode: () => Value): Value {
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

function isSchema({ context }: Place): boolean {
  return context.method.role === "schema";
}

function decodeOne({ integer, data }: WireField, place: Place, annotator?: Annotator): Value {
  const { field } = place;
  const names = ENUMS[field.type];
  const isVarint = names !== undefined || ["bool", "int32", "uint32", "int64"].includes(field.type);
  if (isVarint !== (integer !== undefined)) throw new ValueError(place.path, "the field has the wrong wire type");
  if (integer !== undefined) {
    const name = names?.[Number(integer)];
    return field.type === "bool" ? bool(integer !== 0n) : name ? string(name) : number(integer);
  }
  if (field.type === "string") return string(data.toString());
  if (field.type === "bytes")
    return holdsJson(field) ? orUndecodable(data, () => untyped(parseJson(data.toString()))) : unpack(data);
  if (shortName(field.type) === "DynamicValue") return decodeDynamicValue(data, place, annotator);
  if (shortName(field.type) === "AttributePath") return string(formatPath(readAttributePath(data)));
  return decodeFields(data, place, annotator);
}

/** Type constraints and raw state are bytes on the wire, and always JSON. */
export function holdsJson(field: Field): boolean {
  return field.type === "bytes" && (field.name === "type" || field.name === "json");
}

function decodeDynamicValue(message: Buffer, place: Place, annotator?: Annotator): Value {
  const fields = readFields(message);
  const [msgpack, json] = [fieldData(fields, 1), fieldData(fields, 2)];
  const data = msgpack?.length ? msgpack : json;
  if (!data?.length || (data.length === 1 && data[0] === 0xc0)) return NULL;
  return orUndecodable(data, () => {
    const annotate = data === msgpack ? annotator?.(place, data) : undefined;
    const { type } = slotOf(place.context, place.field.name, place.index);
    return data === msgpack ? decodeMsgpack(data, type, annotate) : decodeJsonValue(parseJson(data.toString()), type);
  });
}

function readAttributePath(message: Buffer): Path {
  return readFields(message).map(({ data }): Step => {
    const selector = readFields(data).at(-1);
    if (selector?.id === 1) return selector.data.toString();
    if (selector?.id === 2) return { key: selector.data.toString() };
    return selector?.integer === undefined ? ELEMENT : Number(selector.integer);
  });
}

/** A source over the bytes of a schema answer. It decodes only the entries that are asked for. */
export function wireSource(path: string, data: Uint8Array): SchemaSource {
  const context: CallContext = { method: methodAt(path), schemas: NO_SCHEMA, typeName: "" };
  const wire = attemptAnything(() => readFields(data)) ?? [];
  const maps = new Map<Field | undefined, Map<string, Buffer>>();
  const fieldNamed = (name: string): Field | undefined =>
    MESSAGES[context.method.response]?.find((field) => field.name === name);
  const mapOf = (field: Field | undefined): Map<string, Buffer> =>
    ensure(
      maps,
      field,
      () => new Map(wire.filter(({ id }) => id === field?.id).map((entry) => readMapEntry(entry.data))),
    );
  return {
    names: (field) => [...mapOf(fieldNamed(field)).keys()],
    read: (fieldName, name) => {
      const field = fieldNamed(fieldName);
      const message = field && (name === undefined ? fieldData(wire, field.id) : mapOf(field).get(name));
      return field && message && decodeFields(message, { field, index: 0, path: [], context });
    },
  };
}

/**
 * The notation: values as JSON, for `--json` and fixtures. What JSON cannot express is an object with a tag, which is a
 * key that starts with `$`, as in `{"$unknown": {}}`. A real key that starts with `$` gets a second `$`.
 */
import { type Json, JsonNumber, jsonAt, jsonText, type Printable, printJson } from "./json.js";
import { valueFromJson } from "./json-value.js";
import { isInfinite, parseNumber } from "./number.js";
import { type EncodedNumber, type NumberFormat, numberSentAs, signedText } from "./number-encoding.js";
import { type Path, ValueError } from "./path.js";
import { masked } from "./template.js";
import { typeFromJson, typeToJson } from "./type.js";
import { asBuffer, type Bound, bytes, number, type Packing, type Part, type Refinements, type Value } from "./value.js";

export interface NotationOptions {
  /**
   * Also write what is needed to encode the value again: dynamic types, the templates of masked strings, and the format
   * of a number that was not sent in its default one.
   */
  readonly lossless?: boolean;
}

/** A value in the notation, ready for `printJson`. */
export function toNotation(value: Value, options: NotationOptions = {}): Printable {
  const content = contentNotation(value, options);
  if (!options.lossless || !value.type) return content;
  const isTypeImplied = value.kind === "bool" || value.kind === "string" || value.kind === "number";
  return isTypeImplied ? content : { $type: typeToJson(value.type), $value: content };
}

function escapeKey(key: string): string {
  return key.startsWith("$") ? `$${key}` : key;
}

function unescapeKey(key: string): string {
  return key.startsWith("$") ? key.slice(1) : key;
}

function isTag(key: string): boolean {
  return key.startsWith("$") && !key.startsWith("$$");
}

function contentNotation(value: Value, options: NotationOptions): Printable {
  switch (value.kind) {
    case "null":
      return null;
    case "bool":
      return value.value;
    case "number":
      return numberNotation(value, options);
    case "string":
      return value.template && options.lossless ? { $template: value.template } : value.value;
    case "unknown":
      return { $unknown: refinementsNotation(value.refinements, options) };
    case "secret":
      return { $secret: value.id };
    case "bytes":
      return { $bytes: asBuffer(value.bytes).toString("base64") };
    case "packed":
      return { [`$${value.packing}`]: toNotation(value.content, options) };
    case "undecodable":
      return { $undecodable: { path: value.path, reason: value.reason, data: toNotation(value.data, options) } };
    case "map":
    case "object":
      return new Map([...value.entries].map(([name, item]) => [escapeKey(name), toNotation(item, options)]));
    default:
      return value.items.map((item) => toNotation(item, options));
  }
}

function numberNotation(sent: EncodedNumber, { lossless }: NotationOptions): Printable {
  if (isInfinite(sent.value)) return { $number: sent.value };
  if (lossless && sent.encoding) return { [`$${sent.encoding.format}`]: new JsonNumber(signedText(sent)) };
  return new JsonNumber(sent.value);
}

function boundNotation(bound: Bound | undefined, options: NotationOptions): Printable | undefined {
  return bound && { value: numberNotation(bound, options), inclusive: bound.inclusive };
}

function refinementsNotation(refinements: Refinements, options: NotationOptions): Printable {
  const { nullable, prefix, min, max, minLength, maxLength } = refinements;
  return {
    nullable,
    prefix,
    min: boundNotation(min, options),
    max: boundNotation(max, options),
    min_length: minLength,
    max_length: maxLength,
  };
}

/** A value in the notation, as one line of text. */
export function formatNotation(value: Value, options?: NotationOptions): string {
  return printJson(toNotation(value, options));
}

/** The notation for one side of a comparison, which may have no such key or element. */
export function optionalNotation(value: Value | undefined): Printable {
  return value ? toNotation(value) : { $absent: true };
}

/** The inverse of `toNotation`. Collections come back as tuples and objects, which `conform` can give their types. */
export function fromNotation(json: Json, path: Path = []): Value {
  if (Array.isArray(json)) {
    return { kind: "tuple", items: json.map((item, index) => fromNotation(item, [...path, index])) };
  }
  if (json instanceof JsonNumber && parseNumber(json.text) === undefined) {
    throw new ValueError(path, "the number is too large");
  }
  if (!(json instanceof Map)) return valueFromJson(json);

  const tag = json.has("$value") ? "$value" : [...json.keys()].find(isTag);
  if (tag !== undefined) return readTagged(json, tag, path);
  const entries = new Map<string, Value>();
  for (const [key, member] of json) entries.set(unescapeKey(key), fromNotation(member, [...path, key]));
  return { kind: "object", entries };
}

/** Reads what is under a tag, and returns undefined if that is malformed. `tagged` is the object that has the tag. */
type TagReader = (body: Json, path: Path, tagged: Map<string, Json>) => Value | undefined;

function packedReader(packing: Packing): TagReader {
  return (body, path) => ({ kind: "packed", packing, content: fromNotation(body, path) });
}

function numberReader(format: NumberFormat): TagReader {
  return (body) => {
    const sent = body instanceof JsonNumber ? numberSentAs(format, body.text) : undefined;
    return sent && { kind: "number", ...sent };
  };
}

const TAG_READERS: ReadonlyMap<string, TagReader> = new Map<string, TagReader>([
  ["$unknown", readUnknown],
  ["$number", (body) => (body === "Infinity" || body === "-Infinity" ? number(body) : undefined)],
  ["$integer", numberReader("integer")],
  ["$float", numberReader("float")],
  ["$decimal", numberReader("decimal")],
  ["$secret", (body) => (isCount(body) ? { kind: "secret", id: Number(body.text) } : undefined)],
  ["$bytes", (body) => (isBase64(body) ? bytes(Buffer.from(body, "base64")) : undefined)],
  ["$template", (body, path) => masked(readParts(body, path))],
  ["$text", packedReader("text")],
  ["$json", packedReader("json")],
  ["$base64_json", packedReader("base64_json")],
  ["$undecodable", readUndecodable],
  ["$value", (body, path, tagged) => ({ ...fromNotation(body, path), type: typeFromJson(tagged.get("$type"), path) })],
]);

function readTagged(tagged: Map<string, Json>, tag: string, path: Path): Value {
  const read = TAG_READERS.get(tag);
  if (!read) throw new ValueError(path, `${tag} means nothing here; a real key that starts with $ needs a second $`);
  // `$value` has `$type` beside it. Every other tag stands alone.
  const expectedSize = tag === "$value" ? 2 : 1;
  const value = tagged.size === expectedSize ? read(tagged.get(tag) ?? null, path, tagged) : undefined;
  if (!value) throw new ValueError(path, `this ${tag} object is malformed`);
  return value;
}

/** Whether JSON is a whole number, not negative, and small enough for a JavaScript number. */
function isCount(json: Json | undefined): json is JsonNumber {
  return json instanceof JsonNumber && /^\d{1,15}$/.test(json.text);
}

function isBase64(json: Json | undefined): json is string {
  return typeof json === "string" && /^[A-Za-z0-9+/]*={0,2}$/.test(json);
}

function readUndecodable(body: Json, path: Path): Value {
  return {
    kind: "undecodable",
    path: jsonText(body, "path") ?? "",
    reason: jsonText(body, "reason") ?? "",
    data: fromNotation(jsonAt(body, "data") ?? null, path),
  };
}

function readUnknown(body: Json, path: Path): Value | undefined {
  if (!(body instanceof Map)) return undefined;
  const refinements: Refinements = {};
  for (const [name, json] of body) Object.assign(refinements, readRefinement(name, json, path));
  return { kind: "unknown", refinements };
}

function readRefinement(name: string, json: Json, path: Path): Refinements {
  if (name === "nullable" && typeof json === "boolean") return { nullable: json };
  if (name === "prefix" && typeof json === "string") return { prefix: json };
  if (name === "min_length" && isCount(json)) return { minLength: Number(json.text) };
  if (name === "max_length" && isCount(json)) return { maxLength: Number(json.text) };
  if (name === "min" || name === "max") {
    const limit = fromNotation(jsonAt(json, "value") ?? null, path);
    const inclusive = jsonAt(json, "inclusive") === true;
    if (limit.kind === "number") return { [name]: { value: limit.value, encoding: limit.encoding, inclusive } };
  }
  throw new ValueError(path, `the refinement ${JSON.stringify(name)} is unknown or malformed`);
}

function readParts(json: Json | undefined, path: Path): Part[] {
  if (!Array.isArray(json)) throw new ValueError(path, "a template is an array of parts");
  return json.map((part) => readPart(part, path));
}

function readPart(json: Json, path: Path): Part {
  if (typeof json === "string") return json;
  const secret = jsonAt(json, "secret");
  if (isCount(secret)) return { secret: Number(secret.text) };
  const data = jsonAt(json, "bytes");
  if (isBase64(data)) return { bytes: data };
  const encoding = jsonText(json, "encoding");
  if (encoding !== undefined) return { encoding, of: readParts(jsonAt(json, "of"), path) };
  throw new ValueError(path, 'a template part is text, {"secret": ID}, {"bytes": …} or {"encoding": …, "of": […]}');
}

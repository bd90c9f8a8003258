/** Values as JSON, for `--json` and fixtures. Whatever JSON lacks is an object with a `$` key. */
import { type Json, JsonNumber, jsonAt, jsonText, type Printable, printJson } from "./json.js";
import { untyped } from "./json-value.js";
import { isInfinite, parseNumber } from "./number.js";
import { type Path, ValueError } from "./path.js";
import { masked } from "./template.js";
import { typeFromJson, typeToJson } from "./type.js";
import { asBuffer, type Bound, bytes, number, type Packing, type Part, type Refinements, type Value } from "./value.js";

export interface NotationOptions {
  /** Also write what is needed to encode the value again: dynamic types and the templates of masked strings. */
  readonly lossless?: boolean;
}

export function toNotation(value: Value, options: NotationOptions = {}): Printable {
  const content = contentNotation(value, options);
  const isEvident = value.kind === "bool" || value.kind === "string" || value.kind === "number";
  return options.lossless && value.type && !isEvident ? { $type: typeToJson(value.type), $value: content } : content;
}

function contentNotation(value: Value, options: NotationOptions): Printable {
  switch (value.kind) {
    case "null":
      return null;
    case "bool":
      return value.value;
    case "number":
      return numberNotation(value.value);
    case "string":
      return value.template && options.lossless ? { $template: value.template } : value.value;
    case "unknown":
      return { $unknown: refinementsNotation(value.refinements) };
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
      return new Map(
        [...value.entries].map(([name, item]) => [name.replace(/^\$/, "$$$$"), toNotation(item, options)]),
      );
    default:
      return value.items.map((item) => toNotation(item, options));
  }
}

function numberNotation(text: string): Printable {
  return isInfinite(text) ? { $number: text } : new JsonNumber(text);
}

function refinementsNotation({ nullable, prefix, min, max, minLength, maxLength }: Refinements): Printable {
  const bound = (limit: Bound | undefined): Printable | undefined =>
    limit && { value: numberNotation(limit.value), inclusive: limit.inclusive };
  return { nullable, prefix, min: bound(min), max: bound(max), min_length: minLength, max_length: maxLength };
}

export function formatNotation(value: Value, options?: NotationOptions): string {
  return printJson(toNotation(value, options));
}

type Reader = (body: Json, path: Path, whole: Map<string, Json>) => Value | undefined;

const packed =
  (packing: Packing): Reader =>
  (body, path) => ({ kind: "packed", packing, content: fromNotation(body, path) });

/** Each returns undefined for a body of the wrong shape. */
const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  [
    "$unknown",
    (body, path) => (body instanceof Map ? { kind: "unknown", refinements: readRefinements(body, path) } : undefined),
  ],
  ["$number", (body) => (body === "Infinity" || body === "-Infinity" ? number(body) : undefined)],
  ["$secret", (body) => (isCount(body) ? { kind: "secret", id: Number(body.text) } : undefined)],
  ["$bytes", (body) => (isBase64(body) ? bytes(Buffer.from(body, "base64")) : undefined)],
  ["$template", (body, path) => masked(readParts(body, path))],
  ["$text", packed("text")],
  ["$json", packed("json")],
  ["$base64_json", packed("base64_json")],
  [
    "$undecodable",
    (body, path) => ({
      kind: "undecodable",
      path: jsonText(body, "path") ?? "",
      reason: jsonText(body, "reason") ?? "",
      data: fromNotation(jsonAt(body, "data") ?? null, path),
    }),
  ],
  ["$value", (body, path, whole) => ({ ...fromNotation(body, path), type: typeFromJson(whole.get("$type"), path) })],
]);

/** The inverse of `toNotation`. Collections come back as tuples and objects, to be given to `conform`. */
export function fromNotation(json: Json, path: Path = []): Value {
  if (Array.isArray(json))
    return { kind: "tuple", items: json.map((item, index) => fromNotation(item, [...path, index])) };
  if (json instanceof JsonNumber && parseNumber(json.text) === undefined)
    throw new ValueError(path, "the number is too large");
  if (!(json instanceof Map)) return untyped(json);

  const mark = json.has("$value") ? "$value" : [...json.keys()].find((key) => /^\$(?!\$)/.test(key));
  if (mark === undefined) {
    const entries = [...json].map(
      ([key, item]) => [key.replace(/^\$/, ""), fromNotation(item, [...path, key])] as const,
    );
    return { kind: "object", entries: new Map(entries) };
  }
  const read = READERS.get(mark);
  if (!read) throw new ValueError(path, `${mark} means nothing here; a real key that starts with $ needs a second $`);
  const value = json.size === (mark === "$value" ? 2 : 1) ? read(json.get(mark) ?? null, path, json) : undefined;
  if (!value) throw new ValueError(path, `this ${mark} object is malformed`);
  return value;
}

function isCount(json: Json | undefined): json is JsonNumber {
  return json instanceof JsonNumber && /^\d{1,15}$/.test(json.text);
}

function isBase64(json: Json | undefined): json is string {
  return typeof json === "string" && /^[A-Za-z0-9+/]*={0,2}$/.test(json);
}

function readRefinements(body: Map<string, Json>, path: Path): Refinements {
  let refinements: Refinements = {};
  for (const [name, json] of body) {
    const limit = fromNotation(jsonAt(json, "value") ?? null, path);
    let found: Refinements | undefined;
    if (name === "nullable" && typeof json === "boolean") found = { nullable: json };
    if (name === "prefix" && typeof json === "string") found = { prefix: json };
    if (name === "min_length" && isCount(json)) found = { minLength: Number(json.text) };
    if (name === "max_length" && isCount(json)) found = { maxLength: Number(json.text) };
    if ((name === "min" || name === "max") && limit.kind === "number") {
      found = { [name]: { value: limit.value, inclusive: jsonAt(json, "inclusive") === true } };
    }
    if (!found) throw new ValueError(path, `the refinement ${JSON.stringify(name)} is unknown or malformed`);
    refinements = { ...refinements, ...found };
  }
  return refinements;
}

function readParts(json: Json | undefined, path: Path): Part[] {
  if (!Array.isArray(json)) throw new ValueError(path, "a template is an array of parts");
  return json.map((part): Part => {
    const [secret, data, encoding] = [jsonAt(part, "secret"), jsonAt(part, "bytes"), jsonText(part, "encoding")];
    if (typeof part === "string") return part;
    if (isCount(secret)) return { secret: Number(secret.text) };
    if (isBase64(data)) return { bytes: data };
    if (encoding !== undefined) return { encoding, of: readParts(jsonAt(part, "of"), path) };
    throw new ValueError(path, 'a template part is text, {"secret": ID}, {"bytes": …} or {"encoding": …, "of": […]}');
  });
}

/** For one side of a comparison, which may have no such key or element. */
export function optionalNotation(value: Value | undefined): Printable {
  return value ? toNotation(value) : { $absent: true };
}

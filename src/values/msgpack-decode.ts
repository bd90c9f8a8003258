import { attemptAnything } from "../errors.js";
import { checkTupleLength, completeEntries } from "./conform.js";
import { type Token, TokenReader } from "./msgpack-tokens.js";
import { parseNumber } from "./number.js";
import { checkDepth, ELEMENT, type Path, ValueError } from "./path.js";
import { formatType, memberType, parseType, type Type } from "./type.js";
import { type Bound, bool, NULL, number, type Refinements, string, UNKNOWN, type Value } from "./value.js";

/** What one run of bytes means. */
export interface Annotation {
  readonly start: number;
  readonly end: number;
  readonly path: Path;
  readonly format: string;
  readonly role: "value" | "key" | "structure";
  /** The leaf, the key, or a description of the structure. */
  readonly value: Value;
}

export const REFINED_UNKNOWN = 12;

/** Decodes a DynamicValue's MessagePack by `type`, or by the bytes alone if there is none. */
export function decodeMsgpack(data: Uint8Array, type: Type | undefined, annotate?: (note: Annotation) => void): Value {
  const reader = new TokenReader(data);
  const value = new Decoder(reader, annotate).read(type, []);
  if (reader.remaining > 0) throw new ValueError([], `${reader.remaining} bytes follow the end of the value`);
  return value;
}

class Decoder {
  constructor(
    private readonly reader: TokenReader,
    private readonly annotate: ((note: Annotation) => void) | undefined,
  ) {}

  read(type: Type | undefined, path: Path): Value {
    checkDepth(path);
    const start = this.reader.offset;
    const token = this.reader.next(path);
    if (token.kind !== "array" && token.kind !== "map") {
      const leaf = readLeaf(token, type, path);
      this.note(start, token, path, "value", leaf);
      return leaf;
    }

    if (this.annotate)
      this.note(start, token, path, "structure", string(`${type?.kind ?? token.kind} of ${token.length}`));
    if (token.kind === "array" && token.length === 2 && (type ? type.kind === "dynamic" : this.isTypeNext(path))) {
      return this.readDynamic(path);
    }
    if (token.kind === "array" && (!type || type.kind === "list" || type.kind === "set" || type.kind === "tuple")) {
      if (type) checkTupleLength(type, token.length, path);
      const items: Value[] = [];
      for (let index = 0; index < token.length; index++) {
        items.push(this.read(type && memberType(type, index), [...path, type?.kind === "set" ? ELEMENT : index]));
      }
      return { kind: type?.kind === "list" || type?.kind === "set" ? type.kind : "tuple", items };
    }
    if (token.kind === "map" && (!type || type.kind === "map" || type.kind === "object")) {
      return { kind: type?.kind === "map" ? "map" : "object", entries: this.readEntries(token.length, type, path) };
    }
    throw mismatch(token, type, path);
  }

  private isTypeNext(path: Path): boolean {
    const start = this.reader.offset;
    const { kind } = this.reader.next(path);
    this.reader.offset = start;
    return kind === "bin";
  }

  private readDynamic(path: Path): Value {
    const start = this.reader.offset;
    const token = this.reader.next(path);
    const text = token.kind === "bin" ? token.data.toString() : token.kind === "str" ? token.value : "";
    const type = attemptAnything(() => parseType(text));
    if (!type) throw new ValueError(path, "a dynamic value must start with its type, as JSON");
    if (this.annotate) this.note(start, token, path, "key", string(formatType(type)));
    if (type.kind !== "dynamic") return { ...this.read(type, path), type };
    // Only null and unknown can lack a concrete type. Reading a leaf also stops wrappers from nesting for ever.
    return readLeaf(this.reader.next(path), type, path);
  }

  private readEntries(length: number, type: Type | undefined, path: Path): Map<string, Value> {
    const entries = new Map<string, Value>();
    for (let index = 0; index < length; index++) {
      const start = this.reader.offset;
      const key = this.reader.next(path);
      if (key.kind !== "str") throw new ValueError(path, `expected a string key, found ${key.format}`);
      const itemPath = [...path, type?.kind === "map" ? { key: key.value } : key.value];
      const itemType = type && memberType(type, key.value);
      if (this.annotate) this.note(start, key, itemPath, "key", string(key.value));
      if (type && !itemType) throw new ValueError(itemPath, "the schema has no such attribute");
      entries.set(key.value, this.read(itemType, itemPath));
    }
    return type ? completeEntries(entries, type, path) : entries;
  }

  private note(start: number, { format }: Token, path: Path, role: Annotation["role"], value: Value): void {
    this.annotate?.({ start, end: this.reader.offset, path, format, role, value });
  }
}

function mismatch(token: Token, type: Type | undefined, path: Path): ValueError {
  const expected = type?.kind === "dynamic" ? "a [type, value] pair" : (type?.kind ?? "a value");
  return new ValueError(path, `expected ${expected}, found ${token.format}`);
}

function readLeaf(token: Token, type: Type | undefined, path: Path): Value {
  if (token.kind === "nil") return NULL;
  if (token.kind === "ext") return token.data.length <= 1 ? UNKNOWN : readRefinedUnknown(token.code, token.data, path);
  const fits = (kind: Type["kind"]): boolean => type === undefined || type.kind === kind;
  if (token.kind === "bool" && fits("bool")) return bool(token.value);
  if (token.kind === "number" && fits("number")) return number(token.value);
  // Core takes bin wherever it takes str.
  const text = token.kind === "str" ? token.value : token.kind === "bin" ? token.data.toString() : undefined;
  if (text !== undefined && fits("string")) return string(text);
  const digits = text !== undefined && fits("number") ? parseNumber(text) : undefined;
  if (digits !== undefined) return number(digits);
  throw mismatch(token, type, path);
}

function readRefinedUnknown(code: number, data: Buffer, path: Path): Value {
  if (code !== REFINED_UNKNOWN) throw new ValueError(path, `extension type ${code} is not an unknown value`);
  const reader = new TokenReader(data);
  const next = <K extends Token["kind"]>(...kinds: K[]): Token & { kind: K } => {
    const token = reader.next(path);
    if (!kinds.includes(token.kind as K)) throw new ValueError(path, `unexpected ${token.format} in a refinement`);
    return token as Token & { kind: K };
  };
  const bound = (): Bound => {
    next("array");
    const value = parseNumber(next("number", "str").value);
    if (value === undefined) throw new ValueError(path, "a refinement's bound is not a number");
    return { value, inclusive: next("bool").value };
  };
  const readers: Readonly<Record<string, () => Refinements>> = {
    1: () => ({ nullable: next("bool").value }),
    2: () => ({ prefix: next("str").value }),
    3: () => ({ min: bound() }),
    4: () => ({ max: bound() }),
    5: () => ({ minLength: Number(next("number").value) }),
    6: () => ({ maxLength: Number(next("number").value) }),
  };

  let refinements: Refinements = {};
  for (let left = next("map").length; left > 0; left--) {
    const read = readers[next("number").value];
    // Refinements only narrow an unknown, so stopping at one from the future is safe.
    if (!read) break;
    refinements = { ...refinements, ...read() };
  }
  return { kind: "unknown", refinements };
}

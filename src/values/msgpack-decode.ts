import { attempt } from "../errors.js";
import { checkTupleLength, completeEntries } from "./conform.js";
import { JsonSyntaxError } from "./json.js";
import { type Token, TokenReader, tokenNumber, tokenText } from "./msgpack-tokens.js";
import { decodeUnknown } from "./msgpack-unknown.js";
import { checkDepth, type Path, ValueError } from "./path.js";
import { formatType, memberType, parseType, type Type } from "./type.js";
import { bool, entryStep, itemStep, NULL, string, type Value } from "./value.js";

/** What one range of bytes means. */
export interface Annotation {
  readonly start: number;
  readonly end: number;
  readonly path: Path;
  /** The MessagePack format, such as `fixstr` or `uint16`. */
  readonly format: string;
  readonly role: "value" | "key" | "structure";
  /** Set for the token that holds the type of a dynamic value. */
  readonly type?: Type;
  /** The leaf, the key, or a description of the structure. */
  readonly value: Value;
}

/**
 * Decodes a DynamicValue's MessagePack by `type`, or by the bytes alone if there is none. `annotate` is told what each
 * range of bytes means, in order. Throws a ValueError with the path at which the data does not fit. Like core, it does
 * not look at any bytes after the value.
 */
export function decodeMsgpack(data: Uint8Array, type: Type | undefined, annotate?: (note: Annotation) => void): Value {
  return new Decoder(new TokenReader(data), annotate).read(type, []);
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

    if (this.annotate) {
      const description = `${type?.kind ?? token.kind} of ${token.length}`;
      this.note(start, token, path, "structure", string(description));
    }
    if (token.kind === "map") {
      const kind = type?.kind ?? "object";
      if (kind !== "map" && kind !== "object") throw mismatchError(token, type, path);
      return { kind, entries: this.readEntries(token.length, type, path) };
    }
    if (token.length === 2 && this.isDynamicPair(type, path)) return this.readDynamic(path);
    const kind = type?.kind ?? "tuple";
    if (kind !== "list" && kind !== "set" && kind !== "tuple") throw mismatchError(token, type, path);
    return { kind, items: this.readItems(token.length, type, path) };
  }

  /** Whether an array of two elements is a type and a value. With no schema, it is if its first element is `bin`. */
  private isDynamicPair(type: Type | undefined, path: Path): boolean {
    if (type) return type.kind === "dynamic";
    const start = this.reader.offset;
    const firstElement = this.reader.next(path);
    this.reader.offset = start;
    return firstElement.kind === "bin";
  }

  private readDynamic(path: Path): Value {
    const start = this.reader.offset;
    const token = this.reader.next(path);
    const type = attempt([JsonSyntaxError, ValueError], () => parseType(tokenText(token) ?? ""));
    if (!type) throw new ValueError(path, "a dynamic value must start with its type, as JSON");
    if (this.annotate) this.note(start, token, path, "key", string(formatType(type)), type);
    if (type.kind !== "dynamic") return { ...this.read(type, path), type };
    // Only null and unknown can lack a concrete type. Accepting only a leaf also stops pairs from nesting without end.
    return readLeaf(this.reader.next(path), type, path);
  }

  private readItems(length: number, type: Type | undefined, path: Path): Value[] {
    if (type) checkTupleLength(type, length, path);
    const items: Value[] = [];
    for (let index = 0; index < length; index++) {
      const itemType = type && memberType(type, index);
      items.push(this.read(itemType, [...path, itemStep(type?.kind, index)]));
    }
    return items;
  }

  private readEntries(length: number, type: Type | undefined, path: Path): Map<string, Value> {
    const entries = new Map<string, Value>();
    for (let index = 0; index < length; index++) {
      const start = this.reader.offset;
      const key = this.reader.next(path);
      const name = tokenText(key);
      if (name === undefined) throw new ValueError(path, `expected a string key, found ${key.format}`);
      const itemPath = [...path, entryStep(type?.kind, name)];
      const itemType = type && memberType(type, name);
      if (this.annotate) this.note(start, key, itemPath, "key", string(name));
      if (type && !itemType) throw new ValueError(itemPath, "the schema has no such attribute");
      entries.set(name, this.read(itemType, itemPath));
    }
    return type ? completeEntries(entries, type, path) : entries;
  }

  /** Annotates the bytes from `start` to the reader's current offset. */
  private note(
    start: number,
    { format }: Token,
    path: Path,
    role: Annotation["role"],
    value: Value,
    type?: Type,
  ): void {
    this.annotate?.({ start, end: this.reader.offset, path, format, role, value, type });
  }
}

function mismatchError(token: Token, type: Type | undefined, path: Path): ValueError {
  const expected = type?.kind === "dynamic" ? "a [type, value] pair" : (type?.kind ?? "a value");
  return new ValueError(path, `expected ${expected}, found ${token.format}`);
}

function readLeaf(token: Token, type: Type | undefined, path: Path): Value {
  if (token.kind === "nil") return NULL;
  if (token.kind === "ext") return decodeUnknown(token.code, token.data, path);
  const mayBe = (kind: Type["kind"]): boolean => type === undefined || type.kind === kind;
  if (token.kind === "bool" && mayBe("bool")) return bool(token.value);

  const text = tokenText(token);
  if (text !== undefined && mayBe("string")) return string(text);
  const sent = mayBe("number") ? tokenNumber(token) : undefined;
  if (sent) return { kind: "number", ...sent };
  throw mismatchError(token, type, path);
}

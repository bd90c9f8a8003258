/** Parsing and printing JSON without passing any number through a float. */
import jsonc from "jsonc-parser";
import { sum } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { withoutLongStrings } from "./json-long-strings.js";
import { MAX_DEPTH } from "./path.js";

/** A number literal, kept as written. */
export class JsonNumber {
  constructor(readonly text: string) {}
}

/** Keeps a value on one line of indented output, however long that is. */
export class OneLine {
  constructor(readonly value: Printable) {}
}

/** Parsed JSON. Objects are Maps, which keep key order and take any key, `__proto__` included. */
export type Json = null | boolean | string | JsonNumber | Json[] | Map<string, Json>;

/** What can be printed: parsed JSON, or plain data around it. Undefined members are left out. */
export type Printable =
  | null
  | boolean
  | string
  | number
  | JsonNumber
  | OneLine
  | readonly Printable[]
  | ReadonlyMap<string, Printable>
  | { readonly [key: string]: Printable | undefined };

/** `line` and `column` count from 1. */
export class JsonSyntaxError extends TfwireError {
  constructor(
    readonly line: number,
    readonly column: number,
    reason: string,
  ) {
    super(`line ${line}, column ${column}: ${reason}`);
  }
}

/** One level of a value can take up to three levels of JSON, as in a type constraint or a typed wrapper. */
const MAX_JSON_DEPTH = MAX_DEPTH * 3;

export interface JsonOptions {
  /** For files that people edit: allow a BOM, comments and trailing commas, and refuse repeated keys. */
  readonly edited?: boolean;
}

/** The parser counts lines and columns from 0. */
function syntaxError(line: number, column: number, reason: string): JsonSyntaxError {
  return new JsonSyntaxError(line + 1, column + 1, reason);
}

/** Turns a code such as `CommaExpected` into the words "comma expected". */
function describeParseError(code: jsonc.ParseErrorCode): string {
  const name = jsonc.printParseErrorCode(code);
  return name.replace(/\B[A-Z]/g, " $&").toLowerCase();
}

type JsonContainer = Json[] | Map<string, Json>;

/** Parses JSON, and keeps each number as it was written. Throws a JsonSyntaxError. */
export function parseJson(source: string, { edited = false }: JsonOptions = {}): Json {
  const { text, longStrings } = withoutLongStrings(edited ? source.replace(/^\uFEFF/, "") : source);
  // The top-level value becomes the only element of this array.
  const root: Json[] = [];
  const openContainers: JsonContainer[] = [root];
  let currentKey = "";

  const add = (value: Json): void => {
    const parent = openContainers.at(-1);
    if (parent instanceof Map) parent.set(currentKey, value);
    else parent?.push(value);
  };
  const open = (container: JsonContainer, line: number, column: number): void => {
    add(container);
    openContainers.push(container);
    if (openContainers.length > MAX_JSON_DEPTH) {
      throw syntaxError(line, column, `nested more than ${MAX_JSON_DEPTH} levels deep`);
    }
  };
  const close = (): void => {
    openContainers.pop();
  };

  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: (_offset, _length, line, column) => open(new Map(), line, column),
    onArrayBegin: (_offset, _length, line, column) => open([], line, column),
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty: (shortKey, offset, _length, line, column) => {
      const key = longStrings.get(offset) ?? shortKey;
      const parent = openContainers.at(-1);
      if (edited && parent instanceof Map && parent.has(key)) throw syntaxError(line, column, "this key appears twice");
      currentKey = key;
    },
    onLiteralValue: (value: string | number | boolean | null, offset, length) => {
      add(
        typeof value === "number"
          ? new JsonNumber(text.slice(offset, offset + length))
          : (longStrings.get(offset) ?? value),
      );
    },
    onError: (code, _offset, _length, line, column) => {
      throw syntaxError(line, column, describeParseError(code));
    },
  };
  jsonc.visit(text, visitor, { disallowComments: !edited, allowTrailingComma: edited });
  return root[0] ?? null;
}

/** The JSON object or array that a string holds, if it holds one. */
export function parseJsonDocument(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  return attempt([JsonSyntaxError], () => parseJson(text));
}

/** Control and text-direction characters that JSON does not have to escape, but that a terminal would act on. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** One UTF-16 code unit as a `\uXXXX` escape. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text as a JSON string that is safe to print to a terminal. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(TERMINAL_CONTROLS, unicodeEscape);
}

/** Indented output keeps a container on one line up to this many characters. */
const MAX_INLINE_CHARACTERS = 80;

/** Prints on one line or, with `pretty`, indented by two spaces. */
export function printJson(value: Printable, pretty = false, indent = "", maxInline = MAX_INLINE_CHARACTERS): string {
  if (typeof value === "string") return quote(value);
  if (value instanceof JsonNumber) return value.text;
  if (value instanceof OneLine) return printJson(value.value, pretty, indent, Number.POSITIVE_INFINITY);
  if (value === null || typeof value !== "object") return String(value);

  const memberIndent = pretty ? `${indent}  ` : "";
  const members: string[] = [];
  if (isArray(value)) {
    for (const item of value) members.push(printJson(item, pretty, memberIndent, maxInline));
  } else {
    const entries = value instanceof Map ? value : Object.entries(value);
    const colon = pretty ? ": " : ":";
    for (const [key, member] of entries) {
      if (member !== undefined)
        members.push(`${quote(key)}${colon}${printJson(member, pretty, memberIndent, maxInline)}`);
    }
  }

  const open = isArray(value) ? "[" : "{";
  const close = isArray(value) ? "]" : "}";
  if (!pretty) return `${open}${members.join(",")}${close}`;
  const inlineWidth = sum(members.map((member) => member.length + ", ".length));
  if (inlineWidth <= maxInline) return `${open}${members.join(", ")}${close}`;
  const lines = members.join(`,\n${memberIndent}`);
  return `${open}\n${memberIndent}${lines}\n${indent}${close}`;
}

/** `Array.isArray` does not narrow a type to a readonly array. */
function isArray(value: Printable): value is readonly Printable[] {
  return Array.isArray(value);
}

/** The member that `keys` lead to, if each step is an object that has it. */
export function jsonAt(json: Json | undefined, ...keys: string[]): Json | undefined {
  let member = json;
  for (const key of keys) member = member instanceof Map ? member.get(key) : undefined;
  return member;
}

/** The member that `keys` lead to, if it is a string. */
export function jsonText(json: Json | undefined, ...keys: string[]): string | undefined {
  const member = jsonAt(json, ...keys);
  return typeof member === "string" ? member : undefined;
}

/** The elements of the member that `keys` lead to. There are none if it is not an array. */
export function jsonItems(json: Json | undefined, ...keys: string[]): Json[] {
  const member = jsonAt(json, ...keys);
  return Array.isArray(member) ? member : [];
}

import jsonc from "jsonc-parser";
import { attemptAnything, TfwireError } from "../errors.js";
import { MAX_DEPTH } from "./path.js";

/** A number literal, kept as written. */
export class JsonNumber {
  constructor(readonly text: string) {}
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
  | readonly Printable[]
  | ReadonlyMap<string, Printable>
  | { readonly [key: string]: Printable | undefined };

export class JsonSyntaxError extends TfwireError {
  constructor(
    readonly line: number,
    readonly column: number,
    reason: string,
  ) {
    super(`line ${line}, column ${column}: ${reason}`);
  }
}

/** A value's levels can each take three in JSON, as in a type constraint or a typed wrapper. */
const MAX_JSON_DEPTH = MAX_DEPTH * 3;

export interface JsonOptions {
  /** For files that people edit: allow a BOM, comments and trailing commas, and refuse repeated keys. */
  readonly edited?: boolean;
}

/** Parses JSON without passing any number through a float. */
export function parseJson(source: string, { edited = false }: JsonOptions = {}): Json {
  const text = edited ? source.replace(/^\uFEFF/, "") : source;
  const root: Json[] = [];
  const open: (Json[] | Map<string, Json>)[] = [root];
  let key = "";

  const add = (value: Json): void => {
    const parent = open.at(-1);
    if (parent instanceof Map) parent.set(key, value);
    else parent?.push(value);
  };
  const fail = (line: number, column: number, reason: string): never => {
    throw new JsonSyntaxError(line + 1, column + 1, reason);
  };
  const begin = (container: Json[] | Map<string, Json>, line: number, column: number): void => {
    add(container);
    if (open.push(container) > MAX_JSON_DEPTH) fail(line, column, `nested more than ${MAX_JSON_DEPTH} levels deep`);
  };

  jsonc.visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, column) => begin(new Map(), line, column),
      onArrayBegin: (_offset, _length, line, column) => begin([], line, column),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty: (name, _offset, _length, line, column) => {
        const parent = open.at(-1);
        if (edited && parent instanceof Map && parent.has(name)) fail(line, column, "this key appears twice");
        key = name;
      },
      onLiteralValue: (value: string | number | boolean | null, offset, length) =>
        add(typeof value === "number" ? new JsonNumber(text.slice(offset, offset + length)) : value),
      onError: (code, _offset, _length, line, column) =>
        fail(
          line,
          column,
          jsonc
            .printParseErrorCode(code)
            .replace(/\B[A-Z]/g, " $&")
            .toLowerCase(),
        ),
    },
    { disallowComments: !edited, allowTrailingComma: edited },
  );
  return root[0] ?? null;
}

/** The JSON object or array that a string holds, if it holds one. */
export function parseJsonDocument(text: string): Json | undefined {
  return /^\s*[[{]/.test(text) ? attemptAnything(() => parseJson(text)) : undefined;
}

/** JSON allows these raw, but a terminal acts on them. */
const TERMINAL_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function quote(text: string): string {
  return JSON.stringify(text).replace(TERMINAL_CONTROLS, unicodeEscape);
}

/** Indented output keeps a container on one line up to this many characters. */
const INLINE_WIDTH = 80;

/** Prints on one line or, with `pretty`, indented by two spaces. */
export function printJson(value: Printable, pretty = false, indent = ""): string {
  if (typeof value === "string") return quote(value);
  if (value instanceof JsonNumber) return value.text;
  if (value === null || typeof value !== "object") return String(value);

  const inner = pretty ? `${indent}  ` : "";
  const members: string[] = [];
  if (isArray(value)) {
    for (const item of value) members.push(printJson(item, pretty, inner));
  } else {
    for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
      if (item !== undefined) members.push(`${quote(key)}:${pretty ? " " : ""}${printJson(item, pretty, inner)}`);
    }
  }
  const [open, close] = isArray(value) ? "[]" : "{}";
  if (!pretty) return `${open}${members.join(",")}${close}`;
  const width = members.reduce((total, member) => total + member.length + 2, 0);
  if (width <= INLINE_WIDTH) return `${open}${members.join(", ")}${close}`;
  return `${open}\n${inner}${members.join(`,\n${inner}`)}\n${indent}${close}`;
}

function isArray(value: Printable): value is readonly Printable[] {
  return Array.isArray(value);
}

/** The member that `keys` lead to, if each step is an object that has it. */
export function jsonAt(json: Json | undefined, ...keys: string[]): Json | undefined {
  return keys.reduce((node, key) => (node instanceof Map ? node.get(key) : undefined), json);
}

export function jsonText(json: Json | undefined, ...keys: string[]): string | undefined {
  const member = jsonAt(json, ...keys);
  return typeof member === "string" ? member : undefined;
}

export function jsonItems(json: Json | undefined, ...keys: string[]): Json[] {
  const member = jsonAt(json, ...keys);
  return Array.isArray(member) ? member : [];
}

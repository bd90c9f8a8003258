/** The subset of HCL that CLI configurations and lock files use, with the offsets needed to edit them in place. */

import { TfwireError } from "../errors.js";
import { unicodeEscape } from "../values/json.js";
import { isIdentifier } from "../values/path.js";

/** A setting or a block. */
export interface HclItem {
  /** Its name, and then any labels. */
  readonly keys: readonly string[];
  /** Set for a string, number or bool. */
  readonly text?: string;
  /** Set for a list, of which it has the strings, numbers and bools. */
  readonly list?: readonly string[];
  /** Set for a block or an object. */
  readonly body?: readonly HclItem[];
  /** The offset of the name in the source. */
  readonly start: number;
  /** The offset of the value or, for a block or an object, the offset just after its opening brace. */
  readonly valueStart: number;
  /** The offset just after the value. */
  readonly end: number;
}

interface Token {
  /** The empty string at the end of the source. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const MAX_DEPTH = 50;
const SPACE_OR_COMMENT = /\s+|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\//y;

/**
 * Tried in order. In the patterns for strings, only one alternative can match at any position, so an unclosed string
 * fails in linear time. Their length is limited so that the regex engine cannot run out of stack.
 */
const TOKEN_PATTERNS: readonly RegExp[] = [
  // Punctuation.
  /[{}[\]=,:]/y,
  // A name, a number or a bool.
  /[\p{L}\p{N}_.+-]+/uy,
  // A string, in which a `${…}` may contain quotes.
  /"(?:\$\{[^{}\n]*\}|\$(?!\{[^{}\n]*\})|[^"\\\n$]|\\.){0,100000}"/uy,
  // A string that ends inside what looked like a `${…}`.
  /"(?:[^"\\\n]|\\.){0,100000}"/uy,
  // A heredoc.
  /<<-?(\w+)\r?\n[\s\S]*?^[ \t]*\1\r?$/muy,
];

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** The character for what follows a backslash, such as `n` or `u00e9`. */
function unescapeCharacter(code: string): string {
  if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
  return ESCAPES[code] ?? code;
}

/** The text that a name, a string or a heredoc stands for. */
function unquote(token: string): string {
  if (token.startsWith("<<")) return token.slice(token.indexOf("\n") + 1, token.lastIndexOf("\n") + 1);
  if (!token.startsWith('"')) return token;
  return token.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|.)/g, (_, code: string) => unescapeCharacter(code));
}

/** A string literal that every version of HCL reads as plain text, never as a template. */
export function hclString(text: string): string {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(/\n/g, "\\n")
    .replace(/[$%](?=\{)|\p{Cc}/gu, unicodeEscape);
  return `"${escaped}"`;
}

/** As a bare key, `for` would start a for expression, and the others would be read as values. */
const KEYWORDS: ReadonlySet<string> = new Set(["for", "null", "true", "false"]);

/** The key of a member in an object expression. */
export function hclKey(name: string): string {
  return isIdentifier(name) && !KEYWORDS.has(name) ? name : hclString(name);
}

/** Whether a token is a name or a literal, as opposed to punctuation or the end of the source. */
function isWord({ text }: Token): boolean {
  return text !== "" && !"{}[]=,:".includes(text);
}

class Parser {
  private offset = 0;

  constructor(private readonly source: string) {}

  /** Reads items up to the closing brace or, at depth 0, to the end of the source. */
  readBody(depth: number): HclItem[] {
    const closer = depth === 0 ? "" : "}";
    const items: HclItem[] = [];
    for (let token = this.nextToken(); token.text !== closer; token = this.nextToken()) {
      if (token.text !== ",") items.push(this.readItem(token, depth));
    }
    return items;
  }

  private readItem(first: Token, depth: number): HclItem {
    const keys: string[] = [];
    let token = first;
    while (isWord(token)) {
      keys.push(unquote(token.text));
      token = this.nextToken();
    }
    if (keys.length === 0) this.fail(token, "a name");

    if (token.text === "=" || token.text === ":") token = this.nextToken();
    else if (token.text !== "{") this.fail(token, "= or {");
    return { keys, start: first.start, ...this.readValue(token, depth + 1) };
  }

  private readValue(first: Token, depth: number): Omit<HclItem, "keys" | "start"> {
    if (depth > MAX_DEPTH) this.fail(first, `at most ${MAX_DEPTH} levels of nesting`);
    if (isWord(first)) return { text: unquote(first.text), valueStart: first.start, end: first.end };
    if (first.text === "{") {
      const body = this.readBody(depth);
      return { body, valueStart: first.end, end: this.offset };
    }
    if (first.text !== "[") this.fail(first, "a value");
    const list: string[] = [];
    for (let token = this.nextToken(); token.text !== "]"; token = this.nextToken()) {
      const text = token.text === "," ? undefined : this.readValue(token, depth + 1).text;
      if (text !== undefined) list.push(text);
    }
    return { list, valueStart: first.start, end: this.offset };
  }

  private nextToken(): Token {
    this.skipSpaceAndComments();
    const start = this.offset;
    for (const pattern of TOKEN_PATTERNS) {
      const text = this.match(pattern);
      if (text === undefined) continue;
      this.offset += text.length;
      return { text, start, end: this.offset };
    }
    const empty = { text: "", start, end: start };
    if (start < this.source.length) this.fail(empty, "a name, a closed string or a bracket");
    return empty;
  }

  private skipSpaceAndComments(): void {
    for (let text = this.match(SPACE_OR_COMMENT); text !== undefined; text = this.match(SPACE_OR_COMMENT)) {
      this.offset += text.length;
    }
  }

  /** What a sticky pattern matches at the current offset. */
  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.source)?.[0];
  }

  private fail({ start }: Token, expected: string): never {
    const line = this.source.slice(0, start).split("\n").length;
    const where = start === this.source.length ? " before the end of the file" : "";
    throw new TfwireError(`line ${line}: expected ${expected}${where}`);
  }
}

/** The top-level items of a file. Throws a TfwireError with the line of a syntax error. */
export function parseHcl(source: string): HclItem[] {
  return new Parser(source).readBody(0);
}

export function itemsNamed(items: readonly HclItem[] | undefined, name: string): HclItem[] {
  return items?.filter(({ keys }) => keys[0] === name) ?? [];
}

/** The subset of HCL that CLI configurations and lock files use, with the offsets needed to edit them in place. */
import { TfwireError } from "../errors.js";
import { unicodeEscape } from "../values/json.js";

export interface HclItem {
  /** A name and its labels. */
  readonly keys: readonly string[];
  /** Set for a string, number or bool. */
  readonly text?: string;
  /** Set for a block or an object. */
  readonly body?: readonly HclItem[];
  readonly start: number;
  /** Just after the opening brace, or at the start of the value. */
  readonly inside: number;
  readonly end: number;
}

interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const MAX_DEPTH = 50;
const SPACE = /\s+|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\//y;
const TOKEN =
  /"(?:\$\{[^{}\n]*\}|[^"\\\n]|\\.){0,100000}"|<<-?(\w+)\r?\n[\s\S]*?^[ \t]*\1\r?$|[{}[\]=,:]|[\p{L}\p{N}_.+-]+/muy;

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

function unquote(token: string): string {
  if (token.startsWith("<<")) return token.slice(token.indexOf("\n") + 1, token.lastIndexOf("\n") + 1);
  if (!token.startsWith('"')) return token;
  return token
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}

/** A string literal that every version of HCL reads as plain text, never as a template. */
export function hclString(text: string): string {
  return `"${text
    .replace(/["\\]/g, "\\$&")
    .replace(/\n/g, "\\n")
    .replace(/[$%](?=\{)|\p{Cc}/gu, unicodeEscape)}"`;
}

class Parser {
  private offset = 0;

  constructor(private readonly source: string) {}

  body(depth: number): { items: HclItem[]; end: number } {
    const items: HclItem[] = [];
    for (let token = this.next(); token.text !== (depth === 0 ? "" : "}"); token = this.next()) {
      if (token.text === ",") continue;
      const { start } = token;
      const keys: string[] = [];
      for (; isWord(token); token = this.next()) keys.push(unquote(token.text));
      const isAssignment = token.text === "=" || token.text === ":";
      if (keys.length === 0 || (!isAssignment && token.text !== "{"))
        this.fail(token, keys.length === 0 ? "a name" : "= or {");
      items.push({ keys, start, ...this.value(isAssignment ? this.next() : token, depth + 1) });
    }
    return { items, end: this.offset };
  }

  private value(token: Token, depth: number): Omit<HclItem, "keys" | "start"> {
    if (depth > MAX_DEPTH) this.fail(token, `at most ${MAX_DEPTH} levels of nesting`);
    if (isWord(token)) return { text: unquote(token.text), inside: token.start, end: token.end };
    if (token.text === "{") {
      const { items, end } = this.body(depth);
      return { body: items, inside: token.end, end };
    }
    if (token.text !== "[") this.fail(token, "a value");
    for (let item = this.next(); item.text !== "]"; item = this.next())
      if (item.text !== ",") this.value(item, depth + 1);
    return { inside: token.start, end: this.offset };
  }

  /** At the end of the source, a token with no text. */
  private next(): Token {
    for (SPACE.lastIndex = this.offset; SPACE.test(this.source); ) this.offset = SPACE.lastIndex;
    const start = this.offset;
    TOKEN.lastIndex = start;
    const text = TOKEN.exec(this.source)?.[0] ?? "";
    this.offset += text.length;
    const token = { text, start, end: this.offset };
    if (text === "" && start < this.source.length) this.fail(token, "a name, a closed string or a bracket");
    return token;
  }

  private fail({ start }: Token, expected: string): never {
    const line = this.source.slice(0, start).split("\n").length;
    throw new TfwireError(
      `line ${line}: expected ${expected}${start === this.source.length ? " before the end of the file" : ""}`,
    );
  }
}

function isWord({ text }: Token): boolean {
  return text !== "" && !"{}[]=,:".includes(text);
}

export function parseHcl(source: string): HclItem[] {
  return new Parser(source).body(0).items;
}

export function itemsNamed(items: readonly HclItem[] | undefined, name: string): HclItem[] {
  return items?.filter(({ keys }) => keys[0] === name) ?? [];
}

/**
 * Reads the structure of a configuration file, in native syntax or JSON, and leaves its expressions as text. It reports
 * no syntax error, because core does that. hcl.ts is for the stricter and older syntax of core's own files.
 */
import { attempt } from "../errors.js";
import { type Json, JsonSyntaxError, parseJson, printJson } from "../values/json.js";
import { type Token, tokenize } from "./configuration-tokens.js";

/** A block, an argument, or a member of an object. */
export interface Item {
  readonly name: string;
  /** A block's labels. */
  readonly labels: readonly string[];
  /** The source of an argument's or a member's value. */
  readonly expression?: string;
  /** The items in a block, or in a value that is written as an object. */
  readonly body: readonly Item[];
  /** Undefined in a JSON file. */
  readonly line?: number;
}

const OPENERS = new Set(["{", "[", "("]);
const CLOSERS = new Set(["}", "]", ")"]);
const SEPARATORS = new Set([",", "\n"]);

/** In JSON, each label of these blocks is one more level of keys. */
const LABEL_COUNTS = new Map([
  ["resource", 2],
  ["data", 2],
  ["ephemeral", 2],
  ["module", 1],
  ["provider", 1],
  ["variable", 1],
  ["provisioner", 1],
  ["backend", 1],
  ["state_store", 1],
]);

/** The text of a quoted string, with any `${…}` in it as it is written. Undefined for another kind of expression. */
export function templateText(expression: string | undefined): string | undefined {
  const text = attempt([SyntaxError], (): unknown => JSON.parse(expression ?? ""));
  return typeof text === "string" ? text : undefined;
}

/** The index of the first of `separators` that is outside all brackets, or else of the bracket that closes the list. */
function endOfExpression(tokens: readonly Token[], start: number, separators: ReadonlySet<string>): number {
  let depth = 0;
  for (let index = start; index < tokens.length; index++) {
    const text = tokens[index]?.text ?? "";
    if (depth === 0 && (separators.has(text) || CLOSERS.has(text))) return index;
    if (OPENERS.has(text)) depth++;
    if (CLOSERS.has(text)) depth--;
  }
  return tokens.length;
}

function sourceOf(source: string, tokens: readonly Token[]): string {
  const significant = tokens.filter(({ text }) => text !== "\n");
  return source.slice(significant[0]?.start ?? 0, significant.at(-1)?.end ?? 0);
}

/** Reads one item from all of its tokens: `NAME = VALUE`, `NAME: VALUE` or `NAME LABEL… { BODY }`. */
function readItem(source: string, tokens: readonly Token[]): Item | undefined {
  const headerLength = tokens.findIndex(({ text }) => text === "=" || text === ":" || text === "{");
  const header = tokens.slice(0, Math.max(headerLength, 0));
  const [name, ...labels] = header.map(({ text }) => templateText(text.startsWith('"') ? text : `"${text}"`) ?? text);
  if (name === undefined) return undefined;

  const isBlock = tokens[headerLength]?.text === "{";
  const value = tokens.slice(isBlock ? headerLength : headerLength + 1);
  const body = value[0]?.text === "{" ? readItems(source, value.slice(1)) : [];
  return { name, labels, expression: isBlock ? undefined : sourceOf(source, value), body, line: header[0]?.line };
}

/** Reads items up to the end of the tokens, or up to a bracket that closes their block. */
function readItems(source: string, tokens: readonly Token[]): Item[] {
  const items: Item[] = [];
  for (let start = 0; start < tokens.length && !CLOSERS.has(tokens[start]?.text ?? ""); ) {
    const end = endOfExpression(tokens, start, SEPARATORS);
    const item = readItem(source, tokens.slice(start, end));
    if (item) items.push(item);
    start = Math.max(end, start + 1);
  }
  return items;
}

/** JSON may write a block as an object, or several blocks as an array of objects. */
function jsonItems(name: string, labels: readonly string[], value: Json): Item[] {
  if (Array.isArray(value) && value.some((each) => each instanceof Map)) {
    return value.flatMap((each) => jsonItems(name, labels, each));
  }
  if (!(value instanceof Map)) return [{ name, labels, expression: printJson(value), body: [] }];
  if (labels.length < (LABEL_COUNTS.get(name) ?? 0)) {
    return [...value].flatMap(([label, inner]) => jsonItems(name, [...labels, label], inner));
  }
  return [{ name, labels, body: [...value].flatMap(([key, inner]) => jsonItems(key, [], inner)) }];
}

/** The top-level items of a `.tf` file. */
export function parseNativeSyntax(source: string): Item[] {
  return readItems(source, tokenize(source));
}

/** The top-level items of a `.tf.json` file. */
export function parseJsonSyntax(source: string): Item[] {
  const json = attempt([JsonSyntaxError], () => parseJson(source, { edited: true }));
  return jsonItems("", [], json ?? null).flatMap(({ body }) => body);
}

/** The source of each argument of each call to the function `name` in an expression, even inside a `${…}`. */
export function callsTo(name: string, expression: string): string[][] {
  return expression
    .split(`${name}(`)
    .slice(1)
    .map((rest) => {
      const tokens = tokenize(rest);
      const args: string[] = [];
      for (let start = 0, isOpen = true; isOpen; ) {
        const end = endOfExpression(tokens, start, new Set([","]));
        args.push(sourceOf(rest, tokens.slice(start, end)));
        isOpen = tokens[end]?.text === ",";
        start = end + 1;
      }
      return args;
    });
}

export function itemsCalled(items: readonly Item[], name: string): Item[] {
  return items.filter((item) => item.name === name);
}

/** The source of the value that a block or an object has for `name`. */
export function expressionIn({ body }: Item, name: string): string | undefined {
  return body.find((item) => item.name === name)?.expression;
}

/** Cuts a configuration in HCL's native syntax into tokens. A whole string or heredoc is one token. */
import { unescapeHcl } from "../model/address.js";

export interface Token {
  /** A line break is a token, since it ends an argument. Spaces and comments are not. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly line: number;
}

const SKIPPED = /[^\S\n]+|(?:#|\/\/)[^\n]*/y;
const HEREDOC_START = /<<-?([\w-]+)\r?\n/y;
const WORD_OR_CHARACTER = /[\w.-]+|[\s\S]/y;
/** Within a string: an escape, the start of an interpolation or a directive, or the end. */
const STRING_BREAK = /\\[^\n]|\$\$\{|%%\{|[$%]\{|["\n]/g;

function matchAt(pattern: RegExp, source: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

/** The offset after the comment or the spaces at `offset`, or `offset` itself if there are none. */
function endOfSkipped(source: string, offset: number): number {
  if (!source.startsWith("/*", offset)) return offset + (matchAt(SKIPPED, source, offset)?.[0].length ?? 0);
  const close = source.indexOf("*/", offset + 2);
  return close < 0 ? source.length : close + 2;
}

/** `offset` is just after the opening `${` or `%{`. What is inside is an expression, which may hold more strings. */
function endOfInterpolation(source: string, offset: number): number {
  let position = offset;
  for (let depth = 1; depth > 0 && position < source.length; ) {
    const afterSkipped = endOfSkipped(source, position);
    if (source[position] === "{") depth++;
    if (source[position] === "}") depth--;
    position = afterSkipped > position ? afterSkipped : endOfToken(source, position);
  }
  return position;
}

/** `offset` is just after the opening quote. A string that is not closed ends with its line. */
function endOfString(source: string, offset: number): number {
  let position = offset;
  for (let found = matchAt(STRING_BREAK, source, position); found; found = matchAt(STRING_BREAK, source, position)) {
    const [text] = found;
    if (text === "\n") return found.index;
    position = found.index + text.length;
    if (text === '"') return position;
    if (text === "${" || text === "%{") position = endOfInterpolation(source, position);
  }
  return source.length;
}

/** `offset` is the start of the heredoc's first line of text. The result is the end of the line with its marker. */
function endOfHeredoc(source: string, offset: number, marker: string): number {
  for (let start = offset; start < source.length; ) {
    const lineBreak = source.indexOf("\n", start);
    const end = lineBreak < 0 ? source.length : lineBreak;
    if (source.slice(start, end).trim() === marker) return end;
    start = end + 1;
  }
  return source.length;
}

function endOfToken(source: string, offset: number): number {
  if (source[offset] === '"') return endOfString(source, offset + 1);
  const [opening, marker] = matchAt(HEREDOC_START, source, offset) ?? [];
  if (opening && marker) return endOfHeredoc(source, offset + opening.length, marker);
  return offset + (matchAt(WORD_OR_CHARACTER, source, offset)?.[0].length ?? 1);
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  for (let start = 0; start < source.length; ) {
    const afterSkipped = endOfSkipped(source, start);
    const end = afterSkipped > start ? afterSkipped : endOfToken(source, start);
    const text = source.slice(start, end);
    if (afterSkipped === start) tokens.push({ text, start, end, line });
    if (text.includes("\n")) line += text.split("\n").length - 1;
    start = end;
  }
  return tokens;
}

/** The text of each quoted string in an expression that is a value, and not a key. */
export function quotedStringsIn(expression: string): string[] {
  const tokens = tokenize(expression).map(({ text }) => text);
  const isValue = (text: string, index: number): boolean =>
    text.startsWith('"') && !["=", ":"].includes(tokens[index + 1] ?? "");
  return tokens.filter(isValue).map((text) => unescapeHcl(text.slice(1, -1)));
}

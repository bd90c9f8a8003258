import { unicodeEscape } from "../values/json.js";

/** Only the terminal's own palette, and none of the colours that vanish on a light or a dark theme. */
const SGR = {
  dim: "2",
  bold: "1",
  string: "32",
  number: "36",
  accent: "36",
  unknown: "35",
  secret: "1;35",
  warning: "35",
  error: "1;31",
  removed: "31",
  added: "32",
  good: "32",
  inverse: "7",
  tab: "1;7",
  alarm: "1;7;31",
} as const;

export type Style = keyof typeof SGR;

/** Text that is safe to print. Make one with `span`. */
export interface Span {
  readonly text: string;
  readonly style?: Style;
}

export type Line = readonly Span[];

/** Control characters, and those that reorder or break a line. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "    " };

/** Text from the wire stays text: whatever a terminal would act on is spelt out. */
export function span(text: string, style?: Style): Span {
  return { text: text.replace(UNSAFE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character)), style };
}

export function line(...parts: (string | Span | Line | false | undefined)[]): Line {
  return parts.flatMap((part) => (typeof part === "string" ? [span(part)] : part || []));
}

export const dim = (text: string): Span => span(text, "dim");
export const bold = (text: string): Span => span(text, "bold");
export const BLANK: Line = [];

/** Text that has its own line breaks. */
export function linesOf(text: string, style?: Style): Line[] {
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((each) => [span(each, style)]);
}

export function indent(lines: readonly Line[], spaces = 2): Line[] {
  const margin = { text: " ".repeat(spaces) };
  return lines.map((each) => (each.length > 0 ? [margin, ...each] : each));
}

export function plainText(spans: Line): string {
  return spans.map(({ text }) => text).join("");
}

/** Without colour, `attributes` keeps bold, dim and inverse, which a full-screen view cannot do without. */
export function paint(spans: Line, mode: "colour" | "attributes" | "plain"): string {
  if (mode === "plain") return plainText(spans);
  const codeOf = (style: Style): string => (mode === "colour" ? SGR[style] : SGR[style].replace(/;?3\d$/, ""));
  return spans
    .map(({ text, style }) => (style && codeOf(style) ? `\x1b[${codeOf(style)}m${text}\x1b[0m` : text))
    .join("");
}

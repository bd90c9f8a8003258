/** Lines of styled text. Commands and the UI build their output from these, and `paint` turns one into a string. */
import { unicodeEscape } from "../values/json.js";

/**
 * The ANSI Select Graphic Rendition parameters of each style. They use only the terminal's own palette, and avoid the
 * colours that are unreadable on a light or a dark theme.
 */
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
  match: "1;4;7;35",
  alarm: "1;7;31",
} as const;

export type Style = keyof typeof SGR;

/** Text that is safe to print. Make one with `span`. */
export interface Span {
  readonly text: string;
  readonly style?: Style;
}

export type Line = readonly Span[];

/** Control characters, bytes that are not UTF-8 (see values/text.ts), and characters that reorder or break a line. */
const UNSAFE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "    " };

/** Escapes every character that a terminal would act on, so that text from a provider cannot control the screen. */
export function span(text: string, style?: Style): Span {
  return { text: text.replace(UNSAFE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character)), style };
}

/** Joins its parts into one line. `false` and undefined are skipped, so a part can be written `condition && part`. */
export function line(...parts: (string | Span | Line | false | undefined)[]): Line {
  return parts.flatMap((part) => {
    if (typeof part === "string") return span(part);
    return part || [];
  });
}

export const dim = (text: string): Span => span(text, "dim");
export const bold = (text: string): Span => span(text, "bold");
export const BLANK: Line = [];

/** Splits text at its line breaks. A break at the very end does not add an empty line. */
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

/** The lines of all sections, with a blank line between one section and the next. */
export function joinSections(sections: readonly (readonly Line[])[]): Line[] {
  return sections.flatMap((section, index) => (index > 0 ? [BLANK, ...section] : section));
}

export function plainText(spans: Line): string {
  return spans.map(({ text }) => text).join("");
}

function withoutColour(parameters: string): string {
  return parameters.replace(/;?3\d$/, "");
}

/** A line with its escape sequences. The mode `attributes` drops colour but keeps bold, dim and inverse, for the UI. */
export function paint(spans: Line, mode: "colour" | "attributes" | "plain"): string {
  if (mode === "plain") return plainText(spans);
  const painted = spans.map(({ text, style }) => {
    if (!style) return text;
    const parameters = mode === "colour" ? SGR[style] : withoutColour(SGR[style]);
    return parameters ? `\x1b[${parameters}m${text}\x1b[0m` : text;
  });
  return painted.join("");
}

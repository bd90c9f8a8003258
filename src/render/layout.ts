/** Cutting, wrapping and aligning lines. A width is a number of terminal cells: some characters take two, or none. */
import stringWidth from "string-width";
import { sum } from "../collections.js";
import { type Line, line, plainText, type Span, span } from "./styled.js";

/** ASCII and the symbols that tfwire draws with. Each takes one cell, so the width of such text is its length. */
const SINGLE_CELL_TEXT = /^[ -~‹›…→↳·─│▁-█▏▸▾●✗]*$/;

/** No character takes more UTF-16 code units per cell than this. It limits how much of a long text is measured. */
const MAX_CODE_UNITS_PER_CELL = 16;

const graphemes = new Intl.Segmenter();

const ELLIPSIS = span("…", "dim");

function textWidth(text: string): number {
  return SINGLE_CELL_TEXT.test(text) ? text.length : stringWidth(text);
}

export function widthOf(spans: Line): number {
  return sum(spans.map(({ text }) => textWidth(text)));
}

/** The longest start of `text` that fits `width`, in whole characters. */
function headOf(text: string, width: number): string {
  const start = text.slice(0, Math.max(0, width) + 1);
  if (SINGLE_CELL_TEXT.test(start)) return start.slice(0, Math.max(0, width));
  let head = "";
  let used = 0;
  for (const { segment } of graphemes.segment(text.slice(0, width * MAX_CODE_UNITS_PER_CELL))) {
    used += textWidth(segment);
    if (used > width) break;
    head += segment;
  }
  return head;
}

/** Splits a line into the part that fits `width` and the rest. */
export function splitAt(spans: Line, width: number): [Line, Line] {
  const head: Span[] = [];
  let room = width;
  for (const [index, { text, style }] of spans.entries()) {
    const kept = headOf(text, room);
    head.push({ text: kept, style });
    room -= textWidth(kept);
    if (kept.length < text.length) return [head, [{ text: text.slice(kept.length), style }, ...spans.slice(index + 1)]];
  }
  return [head, []];
}

/** A line cut to `width`, with an ellipsis if anything was lost. */
export function truncate(spans: Line, width: number): Line {
  const [, overflow] = splitAt(spans, width);
  if (overflow.length === 0) return spans;
  if (width < 1) return [];
  const [kept] = splitAt(spans, width - 1);
  return [...kept, ELLIPSIS];
}

/** Like `truncate`, but keeps the end of the line, which is where addresses and paths differ. */
export function truncateStart(spans: Line, width: number): Line {
  const excess = widthOf(spans) - width;
  if (excess <= 0 || width < 1) return truncate(spans, width);
  // One more cell is dropped to make room for the ellipsis.
  const [, kept] = splitAt(spans, excess + 1);
  if (widthOf(kept) < width) return [ELLIPSIS, ...kept];
  // The cut fell inside a character of two cells, so that character is dropped as well.
  const [, shorter] = splitAt(spans, excess + 2);
  return [ELLIPSIS, ...shorter];
}

/** A line of exactly `width` cells. */
export function fit(spans: Line, width: number, align: "left" | "right" = "left"): Line {
  const cut = truncate(spans, width);
  const padding = { text: " ".repeat(Math.max(0, width - widthOf(cut))) };
  return align === "left" ? [...cut, padding] : [padding, ...cut];
}

/** `left` and `right` at the two ends of a line. If both do not fit, `left` is cut. */
export function spread(left: Line, right: Line, width: number): Line {
  const kept = truncate(right, width);
  return line(fit(left, Math.max(0, width - widthOf(kept) - 1)), " ", kept);
}

function leadingSpaces([first]: Line): number {
  return /^ */.exec(first?.text ?? "")?.[0].length ?? 0;
}

function withoutLeadingSpace([first, ...rest]: Line): Line {
  return first ? [{ ...first, text: first.text.replace(/^ /, "") }, ...rest] : [];
}

/** Like `splitAt`, but splits at a space if there is one past the margin and in the second half of what fits. */
function splitAtSpace(spans: Line, width: number, margin: number): [Line, Line] {
  const [head, tail] = splitAt(spans, width);
  if (tail.length === 0) return [head, tail];
  const text = plainText(head);
  const endsAtSpace = tail[0]?.text.startsWith(" ");
  const space = endsAtSpace ? text.length : text.lastIndexOf(" ");
  const isUsable = space > margin && space > text.length / 2;
  return isUsable ? splitAt(spans, textWidth(text.slice(0, space))) : [head, tail];
}

/** Breaks a line at spaces where it can. Later lines keep the first one's indent, plus `hangingIndent`. */
export function wrap(spans: Line, width: number, hangingIndent = 0): Line[] {
  if (!Number.isFinite(width)) return [spans];
  const margin = Math.min(leadingSpaces(spans) + hangingIndent, Math.floor(width / 2));
  const lines: Line[] = [];
  let rest = spans;
  while (true) {
    // A line needs two cells to hold a wide character.
    const [head, tail] = splitAtSpace(rest, Math.max(2, width), margin);
    if (tail.length === 0) return [...lines, rest];
    lines.push(head);
    rest = [{ text: " ".repeat(margin) }, ...withoutLeadingSpace(tail)];
  }
}

/** Prose is hard to read when it is wider. */
const PROSE_WIDTH = 110;

/** Like `wrap`, but also in a wide terminal, and in a pipe. */
export function prose(spans: Line, width: number, hangingIndent = 0): Line[] {
  return wrap(spans, Math.min(width, PROSE_WIDTH), hangingIndent);
}

export interface Column {
  readonly title: string;
  readonly align?: "left" | "right";
  /** If set, the column may be cut down to this width when the table is too wide. A column with 0 is cut first. */
  readonly min?: number;
  /** Whether a cell that is too long loses its start rather than its end. */
  readonly keepsEnd?: boolean;
}

/** The number of spaces between columns. */
const GAP = 2;

/** The index of the column to narrow next, or undefined if every column is at its minimum. */
function columnToNarrow(columns: readonly Column[], widths: readonly number[]): number | undefined {
  let widest: number | undefined;
  let widestWidth = 0;
  for (const [index, width] of widths.entries()) {
    const min = columns[index]?.min;
    if (min === undefined || width <= min) continue;
    if (min === 0) return index;
    if (width > widestWidth) {
      widest = index;
      widestWidth = width;
    }
  }
  return widest;
}

/** Starts from the width that each column's content needs, and narrows the columns that allow it until the table fits. */
export function columnWidths(columns: readonly Column[], contentWidths: readonly number[], width: number): number[] {
  const widths = contentWidths.map((each) => Math.min(each, width));
  const tableWidth = sum(widths) + GAP * (columns.length - 1);
  for (let excess = tableWidth - width; excess > 0; excess--) {
    const index = columnToNarrow(columns, widths);
    if (index === undefined) break;
    widths[index] = (widths[index] as number) - 1;
  }
  return widths;
}

/** One row of a table. Nothing is padded after the last cell that has text. */
export function tableRow(columns: readonly Column[], widths: readonly number[], cells: readonly Line[]): Line {
  const last = cells.findLastIndex((cell) => cell.some(({ text }) => text !== ""));
  return cells.slice(0, last + 1).flatMap((content, index) => {
    const width = widths[index] ?? 0;
    const column = columns[index];
    const cell = column?.keepsEnd ? truncateStart(content, width) : content;
    if (index < last) return [...fit(cell, width, column?.align), { text: " ".repeat(GAP) }];
    return column?.align === "right" ? fit(cell, width, "right") : truncate(cell, width);
  });
}

/** The cells of a table's heading row. */
export function headings(columns: readonly Column[]): Line[] {
  return columns.map(({ title }) => [span(title, "dim")]);
}

/** Rows under their headings. If no column has a title, there is no heading. */
export function table(columns: readonly Column[], rows: readonly (readonly Line[])[], width: number): Line[] {
  const all = columns.some(({ title }) => title !== "") ? [headings(columns), ...rows] : rows;
  const contentWidths = columns.map((_, index) =>
    all.reduce((widest, cells) => Math.max(widest, widthOf(cells[index] ?? [])), 0),
  );
  const widths = columnWidths(columns, contentWidths, width);
  return all.map((cells) => tableRow(columns, widths, cells));
}

/** Labels with their values beside them, wrapped. A label with no value is left out. */
export function fields(
  rows: readonly (readonly [label: string, value: Line | string | null | undefined])[],
  width: number,
): Line[] {
  const shown = rows.filter(([, value]) => value !== null && value !== undefined && value !== "");
  const labelWidth = Math.max(0, ...shown.map(([label]) => textWidth(label))) + GAP;
  return shown.flatMap(([label, value]) => {
    const paddedLabel = fit([span(label, "dim")], labelWidth);
    return wrap(line(paddedLabel, value ?? undefined), width, labelWidth);
  });
}

/** Makes each run of white space one space. Mask the text first, since a secret is only found with its own white space. */
export function inOneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

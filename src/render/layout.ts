/** Fitting lines to columns, by the cells that text takes on a terminal. */
import stringWidth from "string-width";
import { sum } from "../collections.js";
import { type Line, type Span, span } from "./styled.js";

/** ASCII, and the few marks that we draw with: each takes one cell, so measuring is counting. */
const NARROW = /^[ -~‹›…→·─│▁-█▏▸▾●✗]*$/;
const graphemes = new Intl.Segmenter();

function textWidth(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

export function widthOf(spans: Line): number {
  return sum(spans.map(({ text }) => textWidth(text)));
}

/** The longest start of `text` that fits `width`, in whole characters. */
function headOf(text: string, width: number): string {
  const start = text.slice(0, Math.max(0, width) + 1);
  if (NARROW.test(start)) return start.slice(0, Math.max(0, width));
  let [head, used] = ["", 0];
  // No character takes more code units per cell than this.
  for (const { segment } of graphemes.segment(text.slice(0, width * 16))) {
    used += textWidth(segment);
    if (used > width) break;
    head += segment;
  }
  return head;
}

/** What fits `width`, and the rest. */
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
  if (splitAt(spans, width)[1].length === 0) return spans;
  return width < 1 ? [] : [...splitAt(spans, width - 1)[0], span("…", "dim")];
}

/** The same, but keeping the end: that is where addresses and paths differ. */
export function truncateStart(spans: Line, width: number): Line {
  const excess = widthOf(spans) - width;
  if (excess <= 0 || width < 1) return truncate(spans, width);
  const rest = splitAt(spans, excess + 1)[1];
  return [span("…", "dim"), ...(widthOf(rest) < width ? rest : splitAt(spans, excess + 2)[1])];
}

/** A line of exactly `width` cells. */
export function fit(spans: Line, width: number, align: "left" | "right" = "left"): Line {
  const cut = truncate(spans, width);
  const padding = { text: " ".repeat(Math.max(0, width - widthOf(cut))) };
  return align === "left" ? [...cut, padding] : [padding, ...cut];
}

/** Breaks a line at spaces where it can. Later lines keep the first one's indent, plus `hang`. */
export function wrap(spans: Line, width: number, hang = 0): Line[] {
  const margin = Math.min((/^ */.exec(spans[0]?.text ?? "")?.[0].length ?? 0) + hang, width >> 1);
  const lines: Line[] = [];
  for (let rest = spans; Number.isFinite(width); ) {
    const [head, tail] = splitAt(rest, Math.max(2, width));
    if (tail.length === 0) return [...lines, rest];
    const text = head.map((each) => each.text).join("");
    const space = tail[0]?.text.startsWith(" ") ? text.length : text.lastIndexOf(" ");
    const [kept, moved] =
      space > margin && space > text.length / 2 ? splitAt(rest, textWidth(text.slice(0, space))) : [head, tail];
    lines.push(kept);
    rest = [
      { text: " ".repeat(margin) },
      ...moved.map((each, index) => (index === 0 ? { ...each, text: each.text.replace(/^ /, "") } : each)),
    ];
  }
  return [spans];
}

export interface Column {
  readonly title: string;
  readonly align?: "left" | "right";
  /** If set, the column may be cut down to this width when the table is too wide. At 0, it gives way first. */
  readonly min?: number;
  /** Whether a cell that is too long loses its start rather than its end. */
  readonly keepsEnd?: boolean;
}

const GAP = 2;

/** Narrows the widest columns that allow it until the table fits. */
export function columnWidths(columns: readonly Column[], natural: readonly number[], width: number): number[] {
  const widths = natural.map((each) => Math.min(each, width));
  for (let excess = sum(widths) + GAP * (columns.length - 1) - width; excess > 0; excess--) {
    const slack = widths.map((each, index) => (each > (columns[index]?.min ?? each) ? each : 0));
    const spare = slack.findIndex((each, index) => each > 0 && columns[index]?.min === 0);
    const widest = spare >= 0 ? spare : slack.indexOf(Math.max(...slack));
    if (!slack[widest]) break;
    widths[widest] = (widths[widest] as number) - 1;
  }
  return widths;
}

export function tableRow(columns: readonly Column[], widths: readonly number[], cells: readonly Line[]): Line {
  const last = cells.findLastIndex((cell) => cell.some(({ text }) => text !== ""));
  return cells.slice(0, last + 1).flatMap((whole, index) => {
    const [width = 0, align] = [widths[index], columns[index]?.align];
    const cell = columns[index]?.keepsEnd ? truncateStart(whole, width) : whole;
    return index === last && align !== "right"
      ? truncate(cell, width)
      : [...fit(cell, width, align), { text: index === last ? "" : " ".repeat(GAP) }];
  });
}

export function headings(columns: readonly Column[]): Line[] {
  return columns.map(({ title }) => [span(title, "dim")]);
}

/** Rows under their headings. If no column has a title, there is no heading. */
export function table(columns: readonly Column[], rows: readonly (readonly Line[])[], width: number): Line[] {
  const all = columns.some(({ title }) => title !== "") ? [headings(columns), ...rows] : rows;
  const natural = columns.map((_, index) =>
    all.reduce((widest, cells) => Math.max(widest, widthOf(cells[index] ?? [])), 0),
  );
  const widths = columnWidths(columns, natural, width);
  return all.map((cells) => tableRow(columns, widths, cells));
}

/** Labels with their values beside them, wrapped. */
export function fields(
  rows: readonly (readonly [label: string, value: Line | string | null | undefined])[],
  width: number,
): Line[] {
  const shown = rows.filter(([, value]) => value !== null && value !== undefined && value !== "");
  const labelWidth = Math.max(0, ...shown.map(([label]) => textWidth(label))) + GAP;
  return shown.flatMap(([label, value]) =>
    wrap(
      [...fit([span(label, "dim")], labelWidth), ...(typeof value === "string" ? [span(value)] : (value ?? []))],
      width,
      labelWidth,
    ),
  );
}

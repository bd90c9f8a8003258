import { type Column, columnWidths, headings, tableRow, widthOf } from "../../src/render/layout.js";
import type { Line } from "../../src/render/styled.js";
import type { Content, Row } from "./content.js";

/** A row before its cells are laid out as a line. */
export type TableRow<Each extends Row = Row> = Omit<Each, "line"> & { readonly cells: readonly Line[] };

/** In a terminal narrower than this, tables leave out their least useful columns. */
export const NARROW_WIDTH = 110;

/** Column widths are measured on at most this many rows, spread evenly over the table. */
const MAX_SAMPLED_ROWS = 60;
/** The extra cells that one column gets when some rows were not measured. */
const SPARE_WIDTH = 8;

function sampleIndexes(count: number): number[] {
  const size = Math.min(count, MAX_SAMPLED_ROWS);
  return Array.from({ length: size }, (_, step) => Math.round((step * (count - 1)) / Math.max(1, size - 1)));
}

/** Widens the widest column that can be cut, in case a row that was not measured has a longer cell there. */
function withSpareWidth(columns: readonly Column[], widths: readonly number[]): number[] {
  const flexibleWidths = widths.filter((_, index) => columns[index]?.min !== undefined);
  const widest = widths.indexOf(Math.max(...flexibleWidths));
  return widths.with(widest, (widths[widest] ?? 0) + SPARE_WIDTH);
}

/** A table whose rows are made only when they are shown. `minWidths` leaves room for what the sample may miss. */
export function lazyTable<Each extends Row = Row>(
  columns: readonly Column[],
  count: number,
  rowAt: (index: number) => TableRow<Each>,
  width: number,
  minWidths: readonly number[] = [],
): Content<Omit<Each, "line"> & Row> {
  const sample = [headings(columns), ...sampleIndexes(count).map((index) => rowAt(index).cells)];
  const measured = columns.map((_, index) =>
    Math.max(minWidths[index] ?? 0, ...sample.map((cells) => widthOf(cells[index] ?? []))),
  );
  const wanted = count > MAX_SAMPLED_ROWS ? withSpareWidth(columns, measured) : measured;
  const widths = columnWidths(columns, wanted, width);
  return {
    heading: [tableRow(columns, widths, headings(columns))],
    count,
    row: (index) => {
      const row = rowAt(index);
      return { ...row, line: tableRow(columns, widths, row.cells) };
    },
  };
}

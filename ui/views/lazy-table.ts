import { type Column, columnWidths, headings, tableRow, widthOf } from "../../src/render/layout.js";
import type { Line } from "../../src/render/styled.js";
import type { Content, Row } from "./view.js";

export interface TableRow extends Omit<Row, "line"> {
  readonly cells: readonly Line[];
}

/** The rows that column widths are taken from, spread evenly over the table. */
const SAMPLES = 60;

/** A table whose rows are made only when shown. `least` gives columns room for what a sample may miss. */
export function lazyTable(
  columns: readonly Column[],
  count: number,
  rowAt: (index: number) => TableRow,
  width: number,
  least: readonly number[] = [],
): Pick<Content, "heading" | "count" | "row"> {
  const size = Math.min(count, SAMPLES);
  const sample = [
    headings(columns),
    ...Array.from({ length: size }, (_, step) => rowAt(Math.round((step * (count - 1)) / Math.max(1, size - 1))).cells),
  ];
  const natural = columns.map((_, index) =>
    Math.max(least[index] ?? 0, ...sample.map((cells) => widthOf(cells[index] ?? []))),
  );
  // Spare room goes to the widest column that can be cut, in case a longer cell is among the rest.
  const elastic = natural.indexOf(Math.max(...natural.filter((_, index) => columns[index]?.min !== undefined)));
  const widths = columnWidths(
    columns,
    count > SAMPLES ? natural.with(elastic, (natural[elastic] ?? 0) + 8) : natural,
    width,
  );
  return {
    heading: [tableRow(columns, widths, headings(columns))],
    count,
    row: (index) => {
      const { cells, ...rest } = rowAt(index);
      return { ...rest, line: tableRow(columns, widths, cells) };
    },
  };
}

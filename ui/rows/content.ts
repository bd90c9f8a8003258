/** What a list shows. Its rows are made only when they are on the screen, or are searched. */
import type { Line } from "../../src/render/styled.js";

export interface Row {
  readonly line: Line;
  /** Shown below the rows while this one is selected. */
  readonly detail?: () => readonly Line[];
  readonly open?: () => void;
  /** What the keys for copying a path and a value put on the clipboard. */
  readonly path?: string;
  readonly value?: () => string;
}

/** `row` and a row's functions may query the recording, so components call them only in effects and on keys. */
export interface Content<Each extends Row = Row> {
  readonly heading?: readonly Line[];
  readonly count: number;
  row(index: number): Each;
  /** What to say when there are no rows. */
  readonly empty?: string;
  /** How many lines to keep for the selected row's detail, where there is room. */
  readonly detailLines?: number;
  /** The row that the cursor starts on. */
  readonly start?: number;
}

export function rowsOf<Each extends Row>(rows: readonly Each[]): Content<Each> {
  return { count: rows.length, row: (index) => rows[index] as Each };
}

export function textRows(lines: readonly Line[], empty?: string): Content {
  return { count: lines.length, row: (index) => ({ line: lines[index] ?? [] }), empty };
}

/** Chooses and makes the rows of a list that fit on the screen. */
import { clamp } from "../../src/collections.js";
import type { Line } from "../../src/render/styled.js";
import type { Content, Row } from "./content.js";

/** All that is needed to draw a list. It is plain data, so drawing it queries nothing. */
export interface Viewport<Each extends Row = Row> {
  readonly heading: readonly Line[];
  readonly count: number;
  readonly empty: string;
  readonly cursor: number;
  /** The index of the first of `rows`. */
  readonly top: number;
  readonly rows: readonly Each[];
  /** How many rows there is room for. */
  readonly pageSize: number;
  /** The selected row's whole detail, and the lines that there are for it, with the rule above it. */
  readonly detail: readonly Line[];
  readonly detailHeight: number;
}

/** The detail takes at most half of the room, unless the rows leave more. */
function detailHeightOf({ count, detailLines = 0 }: Content, room: number): number {
  if (count === 0 || detailLines === 0) return 0;
  return Math.min(detailLines + 1, Math.max(Math.floor(room / 2), room - count));
}

/** It scrolls from `previousTop` as little as it takes to show the cursor and to leave no space below the last row. */
export function viewportOf<Each extends Row>(
  content: Content<Each>,
  height: number,
  wantedCursor: number,
  previousTop: number,
): Viewport<Each> {
  const { heading = [], count, empty = "" } = content;
  const room = Math.max(1, height - heading.length);
  const detailHeight = detailHeightOf(content, room);
  const pageSize = room - detailHeight;
  const cursor = clamp(wantedCursor, 0, count - 1);
  const top = clamp(previousTop, Math.max(0, cursor - pageSize + 1), Math.min(cursor, count - pageSize));
  const rows = Array.from({ length: Math.min(pageSize, count - top) }, (_, offset) => content.row(top + offset));
  const detail = rows[cursor - top]?.detail?.() ?? [];
  return { heading, count, empty, cursor, top, rows, pageSize, detail, detailHeight };
}

export function isDetailCut({ detail, detailHeight }: Viewport): boolean {
  return detail.length > Math.max(0, detailHeight - 1);
}

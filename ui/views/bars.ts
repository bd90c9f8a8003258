/** Times drawn as rows of cells. */
import type { Call } from "../../src/model/records.js";
import { dim, type Line, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";

export type Timed = Pick<Call, "id" | "startedAt" | "endedAt">;

export interface Extent {
  readonly from: number;
  readonly to: number;
  /** Where something that has not ended is drawn to. */
  readonly now: number;
  readonly cells: number;
}

const HEIGHTS = "▁▂▃▄▅▆▇█";
/** Core's default parallelism, which fills a lane to the top. */
const FULL_LOAD = 10;
const TICK_SPACING = 12;

/** A span of time in cells, which need not be whole. */
function place({ startedAt, endedAt }: Timed, { from, to, now, cells }: Extent): [number, number] {
  const cellAt = (at: number): number => ((at - from) / (to - from)) * cells;
  return [cellAt(startedAt), cellAt(endedAt ?? now)];
}

export function bar(call: Timed, extent: Extent): string {
  const [start, end] = place(call, extent);
  if (end < 0 || start >= extent.cells) return "";
  const [first, length] = [Math.max(0, Math.floor(start)), Math.min(end, extent.cells) - Math.max(0, start)];
  return (
    " ".repeat(first) +
    (length < 0.5 ? "▏" : "█".repeat(Math.min(extent.cells - first, Math.max(1, Math.round(length)))))
  );
}

/** A launch's life as a line, raised by the mean number of calls in flight. */
export function load(launch: Timed, calls: readonly Timed[], extent: Extent): Line {
  const busy = new Float64Array(Math.max(0, extent.cells));
  for (const call of calls) {
    const [start, end] = place(call, extent);
    for (let cell = Math.max(0, Math.floor(start)); cell < Math.min(end, busy.length); cell++)
      busy[cell] = (busy[cell] ?? 0) + Math.min(end, cell + 1) - Math.max(start, cell);
  }
  const [born, died] = place(launch, extent);
  return Array.from(busy, (mean, cell) => {
    if (mean > 0)
      return span(
        HEIGHTS.charAt(Math.min(HEIGHTS.length - 1, Math.floor((mean / FULL_LOAD) * HEIGHTS.length))),
        "good",
      );
    return dim(cell + 1 > born && cell < died ? "·" : " ");
  });
}

/** Ticks labelled with the time since `origin`. */
export function axis({ from, to, cells }: Extent, origin: number): Line {
  const ticks = Array.from({ length: Math.max(0, Math.floor(cells / TICK_SPACING)) }, (_, tick) => {
    const ms = from - origin + ((tick * TICK_SPACING) / cells) * (to - from);
    return `│${ms === 0 ? "0" : formatDuration(ms)}`.padEnd(TICK_SPACING);
  });
  return [dim(ticks.join(""))];
}

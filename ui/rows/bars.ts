/** The timeline's graphics: spans of time drawn as rows of terminal cells. */

import { dim, type Line, span } from "../../src/render/styled.js";
import { formatDuration } from "../../src/render/units.js";
import type { Timed } from "../data/reader.js";

/** The time from `from` to `to`, drawn across `cells` terminal cells. */
export interface TimeScale {
  readonly from: number;
  readonly to: number;
  /** The time up to which something that has not ended is drawn. */
  readonly now: number;
  readonly cells: number;
}

const HEIGHTS = "▁▂▃▄▅▆▇█";
/** This many calls in flight are drawn at full height. It is core's default parallelism. */
const FULL_HEIGHT_CALLS = 10;
const CELLS_PER_TICK = 12;

/** Where a span of time starts and ends, in cells. The positions can be fractional. */
function cellRange({ startedAt, endedAt }: Timed, { from, to, now, cells }: TimeScale): [start: number, end: number] {
  const cellAt = (at: number): number => ((at - from) / (to - from)) * cells;
  return [cellAt(startedAt), cellAt(endedAt ?? now)];
}

/** A call as a horizontal bar. One that takes less than half a cell is a thin line. */
export function bar(call: Timed, scale: TimeScale): string {
  const [start, end] = cellRange(call, scale);
  if (end < 0 || start >= scale.cells) return "";
  const firstCell = Math.max(0, Math.floor(start));
  const margin = " ".repeat(firstCell);
  const visibleLength = Math.min(end, scale.cells) - Math.max(0, start);
  if (visibleLength < 0.5) return `${margin}▏`;
  return margin + "█".repeat(Math.min(scale.cells - firstCell, Math.round(visibleLength)));
}

/** A graph of a launch. Each cell's height is the mean number of calls in flight, and a dot means running but idle. */
export function concurrencyGraph(launch: Timed, calls: readonly Timed[], scale: TimeScale): Line {
  const inFlight = new Float64Array(Math.max(0, scale.cells));
  for (const call of calls) {
    const [start, end] = cellRange(call, scale);
    for (let cell = Math.max(0, Math.floor(start)); cell < Math.min(end, inFlight.length); cell++) {
      const overlap = Math.min(end, cell + 1) - Math.max(start, cell);
      inFlight[cell] = (inFlight[cell] ?? 0) + overlap;
    }
  }
  const [launchStart, launchEnd] = cellRange(launch, scale);
  return Array.from(inFlight, (mean, cell) => {
    if (mean > 0) {
      const level = Math.floor((mean / FULL_HEIGHT_CALLS) * HEIGHTS.length);
      return span(HEIGHTS.charAt(Math.min(HEIGHTS.length - 1, level)), "good");
    }
    const isRunning = cell + 1 > launchStart && cell < launchEnd;
    return dim(isRunning ? "·" : " ");
  });
}

/** Ticks labelled with the time since `origin`. */
export function axis({ from, to, cells }: TimeScale, origin: number): Line {
  const ticks = Array.from({ length: Math.max(0, Math.floor(cells / CELLS_PER_TICK)) }, (_, tick) => {
    const ms = from - origin + ((tick * CELLS_PER_TICK) / cells) * (to - from);
    return `│${ms === 0 ? "0" : formatDuration(ms)}`.padEnd(CELLS_PER_TICK);
  });
  return [dim(ticks.join(""))];
}

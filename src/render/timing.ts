/** Where the time went, as `tfwire stats` prints it. */
import type { TimeGroup, Timing } from "../analysis/timing.js";
import { CALL_COLUMNS, callCells } from "./call.js";
import { type Column, fields, table } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line } from "./styled.js";
import { formatDuration } from "./units.js";

function groupLines(
  title: string,
  countTitle: string,
  groups: readonly TimeGroup[],
  top: number,
  width: number,
): Line[] {
  if (groups.length === 0) return [];
  const columns: Column[] = [
    { title: "", min: 16 },
    ...[countTitle, "TOTAL", "MEDIAN", "MAX"].map((name) => ({ title: name, align: "right" as const })),
  ];
  const rows = groups.slice(0, top).map(({ name, calls, totalMs, medianMs, maxMs }) => {
    const durations = [totalMs, medianMs, maxMs].map(formatDuration);
    return [name, String(calls), ...durations].map((text) => line(text));
  });
  return [
    BLANK,
    line(bold(title), groups.length > top && dim(` (top ${top} of ${groups.length})`)),
    ...indent(table(columns, rows, width - 2)),
  ];
}

/** A summary and its tables, each of at most `top` rows. */
export function timingLines(timing: Timing, top: number, width: number): Line[] {
  const { wallMs, idleMs, calls, peakConcurrency, slowest } = timing;
  const idlePercent = Math.round((100 * idleMs) / (wallMs || 1));
  const slowestRows = slowest.slice(0, top).map((call) => callCells(call));
  return [
    ...fields(
      [
        ["Elapsed", formatDuration(wallMs)],
        ["No provider busy", `${formatDuration(idleMs)} (${idlePercent}%): core's own work, or a prompt`],
        ["Calls", `${calls}, not counting go-plugin's own`],
        ["Peak concurrency", String(peakConcurrency)],
      ],
      width,
    ),
    ...groupLines("By method", "CALLS", timing.byMethod, top, width),
    ...groupLines("By type", "CALLS", timing.byType, top, width),
    ...groupLines("By resource", "CALLS", timing.byResource, top, width),
    ...groupLines("Launch cost, from start to handshake", "LAUNCHES", timing.launches, top, width),
    BLANK,
    [bold("Slowest calls")],
    ...table(CALL_COLUMNS, slowestRows, width),
  ];
}

/** Where the time went, as `tfwire stats` prints it. */

import type { TimeGroup, Timing } from "../analysis/timing.js";
import { sum } from "../collections.js";
import type { Call } from "../model/records.js";
import { CALL_COLUMNS, callCells } from "./call.js";
import { type Column, fields, table } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line } from "./styled.js";
import { count, formatDuration } from "./units.js";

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

/** The time in which no provider was busy. It is split up if core was probably at a prompt for some of it. */
function idleFields({ wallMs, idleMs, coreMs, prompts }: Timing): [label: string, text: string][] {
  const share = (ms: number): string => `${formatDuration(ms)} (${Math.round((100 * ms) / (wallMs || 1))}%)`;
  const pauses = [
    { label: "  Before the plan", ms: prompts.variablesMs, meaning: "a prompt for a variable, or a slow start" },
    { label: "  After the plan", ms: prompts.approvalMs, meaning: "probably the prompt for approval" },
  ].filter(({ ms }) => ms > 0);
  if (pauses.length === 0) return [["No provider busy", `${share(idleMs)}: core's own work`]];
  return [
    ["No provider busy", share(idleMs)],
    ["  Core's own work", share(coreMs)],
    ...pauses.map(({ label, ms, meaning }): [string, string] => [label, `${share(ms)}: ${meaning}`]),
  ];
}

/** Undefined if every call passed untouched. */
function injectionText(calls: readonly Call[]): string | undefined {
  const changed = calls.filter(({ injections }) => injections);
  if (changed.length === 0) return undefined;
  const waitedMs = sum(changed.flatMap(({ injections = [] }) => injections.map((each) => each.waitedMs ?? 0)));
  const waits = waitedMs > 0 ? `. The times below include ${formatDuration(waitedMs)} that it made them wait` : "";
  return `${count(changed.length, "call")}, marked *${waits}`;
}

/** A summary and its tables, each of at most `top` rows. */
export function timingLines(timing: Timing, top: number, width: number): Line[] {
  const { wallMs, calls, peakConcurrency, slowest } = timing;
  const slowestRows = slowest.slice(0, top).map((call) => callCells(call));
  return [
    ...fields(
      [
        ["Elapsed", formatDuration(wallMs)],
        ...idleFields(timing),
        ["Calls", `${calls}, not counting go-plugin's own`],
        ["Changed by tfwire", injectionText(slowest)],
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

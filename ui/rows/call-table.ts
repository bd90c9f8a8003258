/** The rows of the list of calls. */
import { callJson } from "../../src/model/json.js";
import type { Call } from "../../src/model/records.js";
import { bestAddress } from "../../src/model/subject.js";
import { CALL_COLUMNS, callCells } from "../../src/render/call.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { formatClock } from "../../src/render/units.js";
import { printJson } from "../../src/values/json.js";
import type { Reader } from "../data/reader.js";
import type { Content } from "./content.js";
import { lazyTable, NARROW_WIDTH, type TableRow } from "./lazy-table.js";

/** Below `NARROW_WIDTH` these columns and the time's milliseconds are left out, to make room for the resource's name. */
const WIDE_ONLY = new Set(["ID", "STEP", "SIZE"]);

/** The least width of each of `CALL_COLUMNS`. It leaves room for a marker, a duration, a size and `pending`. */
const MIN_COLUMN_WIDTHS = [1, 0, 0, 0, 0, 0, 5, 5, 7];

const columnNamed = (name: string): number => CALL_COLUMNS.findIndex(({ title }) => title === name);

/** Without the column for the step, the method's name has to tell a resource's plans apart. */
const NARROW_METHODS: Readonly<Partial<Record<NonNullable<Call["step"]>, string>>> = {
  "re-plan": "Plan (re-plan)",
  "replacement plan": "Plan (replacement)",
};

export interface CallTableOptions {
  readonly width: number;
  readonly marked: number | undefined;
  /** The sessions whose pending calls have a running timer. */
  readonly liveSessions: readonly number[];
  isHeld(call: Call): boolean;
  open(call: Call): void;
}

function cellsOf(call: Call, { width, marked, liveSessions, isHeld }: CallTableOptions): Line[] {
  const cells = callCells(call, liveSessions.includes(call.session) ? Date.now() : undefined);
  if (call.id === marked) cells[columnNamed("")] = [span("●", "accent")];
  if (isHeld(call)) cells[columnNamed("STATUS")] = [span("held", "tab")];
  if (width >= NARROW_WIDTH) return cells;
  cells[columnNamed("TIME")] = [dim(formatClock(call.startedAt).slice(0, 8))];
  cells[columnNamed("METHOD")] = line((call.step && NARROW_METHODS[call.step]) ?? call.method.name);
  return cells;
}

export function callTable({ recording }: Reader, ids: readonly number[], options: CallTableOptions): Content {
  const { width, open } = options;
  const isShown = (_: unknown, index: number): boolean =>
    width >= NARROW_WIDTH || !WIDE_ONLY.has(CALL_COLUMNS[index]?.title ?? "");
  const rowAt = (index: number): TableRow => {
    const call = recording.call(ids[index] ?? 0);
    if (!call) return { cells: [] };
    return {
      cells: cellsOf(call, options).filter(isShown),
      path: bestAddress(call) ?? call.typeName,
      value: () => printJson(callJson(recording.decode(call), recording.exchanges(call))),
      open: () => open(call),
    };
  };
  return lazyTable(CALL_COLUMNS.filter(isShown), ids.length, rowAt, width, MIN_COLUMN_WIDTHS.filter(isShown));
}

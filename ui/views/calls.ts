import { parseFilter } from "../../src/model/filter.js";
import { callJson } from "../../src/model/json.js";
import { bestAddress } from "../../src/model/subject.js";
import { CALL_COLUMNS, callCells } from "../../src/render/call.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { formatClock } from "../../src/render/units.js";
import { printJson } from "../../src/values/json.js";
import { CallView, toggleMark } from "../call/call-view.js";
import type { Action } from "../keys.js";
import { CallList, type TypedFilter } from "./call-list.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { type Content, View } from "./view.js";

/** Below this width the id, the step and the time's milliseconds are left out, to make room for the resource's name. */
const NARROW_WIDTH = 110;
const WIDE_ONLY = new Set(["ID", "STEP"]);

/** The least width of each of `CALL_COLUMNS`. It leaves room for a marker, a duration, a size and `pending`. */
const MIN_COLUMN_WIDTHS = [1, 0, 0, 0, 0, 0, 5, 5, 7];
const MARKER_COLUMN = 0;
const TIME_COLUMN = CALL_COLUMNS.findIndex(({ title }) => title === "TIME");

/** The calls of the selected sessions, in the order in which they started. */
export class CallsView extends View {
  readonly contexts = ["openable", "calls", "top"] as const;
  /** Whether the cursor stays on the newest call. */
  private isFollowing = true;
  private showsAll = false;
  private filter: TypedFilter | undefined;
  private readonly list = new CallList(this.host);
  /** The call under the cursor, which stays there when the list changes around it. */
  private selectedId: number | undefined;

  /** It throws if the text is no filter. An empty one shows all calls. */
  setFilter(text: string): void {
    this.filter = text.trim() === "" ? undefined : { text, test: parseFilter(text) };
  }

  override act(action: Action): boolean {
    const { host } = this;
    if (action === "filter") {
      host.ask("filter", this.filter?.text ?? "", (text) => this.setFilter(text));
    } else if (action === "showAll") this.showsAll = !this.showsAll;
    else if (action === "mark") toggleMark(host, this.list.ids[this.cursor]);
    else if (action === "follow") {
      this.isFollowing = true;
      host.source.select(undefined);
    } else return super.act(action);
    return true;
  }

  protected override moveTo(index: number): void {
    super.moveTo(index);
    this.isFollowing = false;
    this.selectedId = this.list.ids[this.cursor];
  }

  protected override cacheKey(): unknown {
    this.list.update(this.filter, this.showsAll);
    return [
      super.cacheKey(),
      this.list.ids.length,
      this.list.isScanning,
      this.filter?.text,
      this.showsAll,
      this.isFollowing,
    ];
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const { ids } = this.list;
    const { selectedId = 0 } = this;
    this.cursor = this.isFollowing ? ids.length - 1 : ids.findLastIndex((id) => id <= selectedId);

    const isShown = (_: unknown, index: number): boolean =>
      width >= NARROW_WIDTH || !WIDE_ONLY.has(CALL_COLUMNS[index]?.title ?? "");
    const rowAt = (index: number): TableRow => {
      const call = source.recording.call(ids[index] ?? 0);
      if (!call) return { cells: [] };
      const isRunning = source.isSessionLive(call.session);
      const cells = callCells(call, isRunning ? Date.now() : undefined);
      if (width < NARROW_WIDTH) cells[TIME_COLUMN] = [dim(formatClock(call.startedAt).slice(0, 8))];
      if (call.id === this.host.markedCall) cells[MARKER_COLUMN] = [span("●", "accent")];
      return {
        cells: cells.filter(isShown),
        path: bestAddress(call) ?? call.typeName,
        value: () => printJson(callJson(source.recording.decode(call), source.recording.exchanges(call))),
        open: () => this.host.push(new CallView(this.host, call.id)),
      };
    };
    const table = lazyTable(CALL_COLUMNS.filter(isShown), ids.length, rowAt, width, MIN_COLUMN_WIDTHS.filter(isShown));
    return { ...table, heading: [...this.noteLines(), ...(table.heading ?? [])], empty: this.emptyText() };
  }

  /** The lines above the table, which say that it is filtered or paused. */
  private noteLines(): Line[] {
    const lines: Line[] = [];
    if (this.filter) {
      lines.push(line(dim("filter: "), span(this.filter.text, "accent"), this.list.isScanning && dim("  searching…")));
    }
    if (this.host.source.isLive && !this.isFollowing) lines.push([dim("Paused. F follows the newest call again.")]);
    return lines;
  }

  private emptyText(): string {
    if (this.list.isScanning) return "";
    if (this.filter) return "No call matches. f changes the filter.";
    if (this.host.source.isLive) return "Waiting for calls…";
    return "No calls here. v shows schema, validation and go-plugin calls too.";
  }
}

import { type Filter, parseFilter } from "../../src/model/filter.js";
import { callJson } from "../../src/model/json.js";
import { CALL_COLUMNS, callCells } from "../../src/render/call.js";
import { dim, line, span } from "../../src/render/styled.js";
import { formatClock } from "../../src/render/units.js";
import { printJson } from "../../src/values/json.js";
import { CallView, toggleMark } from "../call/call-view.js";
import type { Action } from "../keys.js";
import { CallList } from "./call-list.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { type Content, View } from "./view.js";

/** Below this width the id and the step give way to the resource's name, and times lose their milliseconds. */
const NARROW_WIDTH = 110;
const WIDE_ONLY = new Set(["ID", "STEP"]);

export class CallsView extends View {
  readonly contexts = ["openable", "calls", "top"] as const;
  /** Whether the cursor keeps to the newest call. */
  private isFollowing = true;
  private showsAll = false;
  private filter: { text: string; test: Filter } | undefined;
  private readonly list = new CallList(this.host.source, () => this.host.redraw());
  /** The call under the cursor, which stays there when the list changes around it. */
  private anchor: number | undefined;

  override act(action: Action): boolean {
    const { host } = this;
    if (action === "filter") {
      host.ask("filter", this.filter?.text ?? "", (text) => {
        this.filter = text.trim() === "" ? undefined : { text, test: parseFilter(text) };
      });
    } else if (action === "showAll") this.showsAll = !this.showsAll;
    else if (action === "mark") toggleMark(host, this.list.ids[this.cursor]);
    else if (action === "follow") {
      this.isFollowing = true;
      host.source.choose(undefined);
    } else return super.act(action);
    return true;
  }

  protected override moveTo(index: number): void {
    super.moveTo(index);
    [this.isFollowing, this.anchor] = [false, this.list.ids[this.cursor]];
  }

  protected override stamp(): unknown {
    this.list.update(this.filter, this.showsAll);
    return [
      super.stamp(),
      this.list.ids.length,
      this.list.isScanning,
      this.filter?.text,
      this.showsAll,
      this.isFollowing,
    ];
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const { ids, isScanning } = this.list;
    const { anchor = 0 } = this;
    this.cursor = this.isFollowing ? ids.length - 1 : ids.findLastIndex((id) => id <= anchor);

    const isShown = (_: unknown, index: number): boolean =>
      width >= NARROW_WIDTH || !WIDE_ONLY.has(CALL_COLUMNS[index]?.title ?? "");
    const rowAt = (index: number): TableRow => {
      const call = source.recording.call(ids[index] ?? 0);
      if (!call) return { cells: [] };
      const isRunning = source.sessions.some(({ id, live }) => live && id === call.session);
      const cells = callCells(call, isRunning ? Date.now() : undefined);
      if (width < NARROW_WIDTH) cells[2] = [dim(formatClock(call.startedAt).slice(0, 8))];
      if (call.id === this.host.marked) cells[0] = [span("●", "accent")];
      return {
        cells: cells.filter(isShown),
        path: call.address ?? call.typeName,
        value: () => printJson(callJson(source.recording.decode(call))),
        open: () => this.host.push(new CallView(this.host, call.id)),
      };
    };
    const table = lazyTable(
      CALL_COLUMNS.filter(isShown),
      ids.length,
      rowAt,
      width,
      [1, 0, 0, 0, 0, 0, 5, 5, 7].filter(isShown),
    );
    const notes = [
      this.filter && line(dim("filter: "), span(this.filter.text, "accent"), isScanning && dim("  searching…")),
      source.isLive && !this.isFollowing && [dim("Paused. F follows the newest call again.")],
    ].flatMap((note) => (note ? [note] : []));
    const empty = isScanning
      ? ""
      : this.filter
        ? "No call matches. f changes the filter."
        : source.isLive
          ? "Waiting for calls…"
          : "No calls here. v shows validation and plumbing too.";
    return { ...table, heading: [...notes, ...(table.heading ?? [])], empty };
  }
}

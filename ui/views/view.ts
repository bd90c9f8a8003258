import { fit } from "../../src/render/layout.js";
import { dim, type Line, line, plainText, span } from "../../src/render/styled.js";
import type { Action, KeyContext } from "../keys.js";
import type { Source } from "../source.js";

/** What a view can ask of the application around it. */
export interface Host {
  readonly source: Source;
  /** The id of the call that others are compared with. */
  markedCall: number | undefined;
  /** Opens a screen on top of the current one. */
  push(view: Screen): void;
  /** Goes to the list of calls. A `filter` replaces the one that is set there. */
  showCalls(filter?: string): void;
  /** Asks for a line of text in the footer. If `accept` throws, the question stays open and shows the error. */
  ask(label: string, initial: string, accept: (text: string) => void): void;
  /** Shows a message in the footer until the next key. */
  showMessage(message: string): void;
  redraw(): void;
}

export interface Row {
  readonly line: Line;
  /** Shown below the rows while this one is selected. */
  readonly detail?: () => Line[];
  readonly open?: () => void;
  /** What the keys for copying a path and a value put on the clipboard. */
  readonly path?: string;
  readonly value?: () => string;
}

/** What a view shows at one width. Rows are made only when they are asked for. */
export interface Content {
  readonly heading?: readonly Line[];
  readonly count: number;
  row(index: number): Row;
  /** What to say when there are no rows. */
  readonly empty?: string;
  /** How many lines to keep for the selected row's detail, where there is room. */
  readonly detailLines?: number;
}

export function rowsOf(rows: readonly Row[]): Pick<Content, "count" | "row"> {
  return { count: rows.length, row: (index) => rows[index] ?? { line: [] } };
}

export function textRows(lines: readonly Line[]): Pick<Content, "count" | "row"> {
  return { count: lines.length, row: (index) => ({ line: lines[index] ?? [] }) };
}

/** Adds `member` to the set, or removes it if it is there already. */
export function toggleMember<T>(set: Set<T>, member: T): void {
  if (set.has(member)) set.delete(member);
  else set.add(member);
}

/** What fills the middle of the terminal. */
export type Screen = Pick<View, "contexts" | "selected" | "position" | "act" | "search" | "render">;

/** Long work is done in slices of this length, and keys are handled in between. */
export const SLICE_MS = 8;

/** Rows with a cursor. Every screen is one of these, or tabs of them. */
export abstract class View {
  abstract readonly contexts: readonly KeyContext[];
  cursor = 0;
  /** The index of the first visible row. */
  private top = 0;
  private pageSize = 1;
  private width = 80;
  private cached: { key: string; content: Content } | undefined;
  /** Goes up with each search and each move. A search that is under way stops when it changes. */
  private searchCount = 0;

  constructor(protected readonly host: Host) {}

  protected abstract build(width: number): Content;

  /** The content is built again when this changes. It is compared as text. */
  protected cacheKey(): unknown {
    return this.host.source.version;
  }

  protected invalidate(): void {
    this.cached = undefined;
  }

  protected get content(): Content {
    const key = `${this.width} ${this.cacheKey()}`;
    if (this.cached?.key !== key) this.cached = { key, content: this.build(this.width) };
    this.cursor = Math.max(0, Math.min(this.cursor, this.cached.content.count - 1));
    return this.cached.content;
  }

  get selected(): Row | undefined {
    const { count, row } = this.content;
    return count > 0 ? row(this.cursor) : undefined;
  }

  /** Such as `12/340`. */
  get position(): string {
    const { count } = this.content;
    return count > 0 ? `${this.cursor + 1}/${count}` : "";
  }

  /** Called when the user moves the cursor. */
  protected moveTo(index: number): void {
    this.cursor = Math.max(0, Math.min(index, this.content.count - 1));
  }

  /** Returns false if the action is not one of this view's. */
  act(action: Action): boolean {
    const toTheEnd = Number.MAX_SAFE_INTEGER;
    const steps: Partial<Record<Action, number>> = {
      down: 1,
      up: -1,
      pageDown: this.pageSize,
      pageUp: -this.pageSize,
      first: -toTheEnd,
      last: toTheEnd,
    };
    if (steps[action] !== undefined) this.moveTo(this.cursor + steps[action]);
    else if (action === "open") this.selected?.open?.();
    else return false;
    this.searchCount++;
    return true;
  }

  /** Moves to the next row that contains `text`, wrapping around at the end. Any later move cancels the search. */
  async search(text: string, direction: 1 | -1): Promise<void> {
    this.searchCount++;
    const thisSearch = this.searchCount;
    const start = this.cursor;
    const { count } = this.content;
    let sliceEnd = performance.now() + SLICE_MS;
    for (let step = 1; step <= count && thisSearch === this.searchCount; step++) {
      const index = (start + direction * step + count) % count;
      const rowText = plainText(this.content.row(index).line);
      if (rowText.toLowerCase().includes(text.toLowerCase())) {
        this.moveTo(index);
        this.host.showMessage("");
        return;
      }
      if (performance.now() < sliceEnd) continue;
      await new Promise(setImmediate);
      sliceEnd = performance.now() + SLICE_MS;
    }
    if (thisSearch === this.searchCount) this.host.showMessage(`No row has "${text}"`);
  }

  /** Exactly `height` lines. */
  render(width: number, height: number): Line[] {
    this.width = width;
    const { heading = [], count, row, empty = "", detailLines = 0 } = this.content;
    const room = height - heading.length;
    // The detail has a rule above it, and takes at most half of the room.
    const hasDetail = count > 0 && detailLines > 0;
    const detailHeight = hasDetail ? Math.min(detailLines + 1, Math.floor(room / 2)) : 0;
    this.pageSize = Math.max(1, room - detailHeight);
    this.scrollToCursor(count);

    const emptyTextOffset = Math.min(1, this.pageSize - 1);
    const rows = Array.from({ length: this.pageSize }, (_, offset): Line => {
      if (count === 0 && offset === emptyTextOffset) return line("  ", dim(empty));
      const index = this.top + offset;
      if (index >= count) return [];
      const text = row(index).line;
      return index === this.cursor ? [span(plainText(fit(text, width)), "inverse")] : text;
    });
    return [...heading, ...rows, ...this.renderDetail(width, detailHeight)].slice(0, height);
  }

  /** Scrolls as little as it takes to show the cursor and to leave no empty space below the last row. */
  private scrollToCursor(count: number): void {
    const lowestTop = Math.max(0, this.cursor - this.pageSize + 1);
    const highestTop = Math.min(this.cursor, count - this.pageSize);
    this.top = Math.max(lowestTop, Math.min(this.top, highestTop));
  }

  /** A rule and the selected row's detail, in exactly `height` lines. */
  private renderDetail(width: number, height: number): Line[] {
    if (height <= 0) return [];
    const lines = [[dim("─".repeat(width))], ...(this.selected?.detail?.() ?? [])];
    return Array.from({ length: height }, (_, index) => {
      const isCut = index === height - 1 && lines.length > height;
      return line(lines[index], isCut && dim(" …"));
    });
  }
}

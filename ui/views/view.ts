import { fit } from "../../src/render/layout.js";
import { dim, type Line, line, plainText, span } from "../../src/render/styled.js";
import type { Action, KeyContext } from "../keys.js";
import type { Source } from "../source.js";

/** What a view can ask of the application around it. */
export interface Host {
  readonly source: Source;
  /** The call that others are compared with. */
  marked: number | undefined;
  push(view: Screen): void;
  goTo(view: "calls"): void;
  ask(label: string, initial: string, accept: (text: string) => void): void;
  say(message: string): void;
  redraw(): void;
}

export interface Row {
  readonly line: Line;
  /** Shown below the rows while this one is selected. */
  readonly detail?: () => Line[];
  readonly open?: () => void;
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

/** What fills the middle of the terminal. */
export type Screen = Pick<View, "contexts" | "selected" | "position" | "act" | "search" | "render">;

/** Long work is done in slices of this length, with keys served in between. */
export const SLICE_MS = 8;

/** Rows with a cursor. Every screen is one of these, or tabs of them. */
export abstract class View {
  abstract readonly contexts: readonly KeyContext[];
  cursor = 0;
  private top = 0;
  private pageSize = 1;
  private width = 80;
  private cached: { key: string; content: Content } | undefined;
  private searches = 0;

  constructor(protected readonly host: Host) {}

  protected abstract build(width: number): Content;

  /** The content is built again when this changes. */
  protected stamp(): unknown {
    return this.host.source.version;
  }

  protected invalidate(): void {
    this.cached = undefined;
  }

  protected get content(): Content {
    const key = `${this.width} ${this.stamp()}`;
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
    const far = Number.MAX_SAFE_INTEGER;
    const steps: Partial<Record<Action, number>> = {
      down: 1,
      up: -1,
      pageDown: this.pageSize,
      pageUp: -this.pageSize,
      first: -far,
      last: far,
    };
    if (steps[action] !== undefined) this.moveTo(this.cursor + steps[action]);
    else if (action === "open") this.selected?.open?.();
    else return false;
    this.searches++;
    return true;
  }

  /** Moves to the next row that holds `text`, going round the end. Any later move calls it off. */
  async search(text: string, direction: 1 | -1): Promise<void> {
    const [search, start, { count }] = [++this.searches, this.cursor, this.content];
    let deadline = performance.now() + SLICE_MS;
    for (let step = 1; step <= count && search === this.searches; step++) {
      const index = (start + direction * step + count) % count;
      if (plainText(this.content.row(index).line).toLowerCase().includes(text.toLowerCase())) {
        this.moveTo(index);
        return this.host.say("");
      }
      if (performance.now() < deadline) continue;
      await new Promise(setImmediate);
      deadline = performance.now() + SLICE_MS;
    }
    if (search === this.searches) this.host.say(`No row has "${text}"`);
  }

  /** Exactly `height` lines. */
  render(width: number, height: number): Line[] {
    this.width = width;
    const { heading = [], count, row, empty = "", detailLines = 0 } = this.content;
    const detailHeight =
      count > 0 && detailLines > 0 ? Math.min(detailLines + 1, Math.floor((height - heading.length) / 2)) : 0;
    this.pageSize = Math.max(1, height - heading.length - detailHeight);
    this.top = Math.max(0, Math.min(this.top, this.cursor, count - this.pageSize), this.cursor - this.pageSize + 1);

    const rows = Array.from({ length: this.pageSize }, (_, offset): Line => {
      const index = this.top + offset;
      if (index >= count) return count === 0 && offset === Math.min(1, this.pageSize - 1) ? line("  ", dim(empty)) : [];
      return index === this.cursor ? [span(plainText(fit(row(index).line, width)), "inverse")] : row(index).line;
    });
    const detail = detailHeight > 0 ? [[dim("─".repeat(width))], ...(this.selected?.detail?.() ?? [])] : [];
    const shown = Array.from({ length: detailHeight }, (_, index) => {
      const isCut = index === detailHeight - 1 && detail.length > detailHeight;
      return line(detail[index], isCut && dim(" …"));
    });
    return [...heading, ...rows, ...shown].slice(0, height);
  }
}

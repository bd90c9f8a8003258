import { useStdout } from "ink";
import { useEffectEvent, useLayoutEffect, useState } from "react";
import { plainText } from "../../src/render/styled.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import type { Content, Row } from "../rows/content.js";
import { type Viewport, viewportOf } from "../rows/viewport.js";
import { copyToClipboard } from "../terminal.js";
import { useKeys } from "./use-keys.js";
import { useSearch } from "./use-search.js";

export interface RowListOptions {
  /** The rows of the area that the component uses for something else. */
  readonly reservedRows?: number;
  /** Where the cursor goes when the content changes. The default is to stay at its index. */
  cursorAfterChange?(cursor: number): number;
  /** Called when the user moves the cursor. */
  onMove?(cursor: number): void;
}

/** A list's state, for `RowList` to draw and for the keys of the screen that has it. */
export interface RowListState<Each extends Row = Row> {
  readonly viewport: Viewport<Each> | undefined;
  readonly selected: Each | undefined;
  readonly height: number;
  /** What to highlight. */
  readonly pattern: RegExp | undefined;
  moveTo(index: number): void;
}

/** A cursor over rows, with the keys that every list has. The visible rows are made in an effect, or on a key. */
export function useRowList<Each extends Row>(
  content: Content<Each> | undefined,
  { reservedRows = 0, cursorAfterChange, onMove }: RowListOptions = {},
): RowListState<Each> {
  const shell = useShell();
  const { stdout } = useStdout();
  const { now, isRevealed } = useSnapshot();
  const height = useArea().height - reservedRows;
  const [latest, setLatest] = useState<{ viewport: Viewport<Each>; hasSecrets: boolean }>();
  const viewport = latest?.hasSecrets && !isRevealed ? undefined : latest?.viewport;
  const { cursor = 0, top = 0, count = 0, pageSize = 1 } = latest?.viewport ?? {};
  const selected = viewport?.rows[cursor - top];

  const show = (index: number): number => {
    if (!content) return cursor;
    const next = viewportOf(content, height, index, top);
    setLatest({ viewport: next, hasSecrets: isRevealed });
    return next.cursor;
  };
  const moveTo = (index: number): void => {
    const reached = show(index);
    onMove?.(reached);
  };

  const refresh = useEffectEvent(() => {
    const kept = count > 0 ? cursor : (content?.start ?? 0);
    show(cursorAfterChange?.(kept) ?? kept);
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: rows are made again for these, and `now` moves their timers.
  useLayoutEffect(() => refresh(), [content, height, now]);

  const { pattern, summary } = useSearch(content, cursor, moveTo);
  const position = [summary, count > 0 ? `${cursor + 1}/${count}` : ""].filter(Boolean).join("  ");
  useLayoutEffect(() => {
    shell.position.set(position);
    return () => shell.position.set("");
  }, [shell, position]);

  const copy = (text: string): void => shell.say(copyToClipboard(text, stdout));
  const detail = viewport?.detail ?? [];
  useKeys("openable", { open: selected?.open });
  useKeys("all", {
    down: () => moveTo(cursor + 1),
    up: () => moveTo(cursor - 1),
    pageDown: () => moveTo(cursor + pageSize),
    pageUp: () => moveTo(cursor - pageSize),
    first: () => moveTo(0),
    last: () => moveTo(count - 1),
    wholeDetail: detail.length > 0 && (() => shell.open({ kind: "text", lines: detail })),
    copyValue: () => copy(selected?.value?.() ?? plainText(selected?.line ?? []).trim()),
    copyPath: () => (selected?.path ? copy(selected.path) : shell.say("This row has no path")),
  });

  return { viewport, selected, height, pattern, moveTo };
}

import { useEffect, useEffectEvent, useRef, useState } from "react";
import { reasonOf } from "../../src/errors.js";
import { useShell } from "../context.js";
import type { Content } from "../rows/content.js";
import { hasMatch, searchPattern } from "../rows/highlight.js";
import { inSlices } from "../slices.js";
import { useKeys } from "./use-keys.js";

export interface Search {
  /** What to highlight. It is undefined while there is no search. */
  readonly pattern: RegExp | undefined;
  /** Such as `match 3 of 17`. */
  readonly summary: string;
}

/** Every index below `count` once, starting after `from` and wrapping around. */
function* indexesFrom(from: number, direction: 1 | -1, count: number): Generator<number> {
  for (let step = 1; step <= count; step++) yield (from + direction * step + count) % count;
}

function summaryOf(matches: readonly number[] | undefined, cursor: number): string {
  if (!matches) return "counting matches…";
  if (matches.length === 0) return "no match";
  const number = matches.indexOf(cursor) + 1;
  if (number > 0) return `match ${number} of ${matches.length}`;
  return matches.length === 1 ? "1 match" : `${matches.length} matches`;
}

/** The keys that search a list's rows. Both the way to the next match and the count are sliced work. */
export function useSearch(content: Content | undefined, cursor: number, moveTo: (index: number) => void): Search {
  const shell = useShell();
  const [pattern, setPattern] = useState<RegExp>();
  const [counted, setCounted] = useState<{ pattern: RegExp; matches: readonly number[] }>();
  /** The match that was found last. An effect goes there, since the list may have changed during the search. */
  const [found, setFound] = useState<{ index: number }>();
  const seeking = useRef<AbortController>(undefined);
  const report = (error: unknown): void => shell.say(`The search failed: ${reasonOf(error)}`);

  const seek = (wanted: RegExp, direction: 1 | -1): void => {
    if (!content) return;
    seeking.current?.abort();
    seeking.current = new AbortController();
    const visit = (index: number): boolean => {
      const isMatch = hasMatch(content.row(index).line, wanted);
      if (isMatch) setFound({ index });
      return isMatch;
    };
    inSlices(indexesFrom(cursor, direction, content.count), seeking.current.signal, visit).catch(report);
  };

  const goTo = useEffectEvent(moveTo);
  useEffect(() => {
    if (!found) return;
    goTo(found.index);
    setFound(undefined);
  }, [found]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a move of the cursor ends the search that is under way.
  useEffect(() => () => seeking.current?.abort(), [cursor]);

  const onCountError = useEffectEvent(report);
  useEffect(() => {
    if (!content || !pattern) return undefined;
    const counting = new AbortController();
    const matches: number[] = [];
    const visit = (index: number): void => {
      if (hasMatch(content.row(index).line, pattern)) matches.push(index);
    };
    inSlices(indexesFrom(-1, 1, content.count), counting.signal, visit).then((isComplete) => {
      if (isComplete) setCounted({ pattern, matches });
    }, onCountError);
    return () => counting.abort();
  }, [content, pattern]);

  const end = (): void => setPattern(undefined);
  const start = (text: string): void => {
    const wanted = text === "" ? undefined : searchPattern(text);
    setPattern(wanted);
    if (wanted) seek(wanted, 1);
  };
  useKeys("all", { search: () => shell.ask({ label: "search", hasHistory: true, accept: start, clear: end }) });
  useKeys("search", {
    nextMatch: pattern && (() => seek(pattern, 1)),
    previousMatch: pattern && (() => seek(pattern, -1)),
    endSearch: pattern && end,
  });

  const matches = counted && counted.pattern === pattern ? counted.matches : undefined;
  return { pattern, summary: pattern ? summaryOf(matches, cursor) : "" };
}

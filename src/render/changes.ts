/** The differences between two values, calls or sessions, side by side. */
import type { StoryComparison } from "../analysis/compare.js";
import type { Change } from "../values/diff.js";
import type { StringValue } from "../values/value.js";
import { table } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, type Span, span } from "./styled.js";
import { inlineValue, pathLabel } from "./value.js";

/** How many characters of a value are rendered for a table's cell. It is enough to fill a column of a wide terminal. */
export const CELL_LENGTH = 300;

/** When two strings start with more equal characters than this, that start is left out. */
const MAX_COMMON_PREFIX_LENGTH = 40;
/** How many of the equal characters are still shown before the first difference. */
const CONTEXT_LENGTH = 8;

/** The sign of a value whose change makes core replace its resource. */
export const FORCES_REPLACEMENT: Span = span("!", "error");

function sign({ before, after }: Change): Line {
  if (before && after) return [span("~", "warning")];
  return [before ? span("-", "removed") : span("+", "added")];
}

function commonPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function stringFrom({ value }: StringValue, start: number): Line {
  return line(dim("…"), inlineValue({ kind: "string", value: value.slice(start) }, CELL_LENGTH));
}

/** The two sides of a change. Long strings start just before their first difference, so that the column shows it. */
function valueCells({ before, after }: Change): Line[] {
  if (before?.kind === "string" && after?.kind === "string") {
    const prefixLength = commonPrefixLength(before.value, after.value);
    if (prefixLength > MAX_COMMON_PREFIX_LENGTH) {
      const start = prefixLength - CONTEXT_LENGTH;
      return [stringFrom(before, start), stringFrom(after, start)];
    }
  }
  return [inlineValue(before, CELL_LENGTH), inlineValue(after, CELL_LENGTH)];
}

/** Changes side by side, under the names of the two things compared. The first line is the heading. */
export function changeLines(
  changes: readonly Change[],
  [left, right]: readonly [string, string],
  width: number,
  forcesReplacement: (change: Change) => boolean = () => false,
): Line[] {
  const columns = [
    { title: "" },
    { title: "PATH", min: 16, keepsEnd: true },
    { title: left, min: 12 },
    { title: right, min: 12 },
  ];
  const rows = changes.map((change) => [
    forcesReplacement(change) ? [FORCES_REPLACEMENT] : sign(change),
    pathLabel(change.path, change.inner),
    ...valueCells(change),
  ]);
  return table(columns, rows, width);
}

/** How two sessions differ, with a section for each resource. */
export function comparisonLines(
  comparisons: readonly StoryComparison[],
  [first, second]: readonly [number, number],
  width: number,
): Line[] {
  const sections = comparisons.map(({ name, before, after, changes }) => {
    const isInBoth = before && after;
    const action = (before ?? after)?.action ?? "refreshed";
    const heading = line(bold(name), !isInBoth && dim(`  only in session ${before ? first : second}: ${action}`));
    if (changes.length === 0) return [heading];
    return [heading, ...indent(changeLines(changes, [`SESSION ${first}`, `SESSION ${second}`], width - 2))];
  });
  return joinSections(sections);
}

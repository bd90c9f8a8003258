import type { StoryComparison } from "../analysis/compare.js";
import type { Change } from "../values/diff.js";
import { table } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, span } from "./styled.js";
import { inlineValue, pathLabel } from "./value.js";

/** Enough of a value for a wide terminal's column. */
export const CELL_LENGTH = 300;

function sign({ before, after }: Change): Line {
  return [before && after ? span("~", "warning") : before ? span("-", "removed") : span("+", "added")];
}

/** Two long strings as they read from just before their first difference, which a column would otherwise cut off. */
function fromFirstDifference({ before, after }: Change): Line[] {
  if (before?.kind !== "string" || after?.kind !== "string")
    return [inlineValue(before, CELL_LENGTH), inlineValue(after, CELL_LENGTH)];
  let shared = 0;
  while (shared < before.value.length && before.value[shared] === after.value[shared]) shared++;
  const skip = shared > 40 ? shared - 8 : 0;
  return [before, after].map((side) =>
    line(
      skip > 0 && dim("…"),
      inlineValue(skip > 0 ? { kind: "string", value: side.value.slice(skip) } : side, CELL_LENGTH),
    ),
  );
}

/** Changes side by side, under the names of the two things compared. The first line is the heading. */
export function changeLines(
  changes: readonly Change[],
  [left, right]: readonly [string, string],
  width: number,
): Line[] {
  const columns = [
    { title: "" },
    { title: "PATH", min: 16, keepsEnd: true },
    { title: left, min: 12 },
    { title: right, min: 12 },
  ];
  return table(
    columns,
    changes.map((change) => [sign(change), pathLabel(change.path, change.inner), ...fromFirstDifference(change)]),
    width,
  );
}

export function comparisonLines(
  comparisons: readonly StoryComparison[],
  sessions: readonly [number, number],
  width: number,
): Line[] {
  return comparisons.flatMap(({ name, before, after, changes }, index) => [
    ...(index > 0 ? [BLANK] : []),
    line(
      bold(name),
      !(before && after) &&
        dim(`  only in session ${sessions[before ? 0 : 1]}: ${(before ?? after)?.action ?? "refreshed"}`),
    ),
    ...(changes.length > 0
      ? indent(changeLines(changes, [`SESSION ${sessions[0]}`, `SESSION ${sessions[1]}`], width - 2))
      : []),
  ]);
}

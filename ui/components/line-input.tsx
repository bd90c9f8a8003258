import type { ReactElement } from "react";
import { truncateStart, widthOf, wrap } from "../../src/render/layout.js";
import { dim, type Line, line, span } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import type { Typing } from "../hooks/use-question.js";
import { firstCharacter } from "../input/line-editor.js";
import { Lines } from "./lines.js";

/** The cells that stay free after the cursor when the line is longer than the terminal. */
const CELLS_AFTER_CURSOR = 8;
/** No terminal has room for more. */
const MAX_SHOWN_CANDIDATES = 40;

function candidatesLine({ candidates, chosen = -1 }: NonNullable<Typing["completion"]>): Line {
  const first = Math.max(0, chosen - 1);
  const shown = candidates
    .slice(first, first + MAX_SHOWN_CANDIDATES)
    .flatMap((each, offset) => line("  ", span(each, first + offset === chosen ? "inverse" : "dim")));
  return line(" ", span("tab", "accent"), shown);
}

/** What stands above the line: an error in full, or else the completions, or else help. */
function noteLines({ question, error, completion }: Typing, width: number): Line[] {
  if (error) return wrap(line(" ", span(error, "error")), width);
  if (completion?.candidates.length) return [candidatesLine(completion)];
  return wrap(line(" ", dim(question.help ?? "Enter uses the line, and Esc leaves it.")), width);
}

/** The rows that `LineInput` takes. */
export function lineInputHeight(typing: Typing, width: number): number {
  return noteLines(typing, width).length + 1;
}

/** The footer while the user types a line. A long line scrolls, so that the cursor is always in sight. */
export function LineInput({ typing }: { readonly typing: Typing }): ReactElement {
  const { width } = useArea();
  const { label, isHidden } = typing.question;
  const shown = (text: string): string => (isHidden ? "*".repeat([...text].length) : text);
  const after = shown(typing.line.after);
  const underCursor = firstCharacter(after);
  const start = line(" ", span(`${label}: `, "accent"));
  const before = truncateStart(line(shown(typing.line.before)), width - widthOf(start) - CELLS_AFTER_CURSOR);
  const input = line(start, before, span(underCursor || " ", "inverse"), after.slice(underCursor.length));
  return <Lines lines={[...noteLines(typing, width), input]} />;
}

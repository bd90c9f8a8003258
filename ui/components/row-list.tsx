import type { ReactElement } from "react";
import { fit, splitAt, wrap } from "../../src/render/layout.js";
import { BLANK, dim, type Line, line, plainText, span } from "../../src/render/styled.js";
import { useArea } from "../context.js";
import type { RowListState } from "../hooks/use-row-list.js";
import { highlight } from "../rows/highlight.js";
import { isDetailCut, type Viewport } from "../rows/viewport.js";
import { Lines } from "./lines.js";

function rowLines({ rows, top, cursor, empty }: Viewport, pattern: RegExp | undefined, width: number): Line[] {
  if (rows.length === 0) return [BLANK, ...wrap(line("  ", dim(empty)), width)];
  return rows.map((row, offset) => {
    const text = top + offset === cursor ? [span(plainText(fit(row.line, width)), "inverse")] : row.line;
    return pattern ? highlight(text, pattern) : text;
  });
}

/** The rule above the detail says so if there is more of it. */
function detailLines(viewport: Viewport, width: number): Line[] {
  const notice = isDetailCut(viewport) ? line(dim("── "), span("w", "accent"), dim(" shows all of this ")) : [];
  const [rule] = splitAt(line(notice, dim("─".repeat(width))), width);
  return [rule, ...viewport.detail];
}

/** Rows under their heading, with the cursor on one, and that row's detail below. `useRowList` makes its state. */
export function RowList({ list }: { readonly list: RowListState }): ReactElement {
  const { width } = useArea();
  const { viewport, pattern, height } = list;
  if (!viewport) return <Lines lines={[]} height={height} />;
  return (
    <>
      <Lines lines={viewport.heading.slice(0, Math.max(0, height - 1))} />
      <Lines lines={rowLines(viewport, pattern, width)} height={viewport.pageSize} />
      <Lines lines={detailLines(viewport, width)} height={viewport.detailHeight} />
    </>
  );
}

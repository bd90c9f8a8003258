import { type ReactElement, useMemo } from "react";
import { wrap } from "../../src/render/layout.js";
import type { Line } from "../../src/render/styled.js";
import { RowList } from "../components/row-list.js";
import { useArea } from "../context.js";
import { useRowList } from "../hooks/use-row-list.js";
import { textRows } from "../rows/content.js";

/** Lines to read and search. One that is too long is wrapped. */
export function TextScreen({ lines }: { readonly lines: readonly Line[] }): ReactElement {
  const { width } = useArea();
  const content = useMemo(() => textRows(lines.flatMap((each) => wrap(each, width))), [lines, width]);
  return <RowList list={useRowList(content)} />;
}

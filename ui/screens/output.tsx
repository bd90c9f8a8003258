import { type ReactElement, useMemo, useRef } from "react";
import { wrap } from "../../src/render/layout.js";
import { line } from "../../src/render/styled.js";
import type { CommandOutput } from "../command-output.js";
import { RowList } from "../components/row-list.js";
import { useArea } from "../context.js";
import { useObservable } from "../hooks/use-observable.js";
import { useRowList } from "../hooks/use-row-list.js";
import type { Content, Row } from "../rows/content.js";

/** Everything that the command has printed. While the cursor is on the last line, it follows new output. */
export function OutputScreen({ command }: { readonly command: CommandOutput }): ReactElement {
  const { width } = useArea();
  const state = useObservable(command.state);
  const content = useMemo((): Content => {
    const row = (index: number): Row => {
      const text = command.textAt(index);
      return { line: line(text), detail: text.length > width ? () => wrap(line(text), width) : undefined };
    };
    return { count: state.lineCount, row, detailLines: 3 };
  }, [command, state, width]);
  const isFollowing = useRef(true);
  const list = useRowList(content, {
    cursorAfterChange: (cursor) => (isFollowing.current ? content.count - 1 : cursor),
    onMove: (cursor) => {
      isFollowing.current = cursor === content.count - 1;
    },
  });
  return <RowList list={list} />;
}

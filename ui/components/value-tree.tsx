import { type ReactElement, useRef } from "react";
import type { DecodedCall } from "../../src/model/records.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { useArea } from "../context.js";
import { type KeyHandlers, useKeys } from "../hooks/use-keys.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { useToggled } from "../hooks/use-toggled.js";
import { type TreeRow, treeContent } from "../rows/call-tree.js";
import { RowList } from "./row-list.js";

interface Props {
  readonly decoded: DecodedCall;
  /** A path in the resource, to put the cursor on. */
  readonly focus?: Path;
  /** The rows at the top that start unfolded. The default is all of them. */
  readonly unfolded?: readonly string[];
  /** Called for Enter on a string. */
  onOpenString(row: TreeRow): void;
  /** If given, the key for editing works, and calls this. */
  onEdit?(row: TreeRow): void;
}

/** A call's messages as a tree that folds. A stream grows as its messages arrive. */
export function ValueTree({ decoded, focus, unfolded, onOpenString, onEdit }: Props): ReactElement {
  const { width } = useArea();
  // These are the paths that the user has folded or unfolded, against the way that they started.
  const [toggled, toggle] = useToggled<string>();
  const content = useQuery(
    () => treeContent(decoded, { width, toggled, focus, unfolded }),
    [decoded, width, toggled, unfolded?.join()],
  );
  // Rows come and go as the tree folds or is edited, so the cursor is kept by its path.
  const cursorPath = useRef<Path>(undefined);
  const list = useRowList(content, {
    cursorAfterChange: (cursor) => (cursorPath.current && content?.indexOf(cursorPath.current)) ?? cursor,
    onMove: (cursor) => {
      cursorPath.current = content?.row(cursor).treePath;
    },
  });

  const keysOf = (row: TreeRow): KeyHandlers<"toggle" | "fold" | "unfold"> => {
    const { treePath, shape } = row;
    const toggleRow = (): void => {
      cursorPath.current = treePath;
      toggle(formatPath(treePath));
    };
    const goToParent = (): void => {
      const parent = content?.indexOf(treePath.slice(0, -1));
      if (parent !== undefined) list.moveTo(parent);
    };
    return {
      toggle: shape === "leaf" ? () => row.node.kind === "string" && onOpenString(row) : toggleRow,
      unfold: () => shape === "closed" && toggleRow(),
      fold: shape === "open" || shape === "end" ? toggleRow : goToParent,
    };
  };
  const { selected } = list;
  useKeys("tree", selected ? keysOf(selected) : {});
  useKeys("held", { edit: selected && onEdit && (() => onEdit(selected)) });
  return <RowList list={list} />;
}

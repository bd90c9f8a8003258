import type { ReactElement } from "react";
import { RowList } from "../components/row-list.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import { onceAnalysed } from "../data/snapshot.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { textRows } from "../rows/content.js";
import { storyContent } from "../rows/story-rows.js";

/** The story of one resource instance. */
export function StoryScreen({ id }: { readonly id: number }): ReactElement {
  const shell = useShell();
  const snapshot = useSnapshot();
  const { analysisVersion, isIndexed } = snapshot;
  const { width } = useArea();
  const empty = onceAnalysed(snapshot, "This story has since become part of another.");
  const content = useQuery(
    (reader) => {
      const story = isIndexed ? reader.story(id) : undefined;
      if (!story) return textRows([], empty);
      return storyContent(reader.recording, story, width, (call, path) =>
        shell.open({ kind: "call", id: call, focus: { path } }),
      );
    },
    [id, analysisVersion, isIndexed, width, empty],
  );
  return <RowList list={useRowList(content)} />;
}

import type { ReactElement } from "react";
import { RowList } from "../components/row-list.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { textRows } from "../rows/content.js";
import { storyContent } from "../rows/story-rows.js";

/** The story of one resource instance. */
export function StoryScreen({ id }: { readonly id: number }): ReactElement {
  const shell = useShell();
  const { analysisVersion } = useSnapshot();
  const { width } = useArea();
  const content = useQuery(
    (reader) => {
      const story = reader.story(id);
      if (!story) return textRows([], "This story has since become part of another.");
      return storyContent(reader.recording, story, width, (call, path) =>
        shell.open({ kind: "call", id: call, focus: { path } }),
      );
    },
    [id, analysisVersion, width],
  );
  return <RowList list={useRowList(content)} />;
}

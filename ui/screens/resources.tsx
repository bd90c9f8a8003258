import type { ReactElement } from "react";
import { storyName } from "../../src/model/findings.js";
import { storyColumns } from "../../src/render/story-list.js";
import { RowList } from "../components/row-list.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import { onceAnalysed } from "../data/snapshot.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { lazyTable, type TableRow } from "../rows/lazy-table.js";

/** The resource instances of the selected sessions, one row for each story. */
export function ResourcesScreen(): ReactElement {
  const shell = useShell();
  const snapshot = useSnapshot();
  const { sessions, selected, analysisVersion } = snapshot;
  const { width } = useArea();
  const empty = onceAnalysed(snapshot, "No resources in these sessions.");
  const content = useQuery(
    (reader) => {
      const ids = reader.storyIds(selected);
      const columns = storyColumns(sessions.filter(({ id }) => selected.includes(id)));
      const rowAt = (index: number): TableRow => {
        const story = reader.story(ids[index] ?? 0);
        if (!story) return { cells: [] };
        return {
          cells: columns.map(({ cell }) => cell(story)),
          path: storyName(story),
          open: () => shell.open({ kind: "story", id: story.id }),
        };
      };
      return { ...lazyTable(columns, ids.length, rowAt, width, [1]), empty };
    },
    [analysisVersion, selected, width, empty],
  );
  return <RowList list={useRowList(content)} />;
}

import { storyName } from "../../src/model/findings.js";
import { storyColumns } from "../../src/render/story-list.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { StoryView } from "./story.js";
import { type Content, View } from "./view.js";

/** The resource instances of the selected sessions, one row for each story. */
export class ResourcesView extends View {
  readonly contexts = ["openable", "top"] as const;

  protected override cacheKey(): unknown {
    const { analysisVersion, selected, isRevealed, status } = this.host.source;
    return [analysisVersion, selected, isRevealed, status === ""];
  }

  protected build(width: number): Content {
    const { host } = this;
    const { source } = host;
    const ids = source.stored?.storyIds(source.selected) ?? [];
    const columns = storyColumns(source.sessions.filter(({ id }) => source.selected.includes(id)));
    const rowAt = (index: number): TableRow => {
      const story = source.story(ids[index] ?? 0);
      if (!story) return { cells: [] };
      return {
        cells: columns.map(({ cell }) => cell(story)),
        path: storyName(story),
        open: () => host.push(new StoryView(host, story.id)),
      };
    };
    return {
      ...lazyTable(columns, ids.length, rowAt, width, [1]),
      empty: source.status === "" ? "No resources in these sessions." : "Analysing…",
    };
  }
}

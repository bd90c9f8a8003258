import { COLUMNS, type Episode, type EpisodeRow, episodesOf } from "../../src/analysis/episodes.js";
import type { Call } from "../../src/model/records.js";
import { marker, statusSpan } from "../../src/render/call.js";
import { fields } from "../../src/render/layout.js";
import { episodeHeading, episodeLegend, episodeTable, isInDoubt, storyHeading } from "../../src/render/story.js";
import { dim, indent, type Line, line } from "../../src/render/styled.js";
import { inlineValue } from "../../src/render/value.js";
import { formatNotation } from "../../src/values/notation.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { NULL, type Value } from "../../src/values/value.js";
import { CallView } from "../call/call-view.js";
import { type Content, type Host, type Row, rowsOf, View } from "./view.js";

function callLine(call: Call): Line {
  return line(
    call.severity ? line(marker(call.severity), " ") : "  ",
    `${call.step}`.padEnd(17),
    dim(`call ${call.id}${isInDoubt(call) ? "?" : ""}`.padEnd(12)),
    statusSpan(call),
  );
}

function plannedNote({ forcesReplacement, turnedUnknown }: EpisodeRow): string {
  if (forcesReplacement) return " (forces replacement)";
  return turnedUnknown ? " (turned unknown by the provider)" : "";
}

/** An attribute's values one below the other, where they have more room than in the table. */
function attributeDetail(row: EpisodeRow, width: number): Line[] {
  const values = COLUMNS.map((column): [string, Line | undefined] => {
    const value = row.cells[column];
    if (!value) return [column, undefined];
    return [column, line(inlineValue(value, width - 20), column === "planned" && dim(plannedNote(row)))];
  });
  return fields(values, width);
}

function latestValue({ cells }: EpisodeRow): Value {
  return COLUMNS.map((column) => cells[column]).findLast(Boolean) ?? NULL;
}

/** The story of one resource instance: for each plan and apply, its calls and a table of its values. */
export class StoryView extends View {
  readonly contexts = ["openable", "nested"] as const;

  constructor(
    host: Host,
    private readonly id: number,
  ) {
    super(host);
  }

  protected override cacheKey(): unknown {
    return [this.host.source.analysisVersion, this.host.source.isRevealed];
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const story = source.story(this.id);
    if (!story) return { ...rowsOf([]), empty: "This story has since become part of another." };
    const rows = episodesOf(source.recording, story).flatMap((episode, index) => [
      ...(index > 0 ? [{ line: [] }] : []),
      ...this.episodeRows(episode, width),
    ]);
    return { heading: storyHeading(story, width), ...rowsOf(rows), detailLines: COLUMNS.length };
  }

  private episodeRows(episode: Episode, width: number): Row[] {
    const calls = episode.calls.filter(({ step, severity }) => step !== "validate" || severity);
    // The episode's heading and its attributes open this call.
    const mainCall = calls.findLast(({ step }) => step !== "upgrade") ?? episode.calls[0];
    const legend = (): Line[] => episodeLegend(episode);
    const [tableHeading, ...tableLines] = indent(episodeTable(episode, width - 2));

    const rows: Row[] = [{ line: episodeHeading(episode), open: () => this.openCall(mainCall), detail: legend }];
    for (const call of calls) rows.push({ line: callLine(call), open: () => this.openCall(call) });
    if (tableHeading) rows.push({ line: tableHeading, detail: legend });
    for (const [index, row] of episode.rows.entries()) {
      rows.push({
        line: tableLines[index] ?? [],
        path: formatPath(row.path),
        value: () => formatNotation(latestValue(row)),
        detail: () => attributeDetail(row, width),
        open: () => this.openCall(mainCall, row.path),
      });
    }
    return rows;
  }

  private openCall(call: Call | undefined, path?: Path): void {
    if (call) this.host.push(new CallView(this.host, call.id, { path }));
  }
}

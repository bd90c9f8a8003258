import { COLUMNS, type Episode, episodesOf } from "../../src/analysis/episodes.js";
import { marker, statusSpan } from "../../src/render/call.js";
import { fields } from "../../src/render/layout.js";
import { episodeHeading, episodeLegend, episodeTable, storyHeading } from "../../src/render/story.js";
import { dim, indent, line } from "../../src/render/styled.js";
import { inlineValue } from "../../src/render/value.js";
import { formatNotation } from "../../src/values/notation.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { NULL } from "../../src/values/value.js";
import { CallView } from "../call/call-view.js";
import { type Content, type Host, type Row, rowsOf, View } from "./view.js";

export class StoryView extends View {
  readonly contexts = ["openable", "nested"] as const;

  constructor(
    host: Host,
    private readonly id: number,
  ) {
    super(host);
  }

  protected override stamp(): unknown {
    return [this.host.source.analyses, this.host.source.isRevealed];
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
    const { host } = this;
    const calls = episode.calls.filter(({ step, severity }) => step !== "validate" || severity);
    const main = calls.findLast(({ step }) => step !== "upgrade") ?? episode.calls[0];
    const open =
      (id = 0, path?: Path) =>
      (): void =>
        host.push(new CallView(host, id, { path }));
    const [heading, ...table] = indent(episodeTable(episode, width - 2));
    return [
      { line: episodeHeading(episode), open: open(main?.id), detail: () => episodeLegend(episode) },
      ...calls.map(
        (call): Row => ({
          line: line(
            call.severity ? line(marker(call.severity), " ") : "  ",
            `${call.step}`.padEnd(17),
            dim(`call ${call.id}${call.ambiguous ? "?" : ""}`.padEnd(12)),
            statusSpan(call),
          ),
          open: open(call.id),
        }),
      ),
      ...(heading ? [{ line: heading, detail: () => episodeLegend(episode) }] : []),
      ...episode.rows.map(({ path, cells, forcesReplacement, turnedUnknown }, index): Row => {
        const note = forcesReplacement
          ? " (forces replacement)"
          : turnedUnknown
            ? " (turned unknown by the provider)"
            : "";
        return {
          line: table[index] ?? [],
          path: formatPath(path),
          value: () => formatNotation(COLUMNS.map((column) => cells[column]).findLast(Boolean) ?? NULL),
          detail: () =>
            fields(
              COLUMNS.map((column) => [
                column,
                cells[column] && line(inlineValue(cells[column], width - 20), column === "planned" && dim(note)),
              ]),
              width,
            ),
          open: open(main?.id, path),
        };
      }),
    ];
  }
}

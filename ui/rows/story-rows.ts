/** The rows of a resource's story: for each plan and apply, its calls and a table of its values. */
import { COLUMNS, type Episode, type EpisodeRow, episodesOf } from "../../src/analysis/episodes.js";
import type { Story } from "../../src/model/findings.js";
import { describeInjections } from "../../src/model/injection.js";
import type { Recording } from "../../src/model/recording.js";
import type { Call } from "../../src/model/records.js";
import { marker, outcomeLine } from "../../src/render/call.js";
import { fields } from "../../src/render/layout.js";
import { episodeHeading, episodeLegend, episodeTable, isInDoubt, storyHeading } from "../../src/render/story.js";
import { dim, indent, type Line, line } from "../../src/render/styled.js";
import { inlineValue } from "../../src/render/value.js";
import { formatNotation } from "../../src/values/notation.js";
import { formatPath, type Path } from "../../src/values/path.js";
import { NULL, type Value } from "../../src/values/value.js";
import { type Content, type Row, rowsOf } from "./content.js";

type OpenCall = (id: number, path?: Path) => void;

function callLine(call: Call): Line {
  return line(
    call.severity ? line(marker(call.severity), " ") : "  ",
    `${call.step}`.padEnd(17),
    dim(`call ${call.id}${isInDoubt(call) ? "?" : ""}`.padEnd(12)),
    outcomeLine(call),
    call.injections && dim(`  ${describeInjections(call.injections)}`),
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

function episodeRows(episode: Episode, width: number, openCall: OpenCall): Row[] {
  const calls = episode.calls.filter(({ step, severity, injections }) => step !== "validate" || severity || injections);
  // The episode's heading and its attributes open this call.
  const mainCall = calls.findLast(({ step }) => step !== "upgrade") ?? episode.calls[0];
  const legend = (): Line[] => episodeLegend(episode);
  const [tableHeading, ...tableLines] = indent(episodeTable(episode, width - 2));

  const rows: Row[] = [
    { line: episodeHeading(episode), open: mainCall && (() => openCall(mainCall.id)), detail: legend },
  ];
  for (const call of calls) rows.push({ line: callLine(call), open: () => openCall(call.id) });
  if (tableHeading) rows.push({ line: tableHeading, detail: legend });
  for (const [index, row] of episode.rows.entries()) {
    rows.push({
      line: tableLines[index] ?? [],
      path: formatPath(row.path),
      value: () => formatNotation(latestValue(row)),
      detail: () => attributeDetail(row, width),
      open: mainCall && (() => openCall(mainCall.id, row.path)),
    });
  }
  return rows;
}

export function storyContent(recording: Recording, story: Story, width: number, openCall: OpenCall): Content {
  const rows = episodesOf(recording, story).flatMap((episode, index) => [
    ...(index > 0 ? [{ line: [] }] : []),
    ...episodeRows(episode, width, openCall),
  ]);
  return { ...rowsOf(rows), heading: storyHeading(story, width), detailLines: COLUMNS.length };
}

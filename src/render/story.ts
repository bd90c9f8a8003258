import { COLUMNS, type Episode } from "../analysis/episodes.js";
import { unique } from "../collections.js";
import { type Story, storyName } from "../model/findings.js";
import { isNull } from "../values/value.js";
import { marker } from "./call.js";
import { CELL_LENGTH } from "./changes.js";
import { type Column, table, wrap } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, span } from "./styled.js";
import { formatIds } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

export const STORY_COLUMNS: readonly Column[] = [
  { title: "" },
  { title: "RESOURCE", min: 16, keepsEnd: true },
  { title: "LAST STEP" },
  { title: "CALLS", align: "right" },
  { title: "SESSIONS", min: 8 },
  { title: "", min: 0 },
];

export function storyCells(story: Story): Line[] {
  const { severity, lastStep, callCount, sessions, address, ambiguous } = story;
  const note = ambiguous ? (address ? "ambiguous calls" : "ambiguous") : address ? "" : "no address";
  return [
    [marker(severity)],
    line(storyName(story)),
    line(lastStep),
    line(String(callCount)),
    [dim(formatIds(sessions))],
    [dim(note)],
  ];
}

function addressNote({ address, candidates, ambiguous, mode }: Story): string | undefined {
  if (candidates.length > 0)
    return `Ambiguous: this is one of ${candidates.slice(0, 6).join(", ")}${candidates.length > 6 ? " and others" : ""}, which the traffic does not tell apart.`;
  if (ambiguous) return "Calls marked ? are ambiguous: another instance could have sent the same.";
  return address || mode === "ephemeral"
    ? undefined
    : "No state or saved plan gave its address. See --state and --plan.";
}

export function storyHeading(story: Story, width: number): Line[] {
  const note = addressNote(story);
  return [
    ...wrap(line(bold(storyName(story)), dim(`  ${story.provider}`)), width, 2),
    ...(note ? wrap([dim(note)], width) : []),
  ];
}

export function episodeHeading({ calls, action }: Episode): Line {
  const sessions = unique(calls.map(({ session }) => session));
  return line(
    bold(`${sessions.length > 1 ? "Sessions" : "Session"} ${sessions.join(" and ")}`),
    ": ",
    span(action ?? "refresh", action === "replace" ? "warning" : "accent"),
  );
}

/** The first line is the table's heading; the rest match `episode.rows`. */
export function episodeTable({ values, rows }: Episode, width: number): Line[] {
  if (rows.length === 0) return [];
  const shown = COLUMNS.filter((column) => !isNull(values[column]));
  const columns: Column[] = [
    { title: "" },
    { title: "PATH", min: 22, keepsEnd: true },
    ...shown.map((column) => ({ title: column.toUpperCase(), min: 7 })),
  ];
  const cells = rows.map(({ path, cells: row, forcesReplacement, turnedUnknown }) => [
    [forcesReplacement ? span("!", "error") : turnedUnknown ? span("*", "unknown") : span("")],
    pathLabel(path),
    ...shown.map((column) => inlineValue(row[column], CELL_LENGTH)),
  ]);
  return table(columns, cells, width);
}

export function episodeLegend({ rows }: Episode): Line[] {
  const notes = [
    rows.some((row) => row.forcesReplacement) && line(span("!", "error"), dim(" forces replacement")),
    rows.some((row) => row.turnedUnknown && !row.forcesReplacement) &&
      line(span("*", "unknown"), dim(" computed, and turned unknown by the provider")),
  ].flatMap((note) => (note ? [note] : []));
  return notes.length > 0 ? [notes.flatMap((note, index) => (index > 0 ? line("   ", note) : note))] : [];
}

export function storyLines(story: Story, episodes: readonly Episode[], width: number): Line[] {
  return [
    ...storyHeading(story, width),
    ...episodes.flatMap((episode) => {
      const calls = episode.calls
        .filter(({ step }) => step !== "validate")
        .map(({ step, id, ambiguous }) => `${step} ${id}${ambiguous ? "?" : ""}`);
      const body = [
        ...wrap([dim(`calls: ${calls.join(", ")}`)], width - 2, 7),
        ...episodeTable(episode, width - 2),
        ...episodeLegend(episode),
      ];
      return [BLANK, episodeHeading(episode), ...indent(body)];
    }),
  ];
}

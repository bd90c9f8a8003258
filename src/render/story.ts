/** A resource's story as text: a table of its values for each plan and apply. */

import { COLUMNS, type Episode, type EpisodeRow } from "../analysis/episodes.js";
import { unique } from "../collections.js";
import { formatSource } from "../model/configuration.js";
import { type Story, storyName } from "../model/findings.js";
import { describeInjections } from "../model/injection.js";
import type { Call } from "../model/records.js";
import { formatTest } from "../model/tests.js";
import { isNull } from "../values/value.js";
import { INJECTED } from "./call.js";
import { CELL_LENGTH, FORCES_REPLACEMENT } from "./changes.js";
import { type Column, fields, table, wrap } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, type Span, span } from "./styled.js";
import { capitalise, formatSessions } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

/** How many of an ambiguous story's possible addresses are listed. */
const MAX_CANDIDATES = 6;

const TURNED_UNKNOWN = span("*", "unknown");

/** Why a story has no address, or why some of its calls have none. */
function addressNote({ address, likelyAddress, candidates, ambiguous, mode }: Story): string | undefined {
  if (likelyAddress) return "This address is the best guess. The evidence allows another.";
  if (candidates.length > 0) {
    const listed = candidates.slice(0, MAX_CANDIDATES).join(", ");
    const others = candidates.length > MAX_CANDIDATES ? " and others" : "";
    return `Ambiguous: this is one of ${listed}${others}, which the traffic does not tell apart.`;
  }
  if (ambiguous) return "Calls marked ? are ambiguous: another instance could have sent the same.";
  // An ephemeral resource is never in a state or a plan, so --state and --plan would not help.
  if (address || mode === "ephemeral") return undefined;
  return "No state or saved plan gave its address. See --state and --plan.";
}

/** `showsPlace` adds the directory and workspace, which tell apart stories that have the same address. */
export function storyHeading(story: Story, width: number, { showsPlace = false } = {}): Line[] {
  const { source, references, lifecycle, test, directory, workspace } = story;
  const note = addressNote(story);
  const settings = Object.entries(lifecycle).map(([name, value]) => `${name} = ${value}`);
  const facts = [
    ["directory", showsPlace ? `${directory}, in workspace ${workspace}` : null],
    ["test", test && formatTest(test)],
    ["source", source && formatSource(source)],
    ["refers to", references.join(", ")],
    ["lifecycle", settings.join(", ")],
  ] as const;
  return [
    ...wrap(line(bold(storyName(story)), dim(`  ${story.provider}`)), width, 2),
    ...(note ? wrap([dim(note)], width) : []),
    ...indent(fields(facts, width - 2)),
  ];
}

/** Such as `Session 1: create`. A saved plan and its apply are one episode in two sessions. */
export function episodeHeading({ calls, action }: Episode): Line {
  const sessions = unique(calls.map(({ session }) => session));
  const test = calls[0]?.test;
  return line(
    bold(capitalise(formatSessions(sessions))),
    test?.step !== undefined && dim(` (${formatTest(test)})`),
    ": ",
    span(action ?? "refresh", action === "replace" ? "warning" : "accent"),
  );
}

function rowMarker({ forcesReplacement, turnedUnknown }: EpisodeRow): Span {
  if (forcesReplacement) return FORCES_REPLACEMENT;
  return turnedUnknown ? TURNED_UNKNOWN : span("");
}

/** An episode's values by path. The first line is the table's heading, and the rest match `episode.rows`. */
export function episodeTable({ values, rows }: Episode, width: number): Line[] {
  if (rows.length === 0) return [];
  const shown = COLUMNS.filter((column) => !isNull(values[column]));
  const columns: Column[] = [
    { title: "" },
    { title: "PATH", min: 22, keepsEnd: true },
    ...shown.map((column) => ({ title: column.toUpperCase(), min: 7 })),
  ];
  const cells = rows.map((row) => [
    [rowMarker(row)],
    pathLabel(row.path),
    ...shown.map((column) => inlineValue(row.cells[column], CELL_LENGTH)),
  ]);
  return table(columns, cells, width);
}

/** A line that explains the markers in an episode's table, or no line if it has none. */
export function episodeLegend({ rows }: Episode): Line[] {
  const markers = new Set(rows.map(rowMarker));
  const forces = markers.has(FORCES_REPLACEMENT) && line(FORCES_REPLACEMENT, dim(" forces replacement"));
  const unknown =
    markers.has(TURNED_UNKNOWN) && line(TURNED_UNKNOWN, dim(" computed, and turned unknown by the provider"));
  if (!forces && !unknown) return [];
  const separator = forces && unknown ? "   " : undefined;
  return [line(forces, separator, unknown)];
}

/** Whether a call of a story could be about another instance. */
export function isInDoubt({ ambiguous, likelyAddress }: Call): boolean {
  return ambiguous || likelyAddress !== null;
}

function episodeLines(episode: Episode, width: number): Line[] {
  const label = "calls: ";
  const calls = episode.calls
    .filter(({ step }) => step !== "validate")
    .map((call) => `${call.step} ${call.id}${isInDoubt(call) ? "?" : ""}`);
  const body = [
    ...wrap([dim(label + calls.join(", "))], width - 2, label.length),
    ...episode.calls.flatMap(({ id, injections }) =>
      injections
        ? wrap([span(`tfwire changed call ${id}: ${describeInjections(injections)}`, INJECTED.style)], width - 2)
        : [],
    ),
    ...episodeTable(episode, width - 2),
    ...episodeLegend(episode),
    ...fields(
      episode.identities.map(({ label, value }) => [`identity ${label}`, inlineValue(value, CELL_LENGTH)]),
      width - 2,
    ),
  ];
  return [episodeHeading(episode), ...indent(body)];
}

/** A story in full, as `show ADDRESS` prints it. */
export function storyLines(
  story: Story,
  episodes: readonly Episode[],
  width: number,
  { showsPlace = false } = {},
): Line[] {
  return joinSections([
    storyHeading(story, width, { showsPlace }),
    ...episodes.map((episode) => episodeLines(episode, width)),
  ]);
}

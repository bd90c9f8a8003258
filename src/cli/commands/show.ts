import type { Command } from "commander";
import { type Episode, type EpisodeRow, episodesOf } from "../../analysis/episodes.js";
import { unique } from "../../collections.js";
import { TfwireError } from "../../errors.js";
import type { Story } from "../../model/findings.js";
import { callJson, storyJson } from "../../model/json.js";
import type { Recording } from "../../model/recording.js";
import type { AnnotatedValue, Call } from "../../model/records.js";
import { requireCall, requireStories } from "../../model/selection.js";
import { callLines, callTitle } from "../../render/call.js";
import { hexLines } from "../../render/hex.js";
import { httpLines } from "../../render/http.js";
import { storyLines } from "../../render/story.js";
import { BLANK, bold, indent, joinSections } from "../../render/styled.js";
import { type Printable, printJson } from "../../values/json.js";
import { toNotation } from "../../values/notation.js";
import { formatPath } from "../../values/path.js";
import { asBuffer } from "../../values/value.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface Options extends ReadingOptions {
  readonly hex?: boolean;
  readonly full?: boolean;
}

function annotatedJson({ side, field, rows }: AnnotatedValue): Printable {
  const tokens = rows.map(({ start, format, role, path, value, data }) => ({
    offset: start,
    hex: data ? asBuffer(data).toString("hex") : null,
    format,
    role,
    path: formatPath(path),
    value: toNotation(value),
  }));
  return { side, field: formatPath(field), tokens };
}

function episodeRowJson({ path, cells, forcesReplacement, turnedUnknown }: EpisodeRow): Printable {
  // The column `re-planned` is the member `replanned`.
  const values = Object.entries(cells).map(([column, value]) => [column.replace("-", ""), toNotation(value)]);
  return {
    path: formatPath(path),
    ...Object.fromEntries(values),
    forces_replacement: forcesReplacement,
    turned_unknown: turnedUnknown,
  };
}

function episodeJson({ calls, action, identities, rows }: Episode): Printable {
  return {
    action,
    calls: calls.map(({ id, session, step, ambiguous }) => ({ id, session, step, ambiguous })),
    changes: rows.map(episodeRowJson),
    identities: identities.length > 0 ? identities.map(({ value }) => toNotation(value)) : undefined,
  };
}

/** With `--full` there is no limit on the length of a value. Without it, each renderer uses its default. */
function lengthLimit({ full }: Options): number | undefined {
  return full ? Number.MAX_SAFE_INTEGER : undefined;
}

function showValues(recording: Recording, call: Call, options: Options): Promise<void> {
  const decoded = recording.decode(call);
  const exchanges = recording.exchanges(call) ?? [];
  if (options.json) return print([printJson(callJson(decoded, exchanges, { hasBodies: true }))]);
  const http =
    exchanges.length > 0 ? [BLANK, [bold("HTTP")], ...indent(httpLines(exchanges, lengthLimit(options)))] : [];
  return print([...callLines(decoded, widthOf(), lengthLimit(options)), ...http]);
}

function showBytes(recording: Recording, call: Call, options: Options): Promise<void> {
  if (recording.kind === "fixture") {
    throw new TfwireError(
      "a fixture keeps decoded values, not bytes",
      "Use --hex on the recording that it was made from.",
    );
  }
  const values = recording.annotate(call);
  if (values.length === 0) {
    throw new TfwireError(`call ${call.id} has no MessagePack values`, "Leave out --hex to see what it has.");
  }
  if (options.json) return print(values.map((value) => printJson(annotatedJson(value))));
  return print([callTitle(call), BLANK, ...hexLines(values, widthOf(), lengthLimit(options))]);
}

function showStories(recording: Recording, resource: string, sessions: number[], { json }: Options): Promise<void> {
  const stories = requireStories(recording, resource);
  const isInSessions = ({ calls }: Episode): boolean => calls.some(({ session }) => sessions.includes(session));
  const episodes = (story: Story): Episode[] => episodesOf(recording, story).filter(isInSessions);
  const showsPlace = unique(stories.map(({ directory, workspace }) => `${directory} ${workspace}`)).length > 1;
  if (!json)
    return print(joinSections(stories.map((story) => storyLines(story, episodes(story), widthOf(), { showsPlace }))));

  const lines = stories.map((story) => {
    const summary = storyJson(story, recording.callIds({ story: story.id }));
    return printJson({ ...summary, episodes: episodes(story).map(episodeJson) });
  });
  return print(lines);
}

function run(target: string, options: Options): Promise<void> {
  // A story spans several commands, so all of it is shown unless sessions are named.
  return withRecording({ ...options, session: options.session ?? "all" }, (recording, sessions) => {
    const isCallId = /^\d+$/.test(target);
    if (isCallId) {
      const call = requireCall(recording, target);
      return options.hex ? showBytes(recording, call, options) : showValues(recording, call, options);
    }
    if (options.hex) throw new TfwireError("--hex shows the bytes of one call", "Give a call's id.");
    return showStories(recording, target, sessions, options);
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("show"),
      "show one call's values, or a resource's story",
      "tfwire show 14 --hex",
      "tfwire show random_id.a",
    )
      .argument("<call-or-resource>", "a call's id, or the address or type of a resource")
      .option("--hex", "annotate the call's MessagePack bytes with paths and wire types")
      .option("--full", "do not shorten long values"),
  ).action(run);
}

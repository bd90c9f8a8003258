import type { Command } from "commander";
import { type Episode, episodesOf } from "../../analysis/episodes.js";
import { TfwireError } from "../../errors.js";
import { callJson, storyJson } from "../../model/json.js";
import type { Recording } from "../../model/recording.js";
import type { AnnotatedValue } from "../../model/records.js";
import { requireCall, requireStories } from "../../model/selection.js";
import { callLines, callTitle, hexLines } from "../../render/call.js";
import { storyLines } from "../../render/story.js";
import { BLANK, type Line } from "../../render/styled.js";
import { type Printable, printJson } from "../../values/json.js";
import { toNotation } from "../../values/notation.js";
import { formatPath } from "../../values/path.js";
import { asBuffer } from "../../values/value.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, reading, withReadingOptions } from "../reading.js";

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

function episodeJson({ calls, action, rows }: Episode): Printable {
  return {
    action,
    calls: calls.map(({ id, session, step, ambiguous }) => ({ id, session, step, ambiguous })),
    changes: rows.map(({ path, cells, forcesReplacement, turnedUnknown }) => ({
      path: formatPath(path),
      ...Object.fromEntries(
        Object.entries(cells).map(([column, value]) => [column.replace("-", ""), toNotation(value)]),
      ),
      forces_replacement: forcesReplacement,
      turned_unknown: turnedUnknown,
    })),
  };
}

function showCall(recording: Recording, id: string, { json, hex, full }: Options): Promise<void> {
  const call = requireCall(recording, id);
  const limit = full ? Number.MAX_SAFE_INTEGER : undefined;
  if (!hex)
    return print(
      json ? [printJson(callJson(recording.decode(call)))] : callLines(recording.decode(call), widthOf(), limit),
    );
  if (recording.kind === "fixture")
    throw new TfwireError(
      "a fixture keeps decoded values, not bytes",
      "Use --hex on the recording that it was made from.",
    );
  const values = recording.annotate(call);
  if (values.length === 0)
    throw new TfwireError(`call ${id} has no MessagePack values`, "Leave out --hex to see what it has.");
  return print(
    json
      ? values.map((value) => printJson(annotatedJson(value)))
      : [callTitle(call), BLANK, ...hexLines(values, widthOf(), limit)],
  );
}

function run(target: string, options: Options): Promise<void> {
  // A story is about what happened across commands, so all of it is shown unless sessions are named.
  return reading({ ...options, session: options.session ?? "all" }, (recording, sessions) => {
    if (/^\d+$/.test(target)) return showCall(recording, target, options);
    if (options.hex) throw new TfwireError("--hex shows the bytes of one call", "Give a call's id.");
    return print(
      requireStories(recording, target).flatMap((story, index): (Line | string)[] => {
        const episodes = episodesOf(recording, story).filter(({ calls }) =>
          calls.some(({ session }) => sessions.includes(session)),
        );
        if (options.json)
          return [
            printJson({
              ...storyJson(story, recording.callIds({ story: story.id })),
              episodes: episodes.map(episodeJson),
            }),
          ];
        return [...(index > 0 ? [BLANK] : []), ...storyLines(story, episodes, widthOf())];
      }),
    );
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

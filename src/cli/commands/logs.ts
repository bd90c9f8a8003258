import { type Command, Option } from "commander";
import { TfwireError } from "../../errors.js";
import { type CallLogLine, callLogs } from "../../model/call-logs.js";
import { isoTime } from "../../model/json.js";
import { type LogLine, launchLogs } from "../../model/logs.js";
import type { Recording } from "../../model/recording.js";
import { requireCall } from "../../model/selection.js";
import { LOG_LEVELS } from "../../protocol/log-lines.js";
import { callLogLine, GUESS_LEGEND, logLine } from "../../render/logs.js";
import { bold, dim, type Line, line } from "../../render/styled.js";
import { type Printable, printJson } from "../../values/json.js";
import { describe, wholeNumber } from "../options.js";
import { print, remark } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface Options extends ReadingOptions {
  readonly launch?: number;
  readonly call?: number;
  readonly level: string;
}

type SelectedLine = LogLine | CallLogLine;

function launchIds(recording: Recording, sessions: number[], launch: number | undefined): number[] {
  if (launch === undefined) return recording.launches(sessions).map(({ id }) => id);
  if (!recording.launches().some(({ id }) => id === launch)) {
    throw new TfwireError(`there is no launch ${launch}`, "`tfwire sessions --launches` lists them.");
  }
  return [launch];
}

/** The lines of the call or the launch that the options name, or else those of every launch in `sessions`. */
function* selectedLines(recording: Recording, sessions: number[], { launch, call }: Options): Generator<SelectedLine> {
  if (call !== undefined) {
    yield* callLogs(recording, requireCall(recording, call));
    return;
  }
  for (const id of launchIds(recording, sessions, launch)) yield* launchLogs(recording, id);
}

function* atOrAbove(level: string, lines: Iterable<SelectedLine>): Generator<SelectedLine> {
  for (const each of lines) {
    if (LOG_LEVELS.indexOf(each.level) >= LOG_LEVELS.indexOf(level)) yield each;
  }
}

function* jsonLines(lines: Iterable<SelectedLine>): Generator<string> {
  for (const each of lines) {
    const { launch, stream, at, level, message, fields } = each;
    const guess = "guess" in each ? each.guess : undefined;
    yield printJson({ launch, stream, at: isoTime(at), level, message, fields: fields as Printable, guess });
  }
}

/** The lines as text, with a heading wherever a new launch starts, and a legend if any line is a guess. */
function* textLines(recording: Recording, lines: Iterable<SelectedLine>): Generator<Line> {
  const providers = new Map(recording.launches().map(({ id, provider }) => [id, provider]));
  let previousLaunch: number | undefined;
  let hasGuess = false;
  for (const each of lines) {
    if (each.launch !== previousLaunch) yield line(bold(`Launch ${each.launch}  `), providers.get(each.launch));
    yield "guess" in each ? callLogLine(each) : logLine(each);
    previousLaunch = each.launch;
    hasGuess ||= "guess" in each && each.guess;
  }
  if (hasGuess) yield [dim(GUESS_LEGEND)];
}

function run(options: Options): Promise<void> {
  return withRecording(options, (recording, sessions) => {
    if (recording.kind === "fixture") {
      remark("a fixture keeps no trace logs, only what a provider printed when it failed");
    }
    const lines = atOrAbove(options.level, selectedLines(recording, sessions, options));
    return print(options.json ? jsonLines(lines) : textLines(recording, lines));
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("logs"),
      "show what providers logged and printed",
      "tfwire logs --level warn",
      "tfwire logs --call 14",
    )
      .option("--launch <id>", "only this provider process", wholeNumber)
      .option("--call <id>", "only the lines logged for this call", wholeNumber)
      .addOption(new Option("--level <level>", "this level and above").choices(LOG_LEVELS).default("trace")),
  ).action(run);
}

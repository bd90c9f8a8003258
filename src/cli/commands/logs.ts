import { type Command, Option } from "commander";
import { TfwireError } from "../../errors.js";
import { isoTime } from "../../model/json.js";
import { callLogs, type LogLine, launchLogs } from "../../model/logs.js";
import type { Recording } from "../../model/recording.js";
import { requireCall } from "../../model/selection.js";
import { LOG_LEVELS } from "../../protocol/log-lines.js";
import { logLine } from "../../render/logs.js";
import { bold, type Line, line } from "../../render/styled.js";
import { type Printable, printJson } from "../../values/json.js";
import { describe, wholeNumber } from "../options.js";
import { print, remark } from "../output.js";
import { type ReadingOptions, reading, withReadingOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly launch?: number;
  readonly call?: number;
  readonly level: string;
}

function* chosenLines(recording: Recording, sessions: number[], { launch, call }: Options): Generator<LogLine> {
  if (call !== undefined) return yield* callLogs(recording, requireCall(recording, call));
  const launches =
    launch === undefined ? recording.launches(sessions) : recording.launches().filter(({ id }) => id === launch);
  if (launch !== undefined && launches.length === 0)
    throw new TfwireError(`there is no launch ${launch}`, "`tfwire sessions --launches` lists them.");
  for (const { id } of launches) yield* launchLogs(recording, id);
}

function* formatted(
  recording: Recording,
  lines: Iterable<LogLine>,
  { level, json }: Options,
): Generator<Line | string> {
  const providers = new Map(recording.launches().map(({ id, provider }) => [id, provider]));
  let previous: number | undefined;
  for (const each of lines) {
    if (LOG_LEVELS.indexOf(each.level) < LOG_LEVELS.indexOf(level)) continue;
    const { launch, stream, at, message, fields } = each;
    if (json)
      yield printJson({ launch, stream, at: isoTime(at), level: each.level, message, fields: fields as Printable });
    else
      yield* [...(launch === previous ? [] : [line(bold(`Launch ${launch}  `), providers.get(launch))]), logLine(each)];
    previous = launch;
  }
}

function run(options: Options): Promise<void> {
  return reading(options, (recording, sessions) => {
    if (recording.kind === "fixture")
      remark("a fixture keeps no trace logs, only what a provider printed when it failed");
    return print(formatted(recording, chosenLines(recording, sessions, options), options));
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

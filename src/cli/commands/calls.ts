import type { Command } from "commander";
import { FILTER_FIELDS, parseFilter } from "../../model/filter.js";
import { callJson } from "../../model/json.js";
import type { Recording } from "../../model/recording.js";
import type { Call } from "../../model/records.js";
import { CALL_COLUMNS, callCells, callLines, callTitle } from "../../render/call.js";
import { table } from "../../render/layout.js";
import { BLANK, type Line } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, remark, widthOf } from "../output.js";
import { type ReadingOptions, reading, withReadingOptions } from "../reading.js";

interface Options extends ReadingOptions {
  readonly values?: boolean;
  readonly all?: boolean;
}

function* matching(
  recording: Recording,
  sessions: number[],
  words: readonly string[],
  showsAll: boolean,
): Generator<Call> {
  // The shell has taken off the quotes that kept a phrase together.
  const text = words
    .map((word) =>
      words.length > 1 && /\s/.test(word) && !word.includes('"')
        ? word.replace(/^([!-]?(?:[a-z]+[:=])?)(.*)$/s, '$1"$2"')
        : word,
    )
    .join(" ");
  const filter = parseFilter(text);
  for (const call of recording.calls({ sessions })) {
    if ((showsAll || call.method.role !== "plumbing" || call.method.name.startsWith("Stop")) && filter(call, recording))
      yield call;
  }
}

function* inFull(recording: Recording, calls: Iterable<Call>, json: boolean): Generator<Line | string> {
  for (const call of calls) {
    if (json) yield printJson(callJson(recording.decode(call)));
    // A schema would bury everything else. `show` prints it.
    else
      yield* [
        ...(call.method.role === "schema" ? [callTitle(call)] : callLines(recording.decode(call), widthOf())),
        BLANK,
      ];
  }
}

function run(words: string[], options: Options): Promise<void> {
  const { json = false, values, all } = options;
  return reading(options, async (recording, sessions) => {
    const calls = matching(
      recording,
      sessions,
      words,
      json || all === true || /(^|\s)method[:=]/i.test(words.join(" ")),
    );
    if (json || values) return print(inFull(recording, calls, json));
    const rows = Array.from(calls, (call) => callCells(call));
    if (rows.length === 0)
      return remark(
        `no calls${words.length > 0 ? " match" : ""} in ${options.session ? "those sessions" : "the latest run; try --session all"}`,
      );
    await print(table(CALL_COLUMNS, rows, widthOf()));
    if (process.stdout.isTTY)
      remark("`tfwire show ID` gives a call's values, and `tfwire calls --values` those of all");
  });
}

export function register(program: Command): void {
  const fields = [...FILTER_FIELDS.values()].map(({ example, help }) => `  ${example.padEnd(20)} ${help}`);
  const command = program
    .command("calls")
    .addHelpText("after", `\nFilter terms, all of which must match. ! or not negates one:\n${fields.join("\n")}`);
  withReadingOptions(
    describe(
      command,
      "list calls, and their values",
      "tfwire calls --values method:apply type:random_*",
      "tfwire calls --json status:error",
    )
      .argument("[filter...]", "which calls")
      .option("-v, --values", "print each call's decoded values")
      .option("-a, --all", "include go-plugin's own calls, as a method filter and --json do"),
  ).action(run);
}

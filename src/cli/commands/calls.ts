import type { Command } from "commander";
import { FILTER_FIELDS } from "../../model/filter.js";
import { parseFilterArguments } from "../../model/filter-arguments.js";
import { callJson } from "../../model/json.js";
import { correctedTerms } from "../../model/misspelt-terms.js";
import type { Recording } from "../../model/recording.js";
import type { Call } from "../../model/records.js";
import { CALL_COLUMNS, callCells, callLines, callTitle, isStop } from "../../render/call.js";
import { table } from "../../render/layout.js";
import { BLANK, type Line } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, remark, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface Options extends ReadingOptions {
  readonly values?: boolean;
  readonly all?: boolean;
}

function* matchingCalls(
  recording: Recording,
  sessions: number[],
  words: readonly string[],
  { json, all }: Options,
): Generator<Call> {
  const filter = parseFilterArguments(words);
  const hasMethodTerm = /(^|\s)method[:=]/i.test(words.join(" "));
  const includesPlumbing = json || all || hasMethodTerm;
  for (const call of recording.calls({ sessions })) {
    const isListed = includesPlumbing || call.method.role !== "plumbing" || isStop(call.method);
    if (isListed && filter(call, recording)) yield call;
  }
}

function* jsonLines(recording: Recording, calls: Iterable<Call>): Generator<string> {
  for (const call of calls) yield printJson(callJson(recording.decode(call), recording.exchanges(call)));
}

function* linesWithValues(recording: Recording, calls: Iterable<Call>): Generator<Line> {
  for (const call of calls) {
    // A schema is far longer than all the other calls, so it gets only its title. `show` prints it in full.
    if (call.method.role === "schema") yield callTitle(call);
    else yield* callLines(recording.decode(call), widthOf());
    yield BLANK;
  }
}

function scopeName(recording: Recording, { session }: Options): string {
  if (session) return "those sessions";
  return recording.kind === "fixture" ? "the fixture" : "the latest run; try --session all";
}

/** Says that there is nothing to list. With --json, an empty output says so already, unless a name is misspelt. */
function reportNoCalls(recording: Recording, words: readonly string[], options: Options): void {
  const meant = words.length > 0 ? correctedTerms(words.join(" "), [...recording.calls()]) : [];
  if (meant.length > 0) remark(`no calls match. Did you mean ${meant.join(" ")}?`);
  else if (!options.json) remark(`no calls ${words.length > 0 ? "match " : ""}in ${scopeName(recording, options)}`);
}

/** Puts an item that has been taken from an iterator back in front of it. */
function* startingWith<T>(first: T, rest: Iterable<T>): Generator<T> {
  yield first;
  yield* rest;
}

function run(words: string[], options: Options): Promise<void> {
  return withRecording(options, async (recording, sessions) => {
    const matching = matchingCalls(recording, sessions, words, options);
    const first = matching.next();
    if (first.done) return reportNoCalls(recording, words, options);
    const calls = startingWith(first.value, matching);
    if (options.json) return print(jsonLines(recording, calls));
    if (options.values) return print(linesWithValues(recording, calls));

    const rows = Array.from(calls, (call) => callCells(call));
    await print(table(CALL_COLUMNS, rows, widthOf()));
    if (process.stdout.isTTY) {
      remark("`tfwire show ID` prints one call's values, and `tfwire calls --values` prints those of every call");
    }
  });
}

export function register(program: Command): void {
  const fields = [...FILTER_FIELDS.values()].map(({ example, help }) => `  ${example.padEnd(20)} ${help}`);
  const command = program
    .command("calls")
    .addHelpText(
      "after",
      `\nFilter terms, all of which must match. "or" separates groups of them, and "!" or "not" negates one:\n${fields.join("\n")}`,
    );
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

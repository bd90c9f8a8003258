import type { Command } from "commander";
import { compareCalls, compareSessions } from "../../analysis/compare.js";
import { only } from "../../collections.js";
import { TfwireError } from "../../errors.js";
import { changeJson } from "../../model/json.js";
import type { Recording } from "../../model/recording.js";
import { requireCall, selectSessions } from "../../model/selection.js";
import { changeLines, comparisonLines } from "../../render/changes.js";
import type { Line } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { EXIT, print, remark, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording } from "../reading.js";

interface Options extends ReadingOptions {
  readonly sessions?: boolean;
}

function diffCalls(recording: Recording, a: string, b: string, json: boolean): (Line | string)[] {
  const changes = compareCalls(recording, requireCall(recording, a), requireCall(recording, b));
  if (changes.length === 0) return [];
  if (json) return changes.map((change) => printJson(changeJson(change)));
  return changeLines(changes, [`CALL ${a}`, `CALL ${b}`], widthOf());
}

function diffSessions(recording: Recording, a: string, b: string, json: boolean): (Line | string)[] {
  const first = only(selectSessions(recording, a));
  const second = only(selectSessions(recording, b));
  if (first === undefined || second === undefined)
    throw new TfwireError("--sessions compares two single sessions", "Write it like: tfwire diff --sessions 3 5");
  const comparisons = compareSessions(recording, first, second);
  if (!json) return comparisonLines(comparisons, [first, second], widthOf());
  return comparisons.map(({ name, typeName, before, after, changes }) => {
    const isInBoth = before && after;
    const session = before ? first : second;
    return printJson({
      resource: name,
      type: typeName,
      only_in: isInBoth ? null : session,
      changes: changes.map(changeJson),
    });
  });
}

function run(a: string, b: string, options: Options): Promise<void> {
  return withRecording(options, async (recording) => {
    const diff = options.sessions ? diffSessions : diffCalls;
    const lines = diff(recording, a, b, options.json ?? false);
    process.exitCode = lines.length > 0 ? EXIT.findings : EXIT.ok;
    if (lines.length === 0) remark("no differences");
    await print(lines);
  });
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("diff"),
      "compare two calls, or two sessions story by story",
      "tfwire diff 12 19",
      "tfwire diff --sessions 3 5",
    )
      .argument("<a>", "a call's id")
      .argument("<b>", "the id of the call to compare it with")
      .option("--sessions", "the ids are those of sessions"),
  ).action(run);
}

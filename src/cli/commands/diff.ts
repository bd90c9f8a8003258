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

/**
 * Advice for two ids that were probably meant as those of sessions: both are, and they are not also the ids of two calls
 * about the same type. The first calls of a recording only start a provider, so `diff 1 2` seldom means those.
 */
function sessionsHint(recording: Recording, a: string, b: string): string | undefined {
  const sessionIds = recording.sessions().map(({ id }) => String(id));
  if (a === b || !sessionIds.includes(a) || !sessionIds.includes(b)) return undefined;
  const [first, second] = [a, b].map((id) => recording.call(Number(id))?.typeName);
  return first && first === second ? undefined : `To compare sessions ${a} and ${b}, add --sessions.`;
}

function diffCalls(recording: Recording, a: string, b: string, json: boolean): (Line | string)[] {
  const missing = [a, b].find((id) => !recording.call(Number(id)));
  const hint = sessionsHint(recording, a, b);
  if (missing !== undefined && hint) throw new TfwireError(`there is no call ${missing}`, hint);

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
    // This comes last, where a long difference cannot push it off the screen.
    const hint = options.sessions ? undefined : sessionsHint(recording, a, b);
    if (hint) remark(`this compared calls ${a} and ${b}, which are not about the same type. ${hint}`);
  });
}

export function register(program: Command): void {
  const command = program.command("diff");
  // In `diff --session 1 2`, the option takes the first id, and commander then reports that an argument is missing.
  command.on("option:session", () => command.showHelpAfterError("To compare two sessions, write --sessions A B."));
  withReadingOptions(
    describe(
      command,
      "compare two calls, or two sessions story by story",
      "tfwire diff 12 19",
      "tfwire diff --sessions 3 5",
    )
      .argument("<a>", "a call's id")
      .argument("<b>", "the id of the call to compare it with")
      .option("--sessions", "the ids are those of sessions"),
  ).action(run);
}

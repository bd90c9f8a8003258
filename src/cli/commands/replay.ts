import type { Command } from "commander";
import { parseIgnoreRule } from "../../fixture/ignore-rules.js";
import { readFixture } from "../../fixture/read.js";
import type { Call } from "../../model/records.js";
import { count } from "../../render/units.js";
import { describeLostLaunches } from "../../replay/lost-launches.js";
import { ProgressFile } from "../../replay/progress-file.js";
import { type ReplayResult, replay } from "../../replay/replay.js";
import { NO_PROGRESS } from "../../replay/responder.js";
import { statusFromExit } from "../../system/processes.js";
import { collect, describe } from "../options.js";
import { EXIT, remark, reportFailure } from "../output.js";

interface Options {
  readonly strict?: boolean;
  readonly reset?: boolean;
  readonly force?: boolean;
  readonly allowReal?: string[];
  readonly ignore?: string[];
  readonly reveal?: boolean;
}

/** One changed value can leave hundreds of calls unmatched, and the first few are enough to find it. */
const MAX_LISTED = 5;

function firstFew(lines: readonly string[]): readonly string[] {
  if (lines.length <= MAX_LISTED) return lines;
  return [...lines.slice(0, MAX_LISTED), `and ${lines.length - MAX_LISTED} more`];
}

function reportUnusedApplies(applies: readonly Call[]): void {
  const lines = firstFew(applies.map(({ id, address, typeName }) => `call ${id}, ${address ?? typeName}`));
  remark(`--strict: recorded applies that were never asked for:\n  ${lines.join("\n  ")}`);
}

function reportTotals(path: string, { answeredCount, unmatched }: ReplayResult): void {
  const unmatchedNote = unmatched.length > 0 ? `; ${unmatched.length} unmatched` : "";
  remark(
    `answered ${count(answeredCount, "call")} from ${path}${unmatchedNote}. ` +
      "Built-in provisioners and resources, such as local-exec and terraform_data, still run for real",
  );
}

async function run(path: string, command: string[], options: Options, subcommand: Command): Promise<void> {
  const { strict = false, reset = false, force = false, allowReal = [], ignore = [], reveal = false } = options;
  const fixture = readFixture(path);
  if (command.length === 0) {
    if (!reset) subcommand.error("error: missing the command to run, after --");
    new ProgressFile(fixture, { reset }).save(NO_PROGRESS);
    remark(`replay of ${path} will start from the beginning`);
    return;
  }

  const result = await replay(fixture, {
    command,
    reset,
    force,
    reveal,
    real: allowReal,
    ignore: ignore.map(parseIgnoreRule),
  });
  const { unmatched, lostLaunches, refusals, unusedApplies } = result;
  const failsStrictCheck = strict && unusedApplies.length > 0;
  for (const text of describeLostLaunches(fixture, lostLaunches)) remark(text);
  for (const refusal of refusals) reportFailure(refusal);
  for (const message of firstFew(unmatched.map((call) => call.message))) remark(message);
  if (failsStrictCheck) reportUnusedApplies(unusedApplies);
  reportTotals(path, result);

  const hasFailed = unmatched.length > 0 || refusals.length > 0 || failsStrictCheck;
  process.exitCode = hasFailed ? EXIT.ownFailure : statusFromExit(result.exit);
}

export function register(program: Command): void {
  describe(
    program.command("replay"),
    "run a command with a fixture in place of the providers",
    "tfwire replay bug.json -- terraform init",
    "tfwire replay bug.json --strict -- terraform test",
  )
    .argument("<fixture>", "a file from `tfwire export`")
    .argument("[command...]", "what to run, after --")
    .option("--strict", "also fail if a recorded apply was never asked for")
    .option("--reset", "forget how far earlier commands got")
    .option("--force", "run even with a remote backend, or with state that replay did not write")
    .option("--allow-real <provider>", "run this provider for real; may be repeated", collect)
    .option("--ignore <type.path>", "ignore this value too, for this run", collect)
    .option("--reveal", "show secrets in the messages about unmatched calls")
    .action(run);
}

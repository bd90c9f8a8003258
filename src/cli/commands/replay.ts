import type { Command } from "commander";
import { parseIgnoreRule } from "../../fixture/ignore-rules.js";
import { readFixture } from "../../fixture/read.js";
import { crashReport } from "../../protocol/log-lines.js";
import { count, formatExit } from "../../render/units.js";
import { Ledger } from "../../replay/ledger.js";
import { replay } from "../../replay/replay.js";
import { statusFromExit } from "../../system/processes.js";
import { collect, describe } from "../options.js";
import { EXIT, remark, reportFailure } from "../output.js";

interface Options {
  readonly strict?: boolean;
  readonly reset?: boolean;
  readonly force?: boolean;
  readonly allowReal?: string[];
  readonly ignore?: string[];
}

const MAX_LISTED = 5;

function listed(lines: readonly string[]): string[] {
  return [
    ...lines.slice(0, MAX_LISTED),
    ...(lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : []),
  ];
}

async function run(
  path: string,
  command: string[],
  { strict, reset = false, force = false, allowReal = [], ignore = [] }: Options,
  self: Command,
): Promise<void> {
  const fixture = readFixture(path);
  if (command.length === 0 && !reset) self.error("error: missing the command to run, after --");
  if (command.length === 0) {
    new Ledger(fixture, true).save({ used: [], secrets: {} });
    return remark(`replay of ${path} will start from the beginning`);
  }
  const result = await replay(fixture, { command, reset, force, real: allowReal, ignore: ignore.map(parseIgnoreRule) });
  const { unmatched, crashes, refusals, answered } = result;
  const unused = strict ? result.unusedApplies : [];

  for (const launch of crashes)
    remark(
      `${launch.provider} crashed here when it was recorded (${formatExit(launch)}):\n${crashReport(launch.stderr) ?? launch.stderr}`.trimEnd(),
    );
  for (const refusal of refusals) reportFailure(refusal);
  for (const message of listed(unmatched.map((each) => each.message))) remark(message);
  if (unused.length > 0) {
    remark(
      `--strict: recorded applies that were never asked for:\n  ${listed(unused.map(({ id, address, typeName }) => `call ${id}, ${address ?? typeName}`)).join("\n  ")}`,
    );
  }
  remark(
    `answered ${count(answered, "call")} from ${path}${unmatched.length > 0 ? `; ${unmatched.length} unmatched` : ""}. Built-in provisioners and resources, such as local-exec and terraform_data, still run for real`,
  );
  process.exitCode =
    unmatched.length + refusals.length + unused.length > 0 ? EXIT.ownFailure : statusFromExit(result.exit);
}

export function register(program: Command): void {
  describe(
    program.command("replay"),
    "stand in for the providers, with a fixture's answers",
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
    .action(run);
}

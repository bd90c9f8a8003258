import { type Command, Option } from "commander";
import { type IgnoreRule, parseIgnoreRule } from "../../fixture/ignore-rules.js";
import { type Fixture, readFixture } from "../../fixture/read.js";
import { withoutVariables } from "../../model/command-line.js";
import type { Call } from "../../model/records.js";
import { count, firstFew } from "../../render/units.js";
import { describeLostLaunches } from "../../replay/lost-launches.js";
import { type ReplayResult, replay, resetReplay } from "../../replay/replay.js";
import type { ReplayOptions, ReplayReport } from "../../replay/report.js";
import { UnusedRules } from "../../replay/unused-rules.js";
import { statusFromExit } from "../../system/processes.js";
import { commandText, warnOfUnusedRules } from "../export-report.js";
import { finishInjector, type InjectionOptions, loadInjector, withInjectionOptions } from "../injection.js";
import { collect, describe } from "../options.js";
import { EXIT, remark, reportFailure } from "../output.js";
import { namesSecrets, type SecretOptions, withSecretOptions } from "../reading.js";
import type { Watching } from "../watched-replay.js";

interface Options extends SecretOptions, InjectionOptions {
  readonly db?: string;
  readonly strict?: boolean;
  readonly update?: boolean;
  readonly reset?: boolean;
  readonly force?: boolean;
  readonly allowReal?: string[];
  readonly ignore?: string[];
}

/** One changed value can leave hundreds of calls unmatched, and the first few are enough to find it. */
const MAX_LISTED = 5;

function reportUnusedApplies(applies: readonly Call[]): void {
  const lines = firstFew(
    applies.map(({ id, address, typeName }) => `call ${id}, ${address ?? typeName}`),
    MAX_LISTED,
  );
  remark(`--strict: recorded applies that were never asked for:\n  ${lines.join("\n  ")}`);
}

function reportTotals(path: string, { answeredCount, unmatched, uncompared }: ReplayReport): void {
  if (uncompared.size > 0) {
    const names = firstFew([...uncompared], MAX_LISTED).join(", ");
    remark(`not compared, since they are computed from identical instances whose order is not known: ${names}`);
  }
  const unmatchedNote = unmatched.length > 0 ? `; ${unmatched.length} unmatched` : "";
  remark(
    `answered ${count(answeredCount, "call")} from ${path}${unmatchedNote}. ` +
      "Built-in provisioners and resources, such as local-exec and terraform_data, still run for real",
  );
}

function reportUnusedRules(fixture: Fixture, ignore: readonly IgnoreRule[]): void {
  const rules = new UnusedRules([...fixture.ignore, ...ignore]);
  for (const call of fixture.calls) rules.addCall(call);
  warnOfUnusedRules(rules.remaining);
}

/** Tells the user what went wrong. Returns whether that makes the replay fail. */
function reportProblems(fixture: Fixture, command: readonly string[], report: ReplayReport, options: Options): boolean {
  const { strict = false, allowReal = [] } = options;
  const { unmatched, refusals, missingTypes, versionProblems } = report;
  // An injected failure keeps core from asking for the applies that come after it.
  const unusedApplies = strict && !report.hasChangedCalls ? report.unusedApplies(fixture, allowReal) : [];
  for (const text of describeLostLaunches(fixture, report.lostLaunches)) remark(text);
  for (const refusal of refusals) reportFailure(refusal);
  for (const message of firstFew(
    unmatched.map((call) => call.message),
    MAX_LISTED,
  ))
    remark(message);
  if (missingTypes.size > 0)
    remark(
      `the fixture lacks types that the configuration uses: ${firstFew([...missingTypes], MAX_LISTED).join(", ")}`,
    );
  for (const problem of versionProblems) remark(`${strict ? "--strict" : "warning"}: ${problem}`);
  if (unusedApplies.length > 0) reportUnusedApplies(unusedApplies);

  const isOutdated = unmatched.length + missingTypes.size + versionProblems.size + unusedApplies.length > 0;
  if (unmatched.length > 0 && report.hasChangedCalls) {
    remark("calls were changed, which can lead core to make requests that were never recorded");
  } else if (isOutdated) {
    const update = commandText(["tfwire", "replay", fixture.path, "--update", "--", ...withoutVariables(command)]);
    remark(
      `to record it again, run \`init\` without replay, where the providers can reach their APIs, and then:\n  ${update}`,
    );
  }
  return unmatched.length + refusals.length + missingTypes.size + unusedApplies.length > 0 || (strict && isOutdated);
}

/** Gives a hint after core has failed, unless a recorded command failed too or the replay knows a cause. */
function suggestMissingFile({ sessions }: Fixture, report: ReplayReport): void {
  const { answeredCount, unmatched, refusals, missingTypes, hasChangedCalls } = report;
  const hasKnownCause = hasChangedCalls || unmatched.length + refusals.length + missingTypes.size > 0;
  if (hasKnownCause || answeredCount === 0 || sessions.some(({ exitCode }) => exitCode !== 0)) return;
  remark(
    "every call was answered, and no recorded command failed. If the error is a missing file: " +
      "replayed providers write no files, so run the one that writes it with --allow-real",
  );
}

async function replayAsAsked(fixture: Fixture, options: ReplayOptions, watching: Watching): Promise<ReplayResult> {
  if (!watching.injector && !watching.ui && watching.db === undefined) return replay(fixture, options);
  const { watchedReplay } = await import("../watched-replay.js");
  return watchedReplay(fixture, options, watching);
}

async function run(path: string, command: string[], options: Options, subcommand: Command): Promise<void> {
  const { reset = false, force = false, allowReal = [], reveal = false } = options;
  if (command.length === 0 && !reset) subcommand.error("error: missing the command to run, after --");
  if (!options.update && (namesSecrets(options) || options.notSecret)) {
    subcommand.error("error: the options that name secrets are for --update");
  }
  const fixture = readFixture(path);
  const ignore = (options.ignore ?? []).map(parseIgnoreRule);
  if (options.update) {
    const { updateFixture } = await import("../update-fixture.js");
    process.exitCode = await updateFixture(fixture, command, ignore, options);
    return;
  }
  const injector = await loadInjector(options, { protectsState: false });
  if (reset) resetReplay(fixture);
  if (command.length === 0) return remark(`replay of ${path} will start from the beginning`);

  reportUnusedRules(fixture, ignore);
  const replayOptions: ReplayOptions = { command, force, reveal, real: allowReal, ignore, notify: remark };
  const { report, exit } = await replayAsAsked(fixture, replayOptions, { ...options, injector });
  const hasProblems = reportProblems(fixture, command, report, options);
  const hasInjected = await finishInjector(injector);
  const hasFailed = hasProblems || (options.strict === true && !hasInjected);
  if (exit.exitCode === 1) suggestMissingFile(fixture, report);
  reportTotals(path, report);
  process.exitCode = hasFailed ? EXIT.ownFailure : statusFromExit(exit);
}

export function register(program: Command): void {
  const update = new Option(
    "--update",
    "run the command with the real providers, and replace what it ran in the fixture",
  );
  const command = describe(
    program.command("replay"),
    "run a command with a fixture in place of the providers",
    "tfwire replay bug.json -- terraform init",
    "tfwire replay bug.json --strict -- terraform test",
    "tfwire replay bug.json --inject 'step:create nth=2 => error' -- terraform apply",
    "tfwire replay tests/recorded.json --update -- terraform test -filter=tests/a.tftest.hcl",
  )
    .argument("<fixture>", "a file from `tfwire export`")
    .argument("[command...]", "what to run, after --")
    .option(
      "--strict",
      "also fail on a recorded apply that was never asked for, another provider version, or a rule that did nothing",
    )
    .addOption(update.conflicts(["strict", "reset", "force", "allowReal", "inject", "break", "addon", "ui", "db"]))
    .option("--reset", "forget how far earlier commands got")
    .option("--force", "use the real backend or state, and not a scratch state")
    .option("--allow-real <provider>", "run this provider for real; may be repeated", collect)
    .option("--ignore <type.path>", "ignore this value too: for this run or, with --update, from now on", collect)
    .option("--ui", "watch it live in this terminal, and answer its prompts there")
    .option("--db <file>", "also record the replayed calls in this file");
  withSecretOptions(withInjectionOptions(command)).action(run);
}

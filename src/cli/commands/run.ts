import { resolve } from "node:path";
import type { Command } from "commander";
import { reasonOf, TfwireError } from "../../errors.js";
import { endByInterrupt } from "../../host/signals.js";
import type { Breakpoints } from "../../inject/breakpoints.js";
import { STATUS_PLAN_HAS_CHANGES } from "../../model/verdict.js";
import { record } from "../../record/run.js";
import type { RunOptions, RunResult } from "../../record/run-options.js";
import { count, formatSessions } from "../../render/units.js";
import { recordingToWrite } from "../../store/location.js";
import { isExecutable } from "../../system/files.js";
import { statusFromExit } from "../../system/processes.js";
import { fullAddress, isProviderNamed } from "../../terraform/provider-address.js";
import { FORCE_HELP, finishInjector, type InjectionOptions, loadInjector, withInjectionOptions } from "../injection.js";
import { loadUi } from "../load-ui.js";
import { collect, dbOption, describe, notSecretOption, splitAssignment } from "../options.js";
import { remark, shortPath } from "../output.js";

interface Options extends InjectionOptions {
  readonly db?: string;
  readonly only?: string[];
  readonly provider?: string[];
  readonly force?: boolean;
  readonly pullState: boolean;
  readonly notSecret?: string[];
}

const USUAL_NEXT_STEP = "Next: tfwire calls";

function parseBuild(assignment: string): [string, string] {
  const [address, binary] = splitAssignment(assignment);
  if (address === "")
    throw new TfwireError(
      `--provider ${assignment} lacks an address`,
      "Write it like --provider hashicorp/random=./terraform-provider-random.",
    );
  // This throws if the address is malformed.
  fullAddress(address, "terraform");
  if (!isExecutable(binary)) throw new TfwireError(`--provider: ${binary} is not an executable file`);
  return [address, resolve(binary)];
}

/** The last line that `run` prints. `nextStep` ends it if there is nothing to warn of. */
function summary(result: RunResult, { recording, only }: RunOptions, nextStep: string): string | undefined {
  const { sessions, calls, failure, hasGap, providers } = result;
  if (failure) {
    const extent = sessions.length > 0 ? "not everything" : "nothing";
    return `${extent} was recorded: ${failure.message}. ${failure.hint ?? ""}`.trim();
  }
  // The user has been told why.
  if (hasGap && calls === 0) return undefined;
  if (sessions.length === 0) {
    if (result.hasRunCore) return "nothing was recorded, since no core command that uses providers was run";
    return "nothing was recorded: no terraform or tofu command was run, or it was not found through PATH";
  }
  const where = `${formatSessions(sessions)} of ${shortPath(recording)}`;
  if (hasGap) return `recorded ${count(calls, "call")} in ${where}, with a gap. ${nextStep}`;
  const unmatched = only.filter((name) => !providers.some((address) => isProviderNamed(address, name)));
  if (unmatched.length > 0) {
    return `recorded ${count(calls, "call")} in ${where}; --only ${unmatched.join(", ")} matches no provider here`;
  }
  if (providers.length === 0) {
    const question = result.exit.exitCode === 0 ? "" : ". Has this directory been initialised?";
    return `recorded no calls in ${where}: no installed provider was found${question}`;
  }
  return `recorded ${count(calls, "call")} in ${where}. ${nextStep}`;
}

/** Prints the top findings of a command that failed. Returns the next step to suggest. */
async function explainFailure(recording: string, sessions: readonly number[]): Promise<string> {
  try {
    const { printTopFindings } = await import("../after-run.js");
    const hasFindings = await printTopFindings(recording, sessions);
    return hasFindings ? "Next: tfwire explain" : `No provider call failed. ${USUAL_NEXT_STEP}`;
  } catch (error) {
    remark(`cannot explain the failure: ${reasonOf(error)}`);
    return USUAL_NEXT_STEP;
  }
}

async function recordInUi(options: RunOptions, breakpoints: Breakpoints | undefined): Promise<RunResult> {
  const { runInUi } = await loadUi("tfwire run without --ui");
  const { command, recording } = options;
  return runInUi({ command, recording, breakpoints }, (hooks) => record({ ...options, ...hooks }));
}

async function run(command: string[], given: Options): Promise<void> {
  const { db, only = [], provider = [], ui, pullState, notSecret, force } = given;
  const injector = await loadInjector(given, { protectsState: !force });
  const options: RunOptions = {
    command,
    recording: recordingToWrite(db),
    only: only.flatMap((names) => names.split(",")),
    builds: new Map(provider.map(parseBuild)),
    pullsState: pullState,
    publicValues: notSecret,
    injector: injector?.addon,
    warn: remark,
  };
  const result = await (ui ? recordInUi(options, injector?.breakpoints) : record(options));
  process.exitCode = statusFromExit(result.exit);

  const isPlanStatus = process.exitCode === STATUS_PLAN_HAS_CHANGES && result.succeededWithChanges;
  const hasFailed = process.exitCode !== 0 && !isPlanStatus;
  const canExplain = hasFailed && result.sessions.length > 0 && !result.failure;
  const nextStep = canExplain ? await explainFailure(options.recording, result.sessions) : USUAL_NEXT_STEP;
  await finishInjector(injector);
  const dbArgument = db === undefined ? "" : ` --db ${shortPath(options.recording)}`;
  const lastLine = summary(result, options, nextStep + dbArgument);
  if (lastLine) remark(lastLine);
  // A shell stops its script after Ctrl-C only if the command was killed by it, and not if it exits with 130.
  if (result.exit.signal === "SIGINT") endByInterrupt();
}

export function register(program: Command): void {
  const command = describe(
    program.command("run"),
    "record any command that runs Terraform or OpenTofu",
    "tfwire run -- terraform apply",
    "tfwire run --provider hashicorp/random=./terraform-provider-random -- make test",
    "tfwire run --inject 'type:random_pet step:create => error' -- terraform apply",
  )
    .argument("<command...>", "what to run, after --")
    .option("--only <name>", "record only this provider; may be repeated", collect)
    .option("--provider <address=binary>", "use this build of a provider; may be repeated", collect)
    .option("--ui", "watch it live in this terminal, and answer its prompts there")
    .option("--no-pull-state", "do not ask core for the state of a remote or encrypted backend")
    .addOption(notSecretOption())
    .addOption(dbOption())
    .option("--force", FORCE_HELP)
    .passThroughOptions();
  withInjectionOptions(command).action(run);
}

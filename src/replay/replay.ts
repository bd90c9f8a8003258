/** Runs a user's command with a fixture in place of the providers. */

import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TfwireError } from "../errors.js";
import type { IgnoreRule } from "../fixture/ignore-rules.js";
import type { Fixture, FixtureLaunch } from "../fixture/read.js";
import { type Supervised, type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import type { Call, Exit } from "../model/records.js";
import type { Environment } from "../system/files.js";
import { devOverrides, readCliConfig } from "../terraform/cli-config.js";
import { installedProviders, legacyProviders } from "../terraform/installed.js";
import { selectionsWithout, substituteDataDirectory } from "../terraform/legacy-data.js";
import { isProviderNamed } from "../terraform/provider-address.js";
import { formatReattach, parseReattach, type Reattachment } from "../terraform/reattach.js";
import { variableArguments } from "../terraform/variable-arguments.js";
import { isCoreProgram, type Workspace, workspaceOf } from "../terraform/workspace.js";
import { checkSafeToReplay } from "./guard.js";
import { ProgressFile } from "./progress-file.js";
import { installProvisionerScripts } from "./provisioner-scripts.js";
import { type ReplayProgress, Responder } from "./responder.js";
import { ReplayServers } from "./servers.js";
import { readStateSummary, type StateSummary } from "./state-summary.js";
import type { Unmatched } from "./unmatched.js";

export interface ReplayOptions extends Supervised {
  /** Further ignore rules, beyond the fixture's own. */
  readonly ignore: readonly IgnoreRule[];
  /** Skip the checks that protect real state. */
  readonly force: boolean;
  /** Forget how far earlier commands got. */
  readonly reset: boolean;
  /** Providers that may run for real. */
  readonly real: readonly string[];
  /** Show secrets in messages about unmatched calls. */
  readonly reveal: boolean;
}

export interface ReplayResult {
  readonly unmatched: readonly Unmatched[];
  readonly unusedApplies: readonly Call[];
  /** The launches whose provider went away in the replay, as it had when it was recorded. */
  readonly lostLaunches: readonly FixtureLaunch[];
  /** Why core commands that a script tried to run were not allowed to start. */
  readonly refusals: readonly TfwireError[];
  readonly answeredCount: number;
}

function writtenState({ state }: Workspace): StateSummary | undefined {
  return state ? readStateSummary(state.written) : undefined;
}

/** Prepares each core command that the user's command runs, so that it reaches the replay's servers. */
class ReplaySupervisor implements Supervisor<ReplayResult> {
  env: Environment = {};
  private readonly refusals: TfwireError[] = [];
  /** Gives each core command files of its own in `directory`. */
  private commandCount = 0;

  constructor(
    private readonly servers: ReplayServers,
    private readonly progressFile: ProgressFile,
    private readonly directory: string,
    private readonly options: ReplayOptions,
  ) {}

  async begin(invocation: CoreInvocation): Promise<OpenSession> {
    try {
      return await this.prepareCommand(invocation);
    } catch (error) {
      // A script may ignore the failure of the command, so it is also reported at the end.
      if (error instanceof TfwireError) this.refusals.push(error);
      throw error;
    }
  }

  /** The environment variables that keep core from installing or starting real providers in `workspace`. */
  async variablesFor(workspace: Workspace, core: string, env: Environment): Promise<Environment> {
    const { real } = this.options;
    this.commandCount++;
    const fileName = `replay-${this.commandCount}`;
    const cliConfig = readCliConfig(workspace.flavour, process.env, process.cwd());
    const installed = installedProviders(workspace).map(({ address }) => address);
    const legacy = legacyProviders(workspace, core, env.HOME || homedir()).map(({ address }) => address);
    // If some provider is real, the user's CLI configuration stays in force, and with it their `dev_overrides`.
    const keepsCliConfig = real.length > 0;
    const overridden = keepsCliConfig ? [...devOverrides(cliConfig, workspace.flavour).keys()] : [];

    const replayed = await this.servers.reattachments([...installed, ...legacy, ...overridden], real);
    const variables: Record<string, string | undefined> = {
      TF_REATTACH_PROVIDERS: formatReattach([...replayed, ...this.realReattachments()]),
    };
    if (!keepsCliConfig) variables.TF_CLI_CONFIG_FILE = this.servers.writeOfflineConfig(cliConfig, fileName);
    if (workspace.command.subcommand === "init") return variables;
    const replayedLegacy = legacy.filter((address) => !this.isReal(address));
    const files = selectionsWithout(workspace, replayedLegacy);
    return { ...variables, ...substituteDataDirectory(workspace, files, join(this.directory, `${fileName}.data`)) };
  }

  async close(): Promise<ReplayResult> {
    const { responder, unmatched, lostLaunches } = this.servers;
    await this.servers.close();
    this.progressFile.save(responder.progress);
    return {
      unmatched,
      unusedApplies: responder.unusedApplies,
      lostLaunches: [...lostLaunches],
      refusals: this.refusals,
      answeredCount: responder.answeredCount,
    };
  }

  private isReal(address: string): boolean {
    return this.options.real.some((name) => isProviderNamed(address, name));
  }

  /** The entries of the user's own `TF_REATTACH_PROVIDERS` that are for providers that may run for real. */
  private realReattachments(): Reattachment[] {
    const given = process.env.TF_REATTACH_PROVIDERS;
    return given ? parseReattach(given).filter(({ provider }) => this.isReal(provider)) : [];
  }

  private async prepareCommand({ command, core, cwd, env }: CoreInvocation): Promise<OpenSession> {
    const workspace = workspaceOf([core, ...command.slice(1)], cwd, env);
    if (!this.options.force) checkSafeToReplay(workspace, this.progressFile);
    // The scripts come first, so that they are in the substitute data directory that 0.13 gets.
    const removeProvisionerScripts = await installProvisionerScripts(workspace, this.servers);
    const variables = await this.variablesFor(workspace, core, env);
    const stateBefore = writtenState(workspace);
    this.servers.responder.beginCommand();
    const stopWatching = this.servers.liveMarks?.watch({ workspace, variables: variableArguments(command, env) });
    return {
      env: { ...env, ...variables },
      end: async () => {
        stopWatching?.();
        removeProvisionerScripts();
        const stateAfter = writtenState(workspace);
        if (stateAfter && !isDeepStrictEqual(stateAfter, stateBefore)) this.progressFile.addReplayedState(stateAfter);
      },
    };
  }
}

/** Whether every recorded apply was used and no resources are left in state, as after a test or a destroy. */
function isFinished(fixture: Fixture, progress: ReplayProgress | undefined, { command, state }: Workspace): boolean {
  const used = new Set(progress?.used);
  const applies = fixture.calls.filter(({ call }) => call.method.kind === "ApplyResourceChange");
  if (!applies.every(({ call }) => used.has(call.id))) return false;
  if (command.subcommand === "test") return true;
  if (!state) return false;
  return readStateSummary(state.read)?.isEmpty ?? true;
}

/** Runs `options.command`, which is core or a script that runs core, and saves the progress for the next command. */
export async function replay(fixture: Fixture, options: ReplayOptions): Promise<ReplayResult & { exit: Exit }> {
  const progressFile = new ProgressFile(fixture, { reset: options.reset });
  // A script may run core by its full path, which bypasses the wrappers on PATH. To cover that case, the script is
  // checked and prepared as if it were an apply in the current directory.
  const isScript = !isCoreProgram(options.command[0] ?? "");
  const workspace = workspaceOf(isScript ? ["terraform", "apply"] : options.command, process.cwd(), process.env);
  if (!options.force) checkSafeToReplay(workspace, progressFile);

  const startsOver = !isScript && isFinished(fixture, progressFile.progress, workspace);
  const progress = startsOver ? undefined : progressFile.progress;
  return supervise(options, async (directory) => {
    const servers = new ReplayServers(new Responder(fixture, options.ignore, progress), directory, options.reveal);
    const supervisor = new ReplaySupervisor(servers, progressFile, directory, options);
    // TF_DATA_DIR is left out because it is right only for this directory, and a script may change to another.
    const { TF_DATA_DIR: _dataDirectory, ...env } = await supervisor.variablesFor(workspace, "terraform", process.env);
    supervisor.env = env;
    return supervisor;
  });
}

/** Runs a user's command with a fixture in place of the providers. */

import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensure } from "../collections.js";
import { TfwireError } from "../errors.js";
import type { Fixture } from "../fixture/read.js";
import { type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import type { Exit } from "../model/records.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { isCoreProgram, workspaceOf } from "../terraform/workspace.js";
import { beginCommand, type ReplayContext } from "./command-replay.js";
import { type ProgressFile, progressFileFor } from "./progress-file.js";
import { whyStateIsReal } from "./real-state.js";
import { redirectProviders } from "./redirect-providers.js";
import { type ReplayOptions, ReplayReport } from "./report.js";
import { Responder } from "./responder.js";
import { scratchRoot } from "./scratch-state.js";
import { ReplayServers } from "./servers.js";

/** Core refuses this option and prints its name. The wrappers take it out again, so it stops only a core that has none. */
const STOP_OPTION = "-tfwire-replay-can-protect-this-state-only-if-core-is-found-through-PATH";

/** Names the progress of the cores that a script runs by their full path. */
const UNSEEN_PLACE = "unseen";

function withoutStopOption(invocation: CoreInvocation): CoreInvocation {
  const { TF_CLI_ARGS: args } = invocation.env;
  if (!args?.includes(STOP_OPTION)) return invocation;
  return { ...invocation, env: { ...invocation.env, TF_CLI_ARGS: args.replace(STOP_OPTION, "").trim() || undefined } };
}

/** Prepares each core command that the user's command runs. */
class ReplaySupervisor implements Supervisor<{ report: ReplayReport }>, ReplayContext {
  env: Environment = {};
  readonly report = new ReplayReport();
  readonly progressFile: ProgressFile;
  private readonly fixturesByDirectory = new Map<string, Fixture>();
  private commandCount = 0;
  private unseenServers: ReplayServers | undefined;

  constructor(
    private readonly fixture: Fixture,
    readonly options: ReplayOptions,
    private readonly directory: string,
  ) {
    this.progressFile = progressFileFor(fixture);
  }

  fixtureIn(directory: string): Fixture {
    return ensure(this.fixturesByDirectory, directory, () => this.fixture.inDirectory(directory));
  }

  async begin(invocation: CoreInvocation): Promise<OpenSession> {
    this.commandCount++;
    try {
      return await beginCommand(withoutStopOption(invocation), join(this.directory, `r${this.commandCount}`), this);
    } catch (error) {
      // A script may ignore the failure of the command, so it is also reported at the end.
      if (error instanceof TfwireError) this.report.refusals.push(error);
      throw error;
    }
  }

  /**
   * A script may run core by its full path, which bypasses the wrappers on PATH. Such a core must not reach real providers
   * either, so it gets servers too. It cannot be given a scratch state, so it is stopped if this directory has a real one.
   */
  async serveUnseenCores(): Promise<void> {
    const { ignore, reveal, real, force, interception } = this.options;
    const workspace = workspaceOf(["terraform", "apply"], process.cwd(), process.env);
    const directory = join(this.directory, UNSEEN_PLACE);
    mkdirSync(directory);
    const responder = new Responder(
      this.fixtureIn(workspace.directory),
      ignore,
      this.progressFile.progressIn(UNSEEN_PLACE),
    );
    const start = { command: [], directory: workspace.directory, workspace: workspace.name, startedAt: now() };
    const intercepted = interception?.command(start, directory);
    this.unseenServers = new ReplayServers(responder, directory, { reveal, intercepted });
    const program = { core: "terraform", env: process.env };
    // TF_DATA_DIR is left out because it is right only for this directory, and a script may change to another.
    const { TF_DATA_DIR: _dataDirectory, ...env } = await redirectProviders(
      this.unseenServers,
      workspace,
      program,
      real,
    );
    const isUnsafe = !force && (await whyStateIsReal(workspace, this.progressFile)) !== undefined;
    this.env = isUnsafe ? { ...env, TF_CLI_ARGS: `${process.env.TF_CLI_ARGS ?? ""} ${STOP_OPTION}` } : env;
  }

  async close(): Promise<{ report: ReplayReport }> {
    const { report, progressFile, unseenServers } = this;
    await unseenServers?.close();
    if (unseenServers?.wasContacted) {
      report.addServers(unseenServers);
      progressFile.saveProgress(UNSEEN_PLACE, unseenServers.responder.progress);
    }
    report.addUsed(progressFile.usedCalls);
    return { report };
  }
}

/** Forgets how far earlier commands got with a fixture, and removes the scratch states. */
export function resetReplay(fixture: Fixture): void {
  const progressFile = progressFileFor(fixture);
  progressFile.reset();
  rmSync(scratchRoot(dirname(progressFile.path)), { recursive: true, force: true });
}

export interface ReplayResult {
  readonly report: ReplayReport;
  readonly exit: Exit;
}

/** Runs `options.command`, which is core or a script that runs core, and saves the progress for the next command. */
export function replay(fixture: Fixture, options: ReplayOptions): Promise<ReplayResult> {
  return supervise(options, async (directory) => {
    const supervisor = new ReplaySupervisor(fixture, options, directory);
    if (!isCoreProgram(options.command[0] ?? "")) await supervisor.serveUnseenCores();
    return supervisor;
  });
}

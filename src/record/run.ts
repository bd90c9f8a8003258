/** `tfwire run`. This file is loaded before core starts, so it imports as little as it can. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { reasonOf, TfwireError } from "../errors.js";
import { withoutTestLog } from "../host/go-wrapper.js";
import { isCoreLauncher } from "../host/launchers.js";
import { CannotSupervise, type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import { markRecorderGone } from "../shim/decline.js";
import type { SessionAddress } from "../shim/overrides.js";
import { NO_ROUTES, type ProviderRoutes, routeInit, routeProviders } from "../shim/routes.js";
import { logFailure, tryOrLog } from "../system/debug.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { readModules } from "../terraform/configuration.js";
import { type Workspace, workspaceOf } from "../terraform/workspace.js";
import { type TestCommand, testCommandOf } from "./acceptance/test-command.js";
import { type ObservedCommand, observeCommand } from "./core-files.js";
import { coreLogVariables, createCoreLog } from "./core-log-file.js";
import { exposureWarning } from "./exposure.js";
import { isRecordedCommand } from "./recorded-commands.js";
import { NOTHING_RECORDED, newRunId, type RunOptions, type RunResult, type RunSummary } from "./run-options.js";
import type { RunRecorder } from "./run-recorder.js";
import type { RunCommand } from "./run-session.js";
import { StatePuller } from "./state-puller.js";
import { runUnrecorded } from "./unrecorded.js";

/** The sentence for a command that runs as it would without tfwire. */
function notRecorded({ builds }: RunOptions, error: unknown): string {
  const consequence = builds.size > 0 ? ", and --provider has no effect" : "";
  const hint = error instanceof CannotSupervise && error.hint ? ` ${error.hint}` : "";
  return `This command is not recorded${consequence}: ${reasonOf(error)}.${hint}`;
}

function hasRecordedProviders({ shimmed, legacy, running }: ProviderRoutes): boolean {
  return shimmed.length + legacy.length > 0 || running.some(({ isRecorded }) => isRecorded);
}

/** Opens a session for each core command of one `run`. */
class Run implements Supervisor<RunSummary> {
  private readonly providers = new Set<string>();
  private readonly statePuller: StatePuller;
  private recorder: Promise<RunRecorder> | undefined;
  private commandCount = 0;
  /** Whether the user has been told of a command that has no session. */
  private hasLostCommand = false;
  private hasWarnedOfExposure = false;
  /** The `TFWIRE_SESSION` of each command within which another has begun. */
  private readonly callers = new Set<string | undefined>();
  /** For each value that tfwire gave one of core's variables, the value that the user had there. */
  private readonly userValues = new Map<string, string | undefined>();

  constructor(
    private readonly id: string,
    private readonly directory: string,
    private readonly options: RunOptions,
  ) {
    this.statePuller = new StatePuller(directory);
    options.watchPrompts?.((name, text) => {
      this.recorder?.then(({ recorder }) => recorder.variableTyped(name, text), logFailure("start the recorder"));
    });
  }

  /** Whatever goes wrong here, the command still runs. It is then not recorded, and the user is told. */
  async begin(inherited: CoreInvocation): Promise<OpenSession> {
    this.callers.add(inherited.env.TFWIRE_SESSION);
    const env = this.restoreUserValues(withoutTestLog(inherited.env, this.directory));
    try {
      const test = testCommandOf(inherited, process.env, this.directory);
      const session = await this.openSession({ ...inherited, env }, test);
      this.noteUserValues(env, session.env);
      return session;
    } catch (error) {
      this.reportLostCommand(error);
      return { env, end: async () => {} };
    }
  }

  async close(): Promise<RunSummary> {
    // The user has already been told if the recorder did not start.
    const recorder = await this.recorder?.catch(logFailure("start the recorder"));
    const recorded = (await recorder?.close()) ?? NOTHING_RECORDED;
    const notice = this.statePuller.notice();
    if (notice) this.options.warn(notice);
    const hasGap = recorded.hasGap || this.hasLostCommand;
    return { ...recorded, hasGap, providers: [...this.providers], hasRunCore: this.commandCount > 0 };
  }

  /** A core that a provisioner runs inherits the variables that were meant for the outer core. This undoes them. */
  private restoreUserValues(env: Environment): Environment {
    const restored = { ...env };
    for (const [name, value] of Object.entries(env)) {
      if (value && this.userValues.has(value)) restored[name] = this.userValues.get(value);
    }
    return restored;
  }

  private noteUserValues(userEnv: Environment, coreEnv: Environment): void {
    for (const [name, value] of Object.entries(coreEnv)) {
      if (value && value !== userEnv[name]) this.userValues.set(value, userEnv[name]);
    }
  }

  private reportLostCommand(error: unknown): undefined {
    this.hasLostCommand = true;
    this.options.warn(notRecorded(this.options, error));
  }

  private async openSession(invocation: CoreInvocation, test: TestCommand | undefined): Promise<OpenSession> {
    const { command, core, cwd, env } = invocation;
    const workspace = workspaceOf([core, ...command.slice(1)], cwd, env);
    this.commandCount++;
    const address: SessionAddress = { directory: this.directory, key: `s${this.commandCount}` };
    if (!isRecordedCommand(workspace)) {
      const isInit = workspace.command.subcommand === "init";
      // If the CLI configuration cannot be read, core reports that.
      const changes = isInit ? tryOrLog("prepare init", () => routeInit(invocation, workspace, address)) : undefined;
      return { env: { ...env, ...changes }, end: async () => {} };
    }

    const routes = await this.route(invocation, workspace, address).catch(
      (error: unknown): ProviderRoutes => ({ ...NO_ROUTES, gaps: [notRecorded(this.options, error)] }),
    );
    for (const provider of [...routes.shimmed, ...routes.legacy]) this.providers.add(provider.address);
    for (const { provider, isRecorded } of routes.running) if (isRecorded) this.providers.add(provider);
    const { observed, ...details } = observeCommand(command, invocation, workspace, now());
    const evidence = hasRecordedProviders(routes) ? await this.askCore(invocation, observed, address) : {};
    const start = { ...details, run: this.id, startedAt: now(), observed: { ...observed, ...evidence } };
    const canPassOn = isCoreLauncher(core) && routes.env.TFWIRE_SESSION !== undefined;
    const wasPassedOn = canPassOn ? () => this.callers.has(routes.env.TFWIRE_SESSION) : undefined;
    const coreEnv = { ...routes.env, ...coreLogVariables(start.observed.coreLog) };
    return this.record({
      key: address.key,
      start,
      routes: { ...routes, env: coreEnv },
      userEnv: env,
      test,
      wasPassedOn,
    });
  }

  /** Sets up core's log, and pulls the state if no file holds it. */
  private async askCore(
    invocation: CoreInvocation,
    { workspace, filesAtStart }: ObservedCommand,
    address: SessionAddress,
  ): Promise<Partial<ObservedCommand>> {
    const coreLog = tryOrLog("create core's log", () => createCoreLog(address, invocation.env));
    if (!this.options.pullsState) return { coreLog };
    const pull = { ...invocation, workspace };
    return {
      coreLog,
      filesAtStart: await this.statePuller.before(pull, filesAtStart),
      withPulledState: (files) => this.statePuller.after(pull, files),
    };
  }

  /** Reads the command's configuration, and writes its shims. */
  private async route(
    invocation: CoreInvocation,
    workspace: Workspace,
    address: SessionAddress,
  ): Promise<ProviderRoutes> {
    const { recording, warn } = this.options;
    const modules = readModules(workspace);
    const warning = this.hasWarnedOfExposure ? undefined : exposureWarning(workspace, modules, recording);
    if (warning) {
      this.hasWarnedOfExposure = true;
      warn(warning);
    }
    return routeProviders({ invocation, workspace, modules, session: address }, this.options);
  }

  private async record(command: RunCommand): Promise<OpenSession> {
    const { routes, userEnv } = command;
    this.recorder ??= this.startRecorder();
    const opening = this.recorder.then((recorder) => recorder.open(command));
    // Core must be told the sockets of reattached providers, so it has to wait until they exist.
    if (routes.running.length + routes.legacy.length > 0) return opening;

    // Shims wait for the recorder by themselves, so core can start while it is loading.
    const opened = opening.catch((error: unknown) => this.reportLostCommand(error));
    return { env: { ...userEnv, ...routes.env }, end: async (exit) => (await opened)?.end(exit) };
  }

  private async startRecorder(): Promise<RunRecorder> {
    const { recording, warn, injector, publicValues = [] } = this.options;
    try {
      // Loading blocks this process for a while, so it waits until core has been started.
      await nextTurn();
      const { RunRecorder } = await import("./run-recorder.js");
      const started = await RunRecorder.start(this.directory, { recording, tell: warn, injector });
      started.recorder.declarePublic(publicValues);
      return started;
    } catch (error) {
      markRecorderGone(this.directory);
      throw error;
    }
  }
}

/** Runs a command, and records every core command that it runs. */
export async function record(options: RunOptions): Promise<RunResult> {
  if (process.platform === "win32") {
    throw new TfwireError("recording needs a POSIX shell", "Use WSL, or `tfwire attach`.");
  }
  const id = newRunId();
  try {
    return await supervise({ ...options, wantsTestLogs: true }, (directory) => new Run(id, directory, options));
  } catch (error) {
    // Without shims, a build that the user chose would not be the one that runs, and no call would be changed.
    if (!(error instanceof CannotSupervise) || options.builds.size > 0 || options.injector) throw error;
    return runUnrecorded(options, id, notRecorded(options, error));
  }
}

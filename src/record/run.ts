/** `tfwire run`. This file is loaded before core starts, so it imports as little as it can. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { reasonOf, TfwireError } from "../errors.js";
import { type Supervised, type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import type { Exit } from "../model/records.js";
import { type ProviderSelection, routeProviders } from "../shim/overrides.js";
import { logFailure, tryOrLog } from "../system/debug.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { type Workspace, workspaceOf } from "../terraform/workspace.js";
import { observeCommand } from "./core-files.js";
import type { RecordingSummary } from "./recorder.js";
import type { RunCommand, RunRecorder } from "./run-recorder.js";

export interface RunOptions extends ProviderSelection, Supervised {
  /** The absolute path of the recording. */
  readonly recording: string;
  /** Shows the user a message, such as what is not being recorded. */
  readonly warn: (message: string) => void;
}

export interface RunResult extends RecordingSummary {
  readonly exit: Exit;
  /** The addresses of the providers that were set up for recording. */
  readonly providers: readonly string[];
}

/** `init` must see the user's real configuration, and the others never start a provider. */
const UNRECORDED_SUBCOMMANDS = new Set([
  "",
  "init",
  "get",
  "fmt",
  "version",
  "login",
  "logout",
  "output",
  "workspace",
  "env",
  "force-unlock",
  "modules",
  "metadata",
]);

function isRecordedCommand({ command: { subcommand, options, operands } }: Workspace): boolean {
  if (["help", "h", "version", "v"].some((name) => options.has(name))) return false;
  return subcommand === "providers" ? operands[0] === "schema" : !UNRECORDED_SUBCOMMANDS.has(subcommand);
}

/** Opens a session for each core command of one `run`. */
class Run implements Supervisor<Omit<RunResult, "exit">> {
  private readonly id = `${Date.now().toString(36)}-${process.pid}`;
  private readonly providers = new Set<string>();
  private recorder: Promise<RunRecorder> | undefined;
  private sessionCount = 0;
  /** For each value that tfwire gave one of core's variables, the value that the user had there. */
  private readonly userValues = new Map<string, string | undefined>();

  constructor(
    private readonly directory: string,
    private readonly options: RunOptions,
  ) {}

  /** Whatever goes wrong here, the command still runs. It is then not recorded, and the user is told. */
  async begin(invocation: CoreInvocation): Promise<OpenSession> {
    const env = this.restoreUserValues(invocation.env);
    const unrecorded: OpenSession = { env, end: async () => {} };
    try {
      const command = this.prepare({ ...invocation, env });
      if (!command) return unrecorded;
      const session = await this.open(command);
      this.noteUserValues(env, session.env);
      return session;
    } catch (error) {
      const consequence = this.options.builds.size > 0 ? ", and --provider has no effect" : "";
      this.options.warn(`this command is not recorded${consequence}: ${reasonOf(error)}`);
      return unrecorded;
    }
  }

  async close(): Promise<Omit<RunResult, "exit">> {
    // The user has already been told if the recorder did not start.
    const recorder = await this.recorder?.catch(logFailure("start the recorder"));
    const recorded = (await recorder?.close()) ?? { sessions: [], calls: 0, failure: undefined };
    return { ...recorded, providers: [...this.providers] };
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

  /** Writes a command's shims and reads its state. Returns undefined for a command that is not recorded. */
  private prepare(invocation: CoreInvocation): RunCommand | undefined {
    const { command, core, cwd, env } = invocation;
    const workspace = workspaceOf([core, ...command.slice(1)], cwd, env);
    if (!isRecordedCommand(workspace)) return undefined;

    this.sessionCount++;
    const key = `s${this.sessionCount}`;
    const routes = routeProviders(invocation, workspace, this.options, { directory: this.directory, key });
    for (const { address } of [...routes.shimmed, ...routes.legacy]) this.providers.add(address);
    for (const { provider, isRecorded } of routes.running) if (isRecorded) this.providers.add(provider);
    const start = { run: this.id, ...observeCommand(command, core, workspace, now()) };
    return { key, start, routes, env: { ...env, ...routes.env } };
  }

  private async open(command: RunCommand): Promise<OpenSession> {
    this.recorder ??= this.startRecorder();
    const opening = this.recorder.then((recorder) => recorder.open(command));
    // Core must be told the sockets of reattached providers, so it has to wait until they exist.
    if (command.routes.running.length + command.routes.legacy.length > 0) return opening;

    // Shims wait for the recorder by themselves, so core can start while it is loading.
    const opened = opening.catch((error: unknown) => {
      this.options.warn(`this command is not recorded: ${reasonOf(error)}`);
    });
    return { env: command.env, end: async (exit) => (await opened)?.end(exit) };
  }

  private async startRecorder(): Promise<RunRecorder> {
    const { recording, warn } = this.options;
    try {
      // Loading blocks this process for a while, so it waits until core has been started.
      await nextTurn();
      const { RunRecorder } = await import("./run-recorder.js");
      return await RunRecorder.start(this.directory, { recording, tell: warn });
    } catch (error) {
      tryOrLog("tell the shims not to wait", () => writeFileSync(join(this.directory, "gone"), ""));
      throw error;
    }
  }
}

/** Runs a command, and records every core command that it runs. */
export async function record(options: RunOptions): Promise<RunResult> {
  if (process.platform === "win32") {
    throw new TfwireError("recording needs a POSIX shell", "Use WSL, or `tfwire attach`.");
  }
  return supervise(options, (directory) => new Run(directory, options));
}

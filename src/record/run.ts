import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";
import { type Supervised, type Supervisor, supervise } from "../host/supervise.js";
import type { CoreInvocation, OpenSession } from "../host/wrappers.js";
import type { Exit } from "../model/records.js";
import { intercept, isRecordedCommand, type Selection } from "../shim/interception.js";
import { workspaceOf } from "../terraform/workspace.js";
import { readCoreFiles } from "./core-files.js";
import type { Recorded, RunSessions } from "./run-sessions.js";

export interface RunOptions extends Selection, Supervised {
  /** The absolute path of the recording. */
  readonly recording: string;
  /** Told of whatever is not being recorded. */
  readonly warn: (message: string) => void;
}

export interface RunResult extends Recorded {
  readonly exit: Exit;
  /** The addresses of the providers that were stood in for. */
  readonly providers: readonly string[];
}

/** Opens a session for each core command of one `run`. */
class Run implements Supervisor<Omit<RunResult, "exit">> {
  private readonly providers = new Set<string>();
  private readonly id = `${Date.now().toString(36)}-${process.pid}`;
  private sessions: Promise<RunSessions> | undefined;
  private count = 0;
  /** For each value that we gave a variable, the user's own: core passes ours on to a core that a provisioner runs. */
  private readonly originals = new Map<string, string | undefined>();

  constructor(
    private readonly directory: string,
    private readonly options: RunOptions,
  ) {}

  /** Whatever goes wrong, the command still runs: unrecorded, and the user is told. */
  async begin(given: CoreInvocation): Promise<OpenSession> {
    const env = Object.fromEntries(
      Object.entries(given.env).map(([name, value]) => [
        name,
        value && this.originals.has(value) ? this.originals.get(value) : value,
      ]),
    );
    const unrecorded: OpenSession = { env, end: async () => {} };
    try {
      return (await this.open({ ...given, env })) ?? unrecorded;
    } catch (error) {
      this.options.warn(
        `this command is not recorded${this.options.builds.size > 0 ? ", and --provider has no effect" : ""}: ${reasonOf(error)}`,
      );
      return unrecorded;
    }
  }

  async close(): Promise<Omit<RunResult, "exit">> {
    const recorded = await (await this.sessions?.catch(() => undefined))?.close();
    return { sessions: [], calls: 0, failure: undefined, ...recorded, providers: [...this.providers] };
  }

  private async open(invocation: CoreInvocation): Promise<OpenSession | undefined> {
    const { command, core, cwd } = invocation;
    const workspace = workspaceOf([core, ...command.slice(1)], cwd, invocation.env);
    if (!isRecordedCommand(workspace)) return undefined;
    const token = `s${++this.count}`;
    const interception = intercept(invocation, workspace, this.options, this.directory, token);
    const { shimmed, legacy, running } = interception;
    for (const { address } of [...shimmed, ...legacy]) this.providers.add(address);
    for (const { provider } of running.filter(({ isRecorded }) => isRecorded)) this.providers.add(provider);

    const startedAt = performance.timeOrigin + performance.now();
    const start = {
      run: this.id,
      command,
      core,
      workspace,
      files: readCoreFiles(workspace, "start", startedAt),
      startedAt,
    };
    const env = { ...invocation.env, ...interception.env };
    const opened = this.load().then((sessions) => sessions.open(token, start, interception, env));
    // Shims wait for the recorder, so core can start before it has loaded. Reattach needs its sockets first.
    const session =
      running.length + legacy.length > 0
        ? await opened
        : {
            env,
            end: (exit: Exit) =>
              opened.then(
                (each) => each.end(exit),
                () => {},
              ),
          };
    opened.catch((error: unknown) => this.options.warn(`this command is not recorded: ${reasonOf(error)}`));
    for (const [name, value] of Object.entries(session.env))
      if (value && value !== invocation.env[name]) this.originals.set(value, invocation.env[name]);
    return session;
  }

  private load(): Promise<RunSessions> {
    this.sessions ??= import("./run-sessions.js")
      .then(({ RunSessions }) => new RunSessions(this.directory, this.options.recording))
      .catch((error: unknown) => {
        attemptAnything(() => writeFileSync(join(this.directory, "gone"), ""));
        throw error;
      });
    return this.sessions;
  }
}

/** Runs a command, and records every core command that it runs. */
export async function record(options: RunOptions): Promise<RunResult> {
  if (process.platform === "win32")
    throw new TfwireError("recording needs a POSIX shell", "Use WSL, or `tfwire attach`.");
  return supervise(options, (directory) => new Run(directory, options));
}

import type { ChildProcess, IOType } from "node:child_process";
import { reasonOf, TfwireError } from "../errors.js";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { MIN_FREE_BYTES, makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { isCoreProgram } from "../terraform/workspace.js";
import { CleanUpProcess } from "./clean-up.js";
import { startCommand } from "./command.js";
import { installGoWrapper } from "./go-wrapper.js";
import { withWrapperBehind } from "./launchers.js";
import { ignoreSignals, keepIgnoringSignals, onEndingSignals, wasIgnored } from "./signals.js";
import { serveWrappers } from "./wrapper-server.js";
import { type CoreInvocation, installWrappers, type OpenSession } from "./wrappers.js";

/** The user's command. */
export interface Supervised {
  readonly command: readonly string[];
  /** What its stdin, stdout and stderr are. The default is those of this process. */
  readonly stdio?: IOType;
  /** Whether to have Go acceptance tests within the command write their log into the private directory. */
  readonly wantsTestLogs?: boolean;
  readonly onStart?: (child: ChildProcess) => void;
}

/** There is nowhere to put the wrappers and the supervisor's files. The command has not been started. */
export class CannotSupervise extends TfwireError {}

/** What `run` and `replay` each do around the core commands within the user's command. */
export interface Supervisor<Result> {
  /** Variables for the whole command. They reach even a core that is not found through PATH. */
  readonly env?: Environment;
  /** Called before each core command. If it rejects, that command does not run. */
  begin(invocation: CoreInvocation): Promise<OpenSession>;
  close(): Promise<Result>;
}

/** The path of core's binary, if `program` is core. */
export function findCore(program: string): string | undefined {
  if (!isCoreProgram(program)) return undefined;
  return findProgram(program, process.env) ?? findProgram(`${program}.exe`, process.env);
}

/** Makes the private directory with the wrappers in it. `env` is the user's environment, changed to use them. */
function prepareDirectory({ command: [program = ""], wantsTestLogs }: Supervised): {
  directory: string;
  env: Environment;
} {
  let directory: string | undefined;
  try {
    directory = makePrivateDirectory({ neededBytes: MIN_FREE_BYTES });
    const wrapperEnv = process.platform === "win32" ? {} : installWrappers(directory, process.env);
    const env = { ...process.env, ...wrapperEnv };
    const goEnv = wantsTestLogs && !isCoreProgram(program) ? installGoWrapper(directory, env) : {};
    return { directory, env: { ...env, ...goEnv } };
  } catch (cause) {
    if (directory) removeDirectory(directory);
    throw new CannotSupervise(reasonOf(cause), cause instanceof TfwireError ? cause.hint : undefined, { cause });
  }
}

/** One run of the user's command. */
class Supervision {
  private readonly cleanUp: CleanUpProcess;
  private readonly stopListening: (() => void)[];
  /** A signal that asked this process to end. It matters only until the command has started. */
  private interruption: NodeJS.Signals | undefined;

  constructor(
    private readonly directory: string,
    private readonly env: Environment,
  ) {
    this.cleanUp = new CleanUpProcess(directory);
    const noteSignal = (signal: NodeJS.Signals): void => {
      if (!wasIgnored(signal)) this.interruption ??= signal;
    };
    this.stopListening = [ignoreSignals(), onEndingSignals(noteSignal)];
  }

  async run({ command, stdio, onStart }: Supervised, supervisor: Supervisor<unknown>): Promise<Exit> {
    const { directory, env } = this;
    const [program = "", ...args] = command;
    const begin = async (invocation: CoreInvocation): Promise<OpenSession> => {
      const session = await supervisor.begin(invocation);
      return { ...session, env: withWrapperBehind(invocation.core, session.env, directory) };
    };
    const core = findCore(program);
    const session = core ? await begin({ command, core, cwd: process.cwd(), env }) : undefined;
    // The preparation can take seconds. A signal in that time would have ended the command as it started.
    if (this.interruption) {
      const exit: Exit = { exitCode: null, signal: this.interruption };
      await session?.end(exit);
      return exit;
    }

    const commandEnv = session?.env ?? { ...env, ...supervisor.env };
    const { child, exited } = startCommand([core ?? program, ...(session?.args ?? args)], commandEnv, stdio);
    // The rest of the set-up comes after that, so that the command does not wait for it.
    const stopServing = serveWrappers(directory, begin);
    this.cleanUp.start(child.pid);
    try {
      onStart?.(child);
      const exit = await exited;
      await session?.end(exit);
      return exit;
    } finally {
      await stopServing();
    }
  }

  async close(): Promise<void> {
    await this.cleanUp.close();
    for (const stop of this.stopListening) stop();
  }
}

/**
 * Runs the user's command, and calls the supervisor before each core command: directly if the command is core, and
 * through wrappers on PATH if it is a script. The supervisor gets a private directory, which is removed afterwards.
 */
export async function supervise<Result>(
  supervised: Supervised,
  createSupervisor: (directory: string) => Supervisor<Result> | Promise<Supervisor<Result>>,
): Promise<Result & { exit: Exit }> {
  keepIgnoringSignals();
  const { directory, env } = prepareDirectory(supervised);
  const supervision = new Supervision(directory, env);
  try {
    const supervisor = await createSupervisor(directory);
    let exit: Exit;
    let result: Result;
    try {
      exit = await supervision.run(supervised, supervisor);
    } finally {
      result = await supervisor.close();
    }
    return { ...result, exit };
  } finally {
    await supervision.close();
  }
}

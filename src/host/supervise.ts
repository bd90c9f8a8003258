import type { ChildProcess, StdioOptions } from "node:child_process";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { makePrivateDirectory } from "../system/private-directory.js";
import { isCoreProgram } from "../terraform/workspace.js";
import { CleanUpProcess } from "./clean-up.js";
import { startCommand } from "./command.js";
import { ignoreEndingSignals } from "./signals.js";
import { serveWrappers } from "./wrapper-server.js";
import { type CoreInvocation, installWrappers, type OpenSession } from "./wrappers.js";

/** The user's command. */
export interface Supervised {
  readonly command: readonly string[];
  readonly stdio?: StdioOptions;
  readonly onStart?: (child: ChildProcess) => void;
}

/** What `run` and `replay` each do around the core commands within the user's command. */
export interface Supervisor<Result> {
  /** Variables for the whole command. They reach even a core that is not found through PATH. */
  readonly env?: Environment;
  /** Called before each core command. If it rejects, that command does not run. */
  begin(invocation: CoreInvocation): Promise<OpenSession>;
  close(): Promise<Result>;
}

/** The path of core's binary, if `program` is core. */
function findCore(program: string): string | undefined {
  if (!isCoreProgram(program)) return undefined;
  return findProgram(program, process.env) ?? findProgram(`${program}.exe`, process.env);
}

async function runCommand(
  { command, stdio, onStart }: Supervised,
  supervisor: Supervisor<unknown>,
  directory: string,
  cleanUp: CleanUpProcess,
): Promise<Exit> {
  const [program = "", ...args] = command;
  const wrapperEnv = process.platform === "win32" ? {} : installWrappers(directory, process.env);
  const env: Environment = { ...process.env, ...wrapperEnv };
  const core = findCore(program);
  const session = core ? await supervisor.begin({ command, core, cwd: process.cwd(), env }) : undefined;
  const commandEnv = session?.env ?? { ...env, ...supervisor.env };

  const { child, exited } = startCommand([core ?? program, ...args], commandEnv, stdio);
  // The rest of the set-up comes after that, so that the command does not wait for it.
  const stopServing = serveWrappers(directory, (invocation) => supervisor.begin(invocation));
  cleanUp.start(child.pid);
  try {
    onStart?.(child);
    const exit = await exited;
    await session?.end(exit);
    return exit;
  } finally {
    await stopServing();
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
  const directory = makePrivateDirectory();
  const stopIgnoringSignals = ignoreEndingSignals();
  const cleanUp = new CleanUpProcess(directory);
  try {
    const supervisor = await createSupervisor(directory);
    let exit: Exit;
    let result: Result;
    try {
      exit = await runCommand(supervised, supervisor, directory, cleanUp);
    } finally {
      result = await supervisor.close();
    }
    return { ...result, exit };
  } finally {
    await cleanUp.close();
    stopIgnoringSignals();
  }
}

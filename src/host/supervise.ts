import type { ChildProcess, StdioOptions } from "node:child_process";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { makePrivateDirectory } from "../system/private-directory.js";
import { isCoreProgram } from "../terraform/workspace.js";
import { holdSignals, startCommand } from "./command.js";
import { Janitor } from "./janitor.js";
import type { CoreInvocation } from "./wrappers.js";
import { installWrappers, type OpenSession, serveWrappers } from "./wrappers.js";

export interface Supervised {
  readonly command: readonly string[];
  readonly stdio?: StdioOptions;
  readonly onStart?: (child: ChildProcess) => void;
}

export interface Supervisor<Result> {
  /** Variables for the whole command, which reach even a core that is not found through PATH. */
  readonly env?: Environment;
  /** Called before each core command. If it rejects, that command does not run. */
  begin(invocation: CoreInvocation): Promise<OpenSession>;
  close(): Promise<Result>;
}

/**
 * Runs the user's command, and has a say in every core command that it runs: directly if the command is
 * core, and otherwise through wrappers on PATH. The supervisor gets a private directory, which is gone afterwards.
 */
export async function supervise<Result>(
  { command, stdio, onStart }: Supervised,
  create: (directory: string) => Supervisor<Result> | Promise<Supervisor<Result>>,
): Promise<Result & { exit: Exit }> {
  const [program = "", ...args] = command;
  const directory = makePrivateDirectory();
  const release = holdSignals();
  const janitor = new Janitor(directory);
  try {
    const supervisor = await create(directory);
    const stopServing = serveWrappers(directory, (invocation) => supervisor.begin(invocation));
    let exit: Exit;
    let result: Result;
    try {
      const wrappers = process.platform === "win32" ? {} : installWrappers(directory, process.env);
      const env: Environment = { ...process.env, ...wrappers };
      const core = isCoreProgram(program)
        ? (findProgram(program, process.env) ?? findProgram(`${program}.exe`, process.env))
        : undefined;
      const session = core ? await supervisor.begin({ command, core, cwd: process.cwd(), env }) : undefined;
      const { child, exited } = startCommand(
        [core ?? program, ...args],
        session?.env ?? { ...env, ...supervisor.env },
        stdio,
      );
      janitor.waitFor(child.pid ?? 0);
      onStart?.(child);
      exit = await exited;
      await session?.end(exit);
    } finally {
      await stopServing();
      result = await supervisor.close();
    }
    return { ...result, exit };
  } finally {
    await janitor.close();
    release();
  }
}

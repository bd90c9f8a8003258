/** The program behind a `terraform` or `tofu` wrapper. It asks the supervisor for core's environment, and runs core. */
import { connect, type Socket } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { reasonOf } from "../errors.js";
import { logFailure } from "../system/debug.js";
import { type Environment, findProgram } from "../system/files.js";
import { statusFromExit } from "../system/processes.js";
import { whenClosed } from "../system/timers.js";
import { startCommand } from "./command.js";
import { inheritance } from "./inheritance.js";
import { keepIgnoringSignals } from "./signals.js";
import { type CoreInvocation, SAVED_VARIABLES, type WrapperReply, type WrapperReport } from "./wrappers.js";

/** The status of `replay` itself when it refuses a command. It has told the user why. */
const STATUS_REFUSED = 125;
/** A shell's status for a command that it cannot find. */
const STATUS_NOT_FOUND = 127;

/** The environment as the wrapper's caller gave it. */
function callerEnvironment(): Environment {
  const env = { ...process.env };
  for (const [variable, saved] of Object.entries(SAVED_VARIABLES)) {
    env[variable] = env[saved];
    delete env[saved];
  }
  return env;
}

/** Finds the real core. What comes before this wrapper on PATH may be a launcher that led here, so it is skipped. */
function findRealCore(name: string, env: Environment, supervisorDirectory: string): string | undefined {
  const directories = (env.PATH ?? "").split(delimiter);
  const afterOurs = directories.slice(directories.lastIndexOf(join(supervisorDirectory, name)) + 1);
  return findProgram(name, { PATH: afterOurs.join(delimiter) });
}

function send(supervisor: Socket, message: CoreInvocation | WrapperReport): void {
  supervisor.write(`${JSON.stringify(message)}\n`);
}

/** Undefined if the supervisor is gone. */
function readReply(supervisor: Socket): Promise<WrapperReply | undefined> {
  return new Promise((resolve) => {
    const lines = createInterface({ input: supervisor });
    lines.on("error", logFailure("read the supervisor's reply"));
    lines.once("line", (line) => resolve(JSON.parse(line)));
    supervisor.on("close", () => resolve(undefined));
  });
}

/** Returns the status to exit with. If a signal killed core, it kills this process too. */
async function runCore(supervisor: Socket, invocation: CoreInvocation): Promise<number> {
  const [name, ...args] = invocation.command;
  send(supervisor, invocation);
  const reply = await readReply(supervisor);
  if (!reply) process.stderr.write(`tfwire: the recorder is gone, so this ${name} command is not recorded\n`);
  const env = reply ? reply.env : invocation.env;
  if (!env) return STATUS_REFUSED;

  const { child, exited } = startCommand([invocation.core, ...(reply?.args ?? args)], env);
  if (child.pid !== undefined) send(supervisor, { pid: child.pid });
  const exit = await exited;
  send(supervisor, { exit });
  await whenClosed(supervisor);
  if (exit.signal) process.kill(process.pid, exit.signal);
  return statusFromExit(exit);
}

/** `command` starts with core's name or path. */
export async function runWrapper(socketPath: string, command: readonly string[]): Promise<void> {
  const [name = ""] = command;
  inheritance();
  keepIgnoringSignals();
  const env = callerEnvironment();
  const supervisor = connect(socketPath).on("error", logFailure("reach the supervisor"));
  try {
    const core = findRealCore(name, env, dirname(socketPath));
    if (!core) throw new Error(`${name} is not on PATH`);
    process.exitCode = await runCore(supervisor, { command, core, cwd: process.cwd(), env, callerPid: process.ppid });
  } catch (error) {
    process.stderr.write(`tfwire: ${reasonOf(error)}\n`);
    process.exitCode = STATUS_NOT_FOUND;
  } finally {
    supervisor.destroy();
  }
}

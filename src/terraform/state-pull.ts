/** Asks core for a state that tfwire cannot read from a file. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { attempt, TfwireError } from "../errors.js";
import { allOptions, withEnvironmentArguments } from "../model/command-line.js";
import { isFile } from "../system/files.js";
import { type CoreProgram, QUIET } from "./core-version.js";
import type { Workspace } from "./workspace.js";

export interface StatePull extends CoreProgram {
  /** The user's command line, whose state is wanted. */
  readonly command: readonly string[];
  readonly workspace: Workspace;
}

/** An encrypted state ends with this member, and a state in clear has none of that name at its end. */
const ENCRYPTION_MEMBER = '"encryption_version"';
const END_BYTES = 64;

export function isEncryptedState(data: Buffer): boolean {
  return data.subarray(-END_BYTES).includes(ENCRYPTION_MEMBER);
}

/** Whether `state pull` gives the state that the command uses, and takes no lock for it. */
export function canPullState({ command, backend, name }: Workspace): boolean {
  // `state pull` has no option for another file, and the consul backend locks any other workspace when it opens it.
  const usesOtherFile = command.options.has("state") || command.options.has("state-out");
  return !usesOtherFile && (backend !== "consul" || name === "default");
}

/** The user's variables, which a backend's settings or OpenTofu's encryption key may need. */
function variableOptions({ command, env, workspace }: StatePull): string[] {
  return allOptions(withEnvironmentArguments(command, env)).flatMap(([name, value]) => {
    // A pipe, as from `-var-file=<(…)`, can be read only once, and that is for the user's command.
    const isRegularFile =
      name === "var-file" && !value.startsWith("/dev/") && isFile(resolve(workspace.directory, value));
    return name === "var" || isRegularFile ? [`-${name}=${value}`] : [];
  });
}

/** A version manager may print lines of its own around the state. With no state yet, core prints nothing. */
function stateIn(output: Buffer): Buffer {
  const start = output.indexOf("{") === 0 ? 0 : output.indexOf("\n{");
  return start < 0 ? Buffer.alloc(0) : output.subarray(start, output.lastIndexOf("}") + 1);
}

/** Runs one of core's commands, and returns its output. */
async function runCore(pull: StatePull, command: readonly string[], signal: AbortSignal): Promise<Buffer> {
  const { core, cwd, env, workspace } = pull;
  const { chdir } = workspace.command;
  const args = [...(chdir === undefined ? [] : [`-chdir=${chdir}`]), ...command];
  signal.throwIfAborted();
  // In a session of its own it has no terminal, so not even a credentials helper can prompt. Its errors are not shown,
  // because they can quote the backend's settings, and the user's command reports the same ones.
  const child = spawn(core, args, {
    cwd,
    env: { ...env, ...QUIET, TF_INPUT: "0" },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [output, [exitCode]] = await Promise.all([buffer(child.stdout), once(child, "close", { signal })]);
    if (exitCode !== 0) throw new TfwireError("it failed");
    return output;
  } finally {
    const { pid } = child;
    if (signal.aborted && pid !== undefined) attempt(["ESRCH", "EPERM"], () => process.kill(-pid, "SIGKILL"));
    child.stdout.destroy();
  }
}

function runWithVariables(pull: StatePull, command: readonly string[], signal: AbortSignal): Promise<Buffer> {
  const variables = variableOptions(pull);
  if (variables.length === 0) return runCore(pull, command, signal);
  // Only newer versions take variables here.
  return runCore(pull, [...command, ...variables], signal).catch(() => runCore(pull, command, signal));
}

type CommandRunner = (...command: string[]) => Promise<Buffer>;

/** Most backends lock and create a workspace that is opened and does not exist. Listing workspaces opens none. */
async function workspaceExists({ name, state }: Workspace, run: CommandRunner): Promise<boolean> {
  if (state || name === "default") return true;
  const listing = await run("workspace", "list");
  return listing
    .toString()
    .split("\n")
    .some((line) => line === `* ${name}` || line === `  ${name}`);
}

/**
 * The state in clear, which is empty if there is none. It rejects if core fails, and as soon as `signal` is aborted.
 * `onCommand` is told of each command before it runs, such as `state pull`.
 */
export async function pullState(
  pull: StatePull,
  signal: AbortSignal,
  onCommand: (command: string) => void,
): Promise<Buffer> {
  const run: CommandRunner = (...command) => {
    onCommand(command.join(" "));
    return runWithVariables(pull, command, signal);
  };
  if (!(await workspaceExists(pull.workspace, run))) return Buffer.alloc(0);
  return stateIn(await run("state", "pull"));
}

/**
 * A launcher is a program that has core's name and starts the real one: a version manager's shim, or a team's script.
 * It may do that by a path, or by looking for the next `terraform` on PATH.
 */
import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { type Environment, readHead } from "../system/files.js";
import { isCoreProgram } from "../terraform/workspace.js";
import { wrapperSocket } from "./wrappers.js";

/** Whether `core` is a script, or a link to a program that is not named like core. */
export function isCoreLauncher(core: string): boolean {
  const check = (): boolean => readHead(core, 2).toString() === "#!" || !isCoreProgram(realpathSync(core));
  return tryOrLog(`read ${core}`, check) ?? false;
}

/**
 * The environment in which to start `core`. For a launcher, the wrapper of its name moves behind it on PATH. So the
 * launcher still finds itself first, and where it looks for the next core it finds the wrapper, which leads on to that.
 */
export function withWrapperBehind(core: string, env: Environment, supervisorDirectory: string): Environment {
  const wrapperDirectory = join(supervisorDirectory, basename(core));
  const all = (env.PATH ?? "").split(delimiter);
  if (!all.includes(wrapperDirectory) || !isCoreLauncher(core)) return env;
  // Within another `tfwire run`, the wrappers of the two would keep moving behind one another.
  if (existsSync(wrapperSocket(dirname(dirname(core))))) return env;
  const others = all.filter((directory) => directory !== wrapperDirectory);
  const position = others.findLastIndex((directory) => resolve(directory) === dirname(core)) + 1;
  return { ...env, PATH: others.toSpliced(position, 0, wrapperDirectory).join(delimiter) };
}

/** Recognises a core command of a Go acceptance test. `run` loads this file before core starts. */
import { realpathSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { isOwnTestLog } from "../../host/go-wrapper.js";
import type { CoreInvocation } from "../../host/wrappers.js";
import { tryOrLog } from "../../system/debug.js";
import type { Environment } from "../../system/files.js";

/** A core command that a test has run while it writes a log. */
export interface TestCommand {
  /** The test's process. */
  readonly pid: number;
  /** Core's working directory, which is removed when the test ends. */
  readonly cwd: string;
  readonly logPath: string;
  /** Whether tfwire asked for the log. If not, the file is the user's, and is only read. */
  readonly isOwnLog: boolean;
  /** The test's name, if the name of the user's file shows it. */
  readonly nameFromPath: string | undefined;
}

/** The test library makes such a directory for each test. */
const WORKING_DIRECTORY_NAME = /^work\d+$/;

/** The name that the test library put into `TF_LOG_PATH_MASK`. It writes `__` for a slash, so that can mean either. */
function nameInMask({ TF_LOG_PATH: path, TF_LOG_PATH_MASK: mask }: Environment): string | undefined {
  const [prefix = "", suffix] = mask?.split("%s") ?? [];
  if (suffix === undefined || !path?.startsWith(prefix) || !path.endsWith(suffix)) return undefined;
  const name = path.slice(prefix.length, path.length - suffix.length);
  return name === "" || name.includes("__") ? undefined : name;
}

/** A relative path starts at the directory of the test's process, which only Linux shows. */
function resolveInProcess(path: string, pid: number): string | undefined {
  if (isAbsolute(path)) return path;
  return tryOrLog("find the test's directory", () => resolve(realpathSync(`/proc/${pid}/cwd`), path));
}

/** `runEnv` is the environment of `tfwire run`, and `directory` is its private directory. */
export function testCommandOf(
  { callerPid: pid, cwd, env }: CoreInvocation,
  runEnv: Environment,
  directory: string,
): TestCommand | undefined {
  // The library gives core the path of its own log, except that it hides the user's TF_LOG_PATH.
  const givenPath = env.TF_LOG_PATH || runEnv.TF_LOG_PATH;
  if (!givenPath || pid === undefined || !WORKING_DIRECTORY_NAME.test(basename(cwd))) return undefined;
  const logPath = resolveInProcess(givenPath, pid);
  if (!logPath) return undefined;
  return { pid, cwd, logPath, isOwnLog: isOwnTestLog(logPath, directory), nameFromPath: nameInMask(env) };
}

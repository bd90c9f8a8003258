/**
 * The `go` script that a recorded command finds first on its PATH. It has acceptance tests write their log into the
 * private directory. The variables for that are set here, and not for the whole command, because they would override
 * those that a Makefile or a script gives `go test`.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Environment, findProgram } from "../system/files.js";
import { SHEBANG, shellQuote } from "../system/shell.js";

/** For `grep -E`: the variables with which the user has the tests or their provider write a log. */
const USER_SETTINGS = "^TF_(ACC_LOG_PATH|LOG|LOG_PATH|LOG_PATH_MASK|LOG_SDK[^=]*|LOG_PROVIDER_[^=]*)=.";

/** What terraform-exec sets for core. It leaves them empty unless the tests have a log file. */
const CORE_LOG_VARIABLES = ["TF_LOG", "TF_LOG_CORE", "TF_LOG_PATH", "TF_LOG_PROVIDER"];

/**
 * Go's format for the first 120 bytes of a test's name, in hexadecimal. A longer file name could exceed the limit of 255
 * bytes, and the test library exits if it cannot open the file.
 */
const FILE_NAME_FORMAT = "%.120x.log";

function testLogDirectory(directory: string): string {
  return join(directory, "test-logs");
}

/** Whether `path` is a log that tfwire has asked for. `directory` is the private directory. */
export function isOwnTestLog(path: string | undefined, directory: string): boolean {
  return path !== undefined && dirname(path) === testLogDirectory(directory);
}

/** The first variable turns on the trace level, and the second gives each test a file of its own. */
function logVariables(directory: string): Record<string, string> {
  const logs = testLogDirectory(directory);
  return {
    TF_ACC_LOG_PATH: join(logs, "all.log"),
    TF_LOG_PATH_MASK: join(logs.replaceAll("%", "%%"), FILE_NAME_FORMAT),
  };
}

function wrapperScript(wrapperDirectory: string, go: string, variables: Record<string, string>): string {
  const entry = shellQuote(`${wrapperDirectory}:`);
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return `${SHEBANG}
case " $* " in *" test "*)
  command -p env | command -p grep -E ${shellQuote(USER_SETTINGS)} >/dev/null || export ${assignments.join(" ")}
esac
tfwire_go=${shellQuote(go)}
# This script leaves PATH, so that a version manager which looks there for the next go does not come back to it.
case $PATH in *${entry}*)
  PATH=\${PATH%%${entry}*}\${PATH#*${entry}}
  tfwire_go=go
esac
# bash replaces exported options with its own. Linux still has those that it was given.
tfwire_options=$(command -p grep -szE '^(SHELL|BASH)OPTS=[a-z0-9_:-]*$' /proc/$$/environ | command -p tr '\\0' ' ')
exec /usr/bin/env $tfwire_options "$tfwire_go" "$@"
`;
}

/** If Go is installed, writes the wrapper and returns the PATH that has it first. `directory` is the private one. */
export function installGoWrapper(directory: string, env: Environment): Environment {
  const go = findProgram("go", env);
  if (!go) return {};
  const wrapperDirectory = join(directory, "go");
  mkdirSync(wrapperDirectory);
  mkdirSync(testLogDirectory(directory));
  const script = wrapperScript(wrapperDirectory, go, logVariables(directory));
  writeFileSync(join(wrapperDirectory, "go"), script, { mode: 0o700 });
  return { PATH: [wrapperDirectory, env.PATH].join(delimiter) };
}

/** The environment that a test would have given core without the wrapper. */
export function withoutTestLog(env: Environment, directory: string): Environment {
  const restored = { ...env };
  for (const [name, value] of Object.entries(logVariables(directory))) {
    if (env[name] === value) delete restored[name];
  }
  if (isOwnTestLog(env.TF_LOG_PATH, directory)) {
    for (const name of CORE_LOG_VARIABLES) restored[name] = "";
  }
  return restored;
}

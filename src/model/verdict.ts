/** Whether a command succeeded, as far as its exit shows. */
import { parseCoreCommand } from "./command-line.js";
import type { Exit, Session } from "./records.js";

/** It is `unknown` while a process runs, and if tfwire did not see it end. */
export type Verdict = "success" | "failure" | "unknown";

export type CommandExit = Pick<Session, "command" | "exitCode" | "signal">;

/** The exit status of `plan -detailed-exitcode` when it has succeeded and the plan is not empty. */
export const STATUS_PLAN_HAS_CHANGES = 2;

/** The values that turn a switch off in Go's `flag` package. */
const FALSE_VALUES = new Set(["0", "f", "F", "false", "False", "FALSE"]);

/** Whether this value of a switch, as in `-input=false`, turns it off. */
export function isSwitchedOff(value: string | undefined): boolean {
  return FALSE_VALUES.has(value ?? "");
}

/** For a process other than core, such as a provider. */
export function processVerdict({ exitCode, signal }: Exit): Verdict {
  if (signal) return "failure";
  if (exitCode === null) return "unknown";
  return exitCode === 0 ? "success" : "failure";
}

/**
 * `-detailed-exitcode` may have come from `TF_CLI_ARGS`, which is not recorded. Core exits with 1 on an error, so a plan
 * that exits with 2 is taken to have had the option, unless its command line turns that off.
 */
function isPlanWithChanges({ command, exitCode }: CommandExit): boolean {
  if (exitCode !== STATUS_PLAN_HAS_CHANGES) return false;
  const { subcommand, options } = parseCoreCommand(command);
  return subcommand === "plan" && !isSwitchedOff(options.get("detailed-exitcode"));
}

/** For a core command. */
export function sessionVerdict(session: CommandExit): Verdict {
  return isPlanWithChanges(session) ? "success" : processVerdict(session);
}

/**
 * Whether one of a run's core commands was a plan with changes, and none failed. If the run's own command then exits
 * with 2, it has succeeded: it is that plan, or a script or Terragrunt that passes the plan's status on.
 */
export function succeededWithChanges(sessions: readonly CommandExit[]): boolean {
  return sessions.some(isPlanWithChanges) && sessions.every((session) => sessionVerdict(session) !== "failure");
}

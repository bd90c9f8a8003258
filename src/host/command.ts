import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { errorCode, reasonOf, TfwireError } from "../errors.js";
import type { Exit } from "../model/records.js";
import type { Environment } from "../system/files.js";
import { forwardSignals } from "./signals.js";

export interface RunningCommand {
  readonly child: ChildProcess;
  /** Rejects if the command cannot be started. */
  readonly exited: Promise<Exit>;
}

function cannotRun(program: string, cause: Error): TfwireError {
  const isMissingFromPath = errorCode(cause) === "ENOENT" && !program.includes("/");
  return new TfwireError(
    `cannot run ${program}: ${isMissingFromPath ? "it is not on PATH" : reasonOf(cause)}`,
    "Put the command after --, as in: tfwire run -- terraform plan",
    { cause },
  );
}

/** Runs the user's command, and passes signals on to it until it exits. */
export function startCommand(
  [program = "", ...args]: readonly string[],
  env: Environment,
  stdio: StdioOptions = "inherit",
): RunningCommand {
  const child = spawn(program, args, { env, stdio });
  const stopForwarding = forwardSignals(child);
  const exited = new Promise<Exit>((resolve, reject) => {
    child.on("exit", (exitCode, signal) => resolve({ exitCode, signal }));
    child.on("error", (cause) => reject(cannotRun(program, cause)));
  });
  return { child, exited: exited.finally(stopForwarding) };
}

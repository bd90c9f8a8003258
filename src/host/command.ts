import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { errorCode, reasonOf, TfwireError } from "../errors.js";
import type { Exit } from "../model/records.js";
import { type Environment, findProgram } from "../system/files.js";
import { commandWith, inheritance, stdioWith } from "./inheritance.js";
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

/** Runs the user's command with all that this process inherited, and passes signals on to it until it exits. */
export function startCommand(command: readonly string[], env: Environment, stdio: IOType = "inherit"): RunningCommand {
  const [name = ""] = command;
  // A program that cannot be run is not given to a shell, so that Node tells us the reason.
  const [program = "", ...args] = findProgram(name, env) ? commandWith(inheritance(), command, env) : command;
  const child = spawn(program, args, { env, stdio: stdioWith(inheritance(), stdio) });
  const stopForwarding = forwardSignals(child);
  const exited = new Promise<Exit>((resolve, reject) => {
    child.on("exit", (exitCode, signal) => resolve({ exitCode, signal }));
    child.on("error", (cause) => reject(cannotRun(name, cause)));
  });
  return { child, exited: exited.finally(stopForwarding) };
}

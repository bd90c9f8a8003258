import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { errorCode, reasonOf, TfwireError } from "../errors.js";
import type { Exit } from "../model/records.js";
import type { Environment } from "../system/files.js";
import { within } from "../system/timers.js";

export const ENDING_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** A signal for the whole process group reaches its members well within this time of one another. */
const WITNESS_PATIENCE_MS = 150;

export interface RunningCommand {
  readonly child: ChildProcess;
  /** Rejects if the command cannot be started. */
  readonly exited: Promise<Exit>;
}

/** A process in our group that any ending signal kills. */
function startWitness(): { died: Promise<true>; dismiss: () => Promise<unknown> } {
  const child = spawn("cat", {
    stdio: ["pipe", "ignore", "ignore"],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
  });
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  return {
    died: new Promise((resolve) => child.on("exit", () => resolve(true))),
    dismiss: () => {
      child.kill();
      return ended;
    },
  };
}

/**
 * Ctrl-C goes to the whole process group, so the command has had it already, and a second would make core
 * abandon its work. A signal sent to us alone, as by `timeout --foreground` or a CI runner, must be passed
 * on. Node cannot see who a signal was for, but a witness in the same group can.
 */
function passOnSignals(child: ChildProcess): () => Promise<unknown> {
  let witness = startWitness();
  let isOver = false;
  const listener = async (signal: NodeJS.Signals): Promise<void> => {
    const asked = witness;
    if (!(await within(WITNESS_PATIENCE_MS, asked.died))) child.kill(signal);
    else if (witness === asked && !isOver) witness = startWitness();
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, listener);
  return () => {
    isOver = true;
    for (const signal of ENDING_SIGNALS) process.off(signal, listener);
    return witness.dismiss();
  };
}

/** Keeps this process alive through ending signals until the returned function is called. */
export function holdSignals(): () => void {
  const ignore = (): void => {};
  for (const signal of ENDING_SIGNALS) process.on(signal, ignore);
  return () => {
    for (const signal of ENDING_SIGNALS) process.off(signal, ignore);
  };
}

/** Runs the user's command so that signals reach it as they would without us. */
export function startCommand(
  [program = "", ...args]: readonly string[],
  env: Environment,
  stdio: StdioOptions = "inherit",
): RunningCommand {
  const child = spawn(program, args, { env, stdio });
  const stop = passOnSignals(child);
  const exited = new Promise<Exit>((resolve, reject) => {
    child.on("exit", (exitCode, signal) => resolve({ exitCode, signal }));
    child.on("error", (cause) => {
      const reason = errorCode(cause) === "ENOENT" && !program.includes("/") ? "it is not on PATH" : reasonOf(cause);
      reject(
        new TfwireError(
          `cannot run ${program}: ${reason}`,
          "Put the command after --, as in: tfwire run -- terraform plan",
          { cause },
        ),
      );
    });
  });
  return { child, exited: exited.finally(stop) };
}

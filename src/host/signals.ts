/** Makes signals reach the user's command as they would without tfwire. */
import { type ChildProcess, spawn } from "node:child_process";
import { whenExited } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV } from "../system/shell.js";
import { within } from "../system/timers.js";

/** The signals with which a user or a CI runner ends a command. */
export const ENDING_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** A signal for a process group reaches all of its members within this time. */
const GROUP_SIGNAL_TIMEOUT_MS = 150;

/** Listens for the ending signals, which then do not end this process. Returns a function that stops listening. */
export function onEndingSignals(listener: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of ENDING_SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of ENDING_SIGNALS) process.off(signal, listener);
  };
}

export function ignoreEndingSignals(): () => void {
  return onEndingSignals(() => {});
}

/** An idle process in our process group. Any ending signal for the whole group kills it. */
class GroupSignalDetector {
  private readonly child = spawn("cat", { stdio: ["pipe", "ignore", "ignore"], env: SYSTEM_TOOLS_ENV });
  private readonly exited = whenExited(this.child);

  async wasSignalled(): Promise<boolean> {
    await within(GROUP_SIGNAL_TIMEOUT_MS, this.exited);
    return this.child.signalCode !== null;
  }

  stop(): Promise<void> {
    this.child.kill();
    return this.exited;
  }
}

/**
 * Passes on the signals that were sent to this process alone, as by `timeout --foreground` or a CI runner. Ctrl-C
 * goes to the whole process group, so the command has it already, and a second one would make core abandon its work.
 * Node cannot tell the two cases apart, so an idle child process is kept, which only a signal for the group kills.
 * Returns a function that stops the forwarding.
 */
export function forwardSignals(command: ChildProcess): () => Promise<void> {
  let detector = new GroupSignalDetector();
  let isStopped = false;
  const stopListening = onEndingSignals(async (signal) => {
    const asked = detector;
    const wasForGroup = await asked.wasSignalled();
    if (!wasForGroup) command.kill(signal);
    else if (detector === asked && !isStopped) detector = new GroupSignalDetector();
  });
  return () => {
    isStopped = true;
    stopListening();
    return detector.stop();
  };
}

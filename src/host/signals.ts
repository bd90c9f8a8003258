/** Makes signals reach the user's command as they would without tfwire. */
import { type ChildProcess, spawn } from "node:child_process";
import { whenExited } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV } from "../system/shell.js";
import { within } from "../system/timers.js";
import { inheritance } from "./inheritance.js";

type SignalListener = (signal: NodeJS.Signals) => void;

/** The signals with which a user or a CI runner ends a command. */
const ENDING_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Core lives on after these, as every Go program does. They would end Node or, for SIGUSR1, start its debugger. */
const OTHER_SIGNALS: readonly NodeJS.Signals[] = ["SIGUSR1", "SIGUSR2", "SIGALRM", "SIGVTALRM"];

const ALL_SIGNALS = [...ENDING_SIGNALS, ...OTHER_SIGNALS];

/** A signal for a process group reaches all of its members within this time. */
const GROUP_SIGNAL_TIMEOUT_MS = 150;

/** The signals that are listened for do not end this process. Returns a function that stops listening. */
function onSignals(signals: readonly NodeJS.Signals[], listener: SignalListener): () => void {
  for (const signal of signals) process.on(signal, listener);
  return () => {
    for (const signal of signals) process.off(signal, listener);
  };
}

/** Whether this process was started with the signal ignored, as `nohup` does for SIGHUP. */
export function wasIgnored(signal: NodeJS.Signals): boolean {
  return inheritance().ignoredSignals.includes(signal.slice("SIG".length));
}

/** Listens for the signals that ask this process to end. Returns a function that stops listening. */
export function onEndingSignals(listener: SignalListener): () => void {
  return onSignals(ENDING_SIGNALS, listener);
}

/** Ignores, for the rest of this process's life, the signals that it would ignore if Node had not reset them. */
export function keepIgnoringSignals(): void {
  onSignals(ALL_SIGNALS.filter(wasIgnored), () => {});
}

/** Keeps a signal for core's process group from ending the recorder. Returns a function that undoes this. */
export function ignoreSignals(): () => void {
  return onSignals(ALL_SIGNALS, () => {});
}

/** Ends this process by SIGINT, once it has nothing left to do. */
export function endByInterrupt(): void {
  process.once("exit", () => {
    process.removeAllListeners("SIGINT");
    process.kill(process.pid, "SIGINT");
  });
}

/** An idle process in our process group. Any signal for the whole group kills it. */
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
  const stopListening = onSignals(ALL_SIGNALS, async (signal) => {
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

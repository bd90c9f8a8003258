import { type ChildProcess, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, errorCode } from "../errors.js";
import type { Exit } from "../model/records.js";
import { debug, tryOrLog } from "./debug.js";

/** The exit of a process whose status tfwire could not learn. */
export const UNKNOWN_EXIT: Exit = { exitCode: null, signal: null };

/** A shell reports death by a signal as this plus the signal's number. */
const SIGNAL_STATUS_BASE = 128;
const GONE_POLL_MS = 10;

const HAS_PROC = existsSync("/proc/self/stat");
/** Without /proc, asking about a process means running `ps`, so each pid is asked about at most this often. */
const PS_INTERVAL_MS = 1000;
const lastAskedAt = new Map<number, number>();

function askPs(pid: number, column: string): string {
  const { stdout } = spawnSync("ps", ["-ww", "-o", `${column}=`, "-p", String(pid)], { encoding: "utf8" });
  return stdout?.trim() ?? "";
}

function isZombie(pid: number): boolean {
  if (HAS_PROC) {
    // /proc hides other users' processes on some systems, and the process may just have been collected.
    const stat = attempt(["ENOENT", "ESRCH", "EACCES"], () => readFileSync(`/proc/${pid}/stat`, "latin1")) ?? "";
    // The state comes after the program's name, which is in brackets and may itself hold any character.
    const state = stat.charAt(stat.lastIndexOf(")") + 2);
    return state === "Z" || state === "X";
  }
  const askedAt = lastAskedAt.get(pid);
  if (askedAt !== undefined && Date.now() - askedAt < PS_INTERVAL_MS) return false;
  lastAskedAt.set(pid, Date.now());
  // The first check only starts the interval, so a short-lived process costs no `ps` at all.
  return askedAt !== undefined && askPs(pid, "stat").startsWith("Z");
}

/** A process that has ended counts as gone, even if its parent has not collected it yet. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    // EPERM means that it exists, and belongs to another user.
    return errorCode(error) === "EPERM";
  }
  return !isZombie(pid);
}

/** Waits for the end of a process that is not our child. */
export async function waitUntilGone(pid: number): Promise<void> {
  while (isAlive(pid)) await sleep(GONE_POLL_MS);
}

/** Resolves when a helper process has exited, or has failed to start. */
export function whenExited(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => {
    child.on("exit", () => resolve());
    child.on("error", (error) => {
      debug(`could not run ${child.spawnfile}`, error);
      resolve();
    });
  });
}

/** Signals one process, if it is still there. A pid below 2 would mean a process group or init, and is ignored. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  if (pid > 1) attempt(["ESRCH", "EPERM"], () => process.kill(pid, signal));
}

/** Another process's command line, or an empty list. Without /proc, an argument that holds spaces comes back split. */
export function commandLineOf(pid: number): string[] {
  if (!HAS_PROC) return askPs(pid, "args").split(" ").filter(Boolean);
  const text = tryOrLog(`read the command line of ${pid}`, () => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  return text ? text.replace(/\0$/, "").split("\0") : [];
}

export function exitFromStatus(status: number): Exit {
  // bash gives -1 for a status that it has lost.
  if (status < 0) return UNKNOWN_EXIT;
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - SIGNAL_STATUS_BASE)?.[0];
  return signal ? { exitCode: null, signal } : { exitCode: status, signal: null };
}

export function statusFromExit({ exitCode, signal }: Exit): number {
  return exitCode ?? SIGNAL_STATUS_BASE + (constants.signals[signal as NodeJS.Signals] ?? 0);
}

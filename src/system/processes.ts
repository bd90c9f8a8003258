import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { attemptAnything, errorCode } from "../errors.js";
import type { Exit } from "../model/records.js";

const HAS_PROC = existsSync("/proc/self/stat");

/** Asking `ps` costs a process, so without /proc it is asked about a pid this seldom. */
const PS_INTERVAL_MS = 1000;
const lastAsked = new Map<number, number>();

function isZombie(pid: number): boolean {
  if (HAS_PROC) return /\) [ZX] [^)]*$/.test(attemptAnything(() => readFileSync(`/proc/${pid}/stat`, "latin1")) ?? "");
  const since = lastAsked.get(pid);
  if (since !== undefined && Date.now() - since < PS_INTERVAL_MS) return false;
  lastAsked.set(pid, Date.now());
  return (
    since !== undefined &&
    spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" })
      .stdout?.trim()
      .startsWith("Z")
  );
}

/** A process that has ended counts as gone, even if its parent has yet to collect it. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  if (pid > 1) attemptAnything(() => process.kill(pid, signal));
}

/** Another process's command line. Without /proc, arguments that hold spaces come back split. */
export function commandLineOf(pid: number): string[] {
  const words = HAS_PROC
    ? attemptAnything(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0$/, "").split("\0"))
    : spawnSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" })
        .stdout?.trim()
        .split(" ");
  return words?.[0] ? words : [];
}

/** A shell reports death by a signal as 128 plus its number. */
export function exitFromStatus(status: number): Exit {
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];
  return signal ? { exitCode: null, signal } : { exitCode: status, signal: null };
}

export function statusFromExit({ exitCode, signal }: Exit): number {
  return exitCode ?? 128 + (constants.signals[signal as NodeJS.Signals] ?? 0);
}

/** What a running process has used so far, as Linux reports it in /proc. */
import { readFileSync } from "node:fs";
import { attempt } from "../errors.js";
import type { Usage } from "../model/records.js";

/** /proc counts time in hundredths of a second, whatever the kernel's own tick is. */
const MS_PER_TICK = 10;
/** The places of `utime`, `stime`, `cutime` and `cstime` among the fields that follow the program's name. */
const TIME_FIELDS = { from: 11, to: 15 };

function readProc(pid: number, name: string): string {
  return attempt(["ENOENT", "ESRCH", "EACCES"], () => readFileSync(`/proc/${pid}/${name}`, "latin1")) ?? "";
}

/** Undefined if the process has ended, or if the system has no /proc. */
export function usageOf(pid: number): Usage | undefined {
  const stat = readProc(pid, "stat");
  const peakKib = /^VmHWM:\s*(\d+) kB/m.exec(readProc(pid, "status"))?.[1];
  if (peakKib === undefined) return undefined;
  // The name is in brackets, and may itself hold any character.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const ticks = fields.slice(TIME_FIELDS.from, TIME_FIELDS.to).reduce((total, each) => total + Number(each), 0);
  return { cpuMs: ticks * MS_PER_TICK, peakMemoryBytes: Number(peakKib) * 1024 };
}

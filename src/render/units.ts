import type { Exit } from "../model/records.js";

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${ms.toFixed(1)}ms`;
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 9.95 ? 1 : 0)}${["B", "KiB", "MiB", "GiB"][power]}`;
}

function localIso(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString();
}

/** Local time of day, to the millisecond. */
export function formatClock(at: number): string {
  return localIso(at).slice(11, 23);
}

export function formatDate(at: number): string {
  return localIso(at).slice(0, 19).replace("T", " ");
}

export function formatExit({ exitCode, signal }: Exit): string {
  return signal ?? (exitCode === null ? "ended" : `exit ${exitCode}`);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : /(ch|s)$/.test(noun) ? "es" : "s"}`;
}

/** Ids as `3`, `3-5` or `3,7`, which `--session` takes. */
export function formatIds(ids: readonly number[]): string {
  const isRange = ids.length > 2 && ids.every((id, index) => id === (ids[0] ?? 0) + index);
  return isRange ? `${ids[0]}-${ids.at(-1)}` : ids.join(",");
}

/** Such as `session 3` or `sessions 3-5`. */
export function formatSessions(ids: readonly number[]): string {
  return `${ids.length === 1 ? "session" : "sessions"} ${formatIds(ids)}`;
}

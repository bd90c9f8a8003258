/** Durations, sizes, times and counts as text. */
import type { Exit } from "../model/records.js";

/** Such as `2.7ms`, `340ms`, `1.5s` or `2m05s`. */
export function formatDuration(ms: number): string {
  // Each limit is where rounding would reach the next form, so that 999.7 reads `1.0s` and not `1000ms`.
  if (ms < 9.95) return `${ms.toFixed(1)}ms`;
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB"];

/** Such as `512B`, `1.5KiB` or `12MiB`. */
export function formatSize(bytes: number): string {
  const powerOf1024 = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  const unit = Math.min(SIZE_UNITS.length - 1, powerOf1024);
  const amount = bytes / 1024 ** unit;
  const decimals = unit > 0 && amount < 9.95 ? 1 : 0;
  return `${amount.toFixed(decimals)}${SIZE_UNITS[unit]}`;
}

/** A time in ISO 8601 layout, but with the digits of the local time zone. */
function localIso(at: number): string {
  const offsetMs = new Date(at).getTimezoneOffset() * 60_000;
  return new Date(at - offsetMs).toISOString();
}

/** Local time of day, to the millisecond. */
export function formatClock(at: number): string {
  return localIso(at).slice(11, 23);
}

/** Local date and time, to the second. */
export function formatDate(at: number): string {
  return localIso(at).slice(0, 19).replace("T", " ");
}

/** The signal's name, or such as `exit 1`, or `ended` if neither is known. */
export function formatExit({ exitCode, signal }: Exit): string {
  if (signal) return signal;
  return exitCode === null ? "ended" : `exit ${exitCode}`;
}

/** An amount with its noun, such as `1 call` or `3 launches`. */
export function count(amount: number, noun: string): string {
  if (amount === 1) return `1 ${noun}`;
  const pluralEnding = /(ch|s)$/.test(noun) ? "es" : "s";
  return `${amount} ${noun}${pluralEnding}`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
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

/** At most `limit` of some lines or names, and then how many more there are. */
export function firstFew(texts: readonly string[], limit: number): readonly string[] {
  return texts.length <= limit ? texts : [...texts.slice(0, limit), `and ${texts.length - limit} more`];
}

import { attemptAnything } from "../errors.js";

export const LOG_LEVELS: readonly string[] = ["trace", "debug", "info", "warn", "error"];

export interface LogEntry {
  readonly level: string;
  readonly message: string;
  /** Milliseconds since the epoch, if the line says when it was written. */
  readonly at?: number;
  /** The `tf_…` fields, and whatever else a JSON line has, as parsed. */
  readonly fields: Readonly<Record<string, unknown>>;
}

const CRASH_START =
  /^(panic: |fatal error: |Traceback \(most recent call last\)|Unhandled exception|thread '.*' .*panicked at)/m;

/** Reads one line of a plugin's stderr as core does. */
export function parseLogLine(line: string): LogEntry {
  const json: unknown = line.startsWith("{") ? attemptAnything(() => JSON.parse(line)) : undefined;
  if (typeof json !== "object" || json === null) {
    const level = /^(?:[\d/]+ [\d:.]+ )?\[(TRACE|DEBUG|INFO|WARN|ERROR)\]/.exec(line)?.[1]?.toLowerCase();
    return { level: level ?? (CRASH_START.test(line) ? "error" : "debug"), message: line, fields: {} };
  }
  const { "@level": level, "@message": message, "@timestamp": timestamp, ...fields } = json as Record<string, unknown>;
  return {
    level: LOG_LEVELS.find((known) => known === level) ?? "debug",
    message: typeof message === "string" ? message : "",
    at: parseTimestamp(String(timestamp)),
    fields,
  };
}

/** Keeps the microseconds, which `Date.parse` drops. */
function parseTimestamp(text: string): number | undefined {
  const at = Date.parse(text) + Number(`0.${/\.\d{3}(\d+)/.exec(text)?.[1] ?? 0}`);
  return Number.isNaN(at) ? undefined : at;
}

/** The crash report in a plugin's plain stderr, from its first line on. */
export function crashReport(stderr: string): string | undefined {
  const start = stderr.search(CRASH_START);
  return start < 0 ? undefined : stderr.slice(start);
}

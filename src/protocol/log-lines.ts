/** What a plugin writes to stderr: log lines, as JSON or as plain text, and crash reports. */
import { attempt } from "../errors.js";

/** From the least to the most severe. */
export const LOG_LEVELS: readonly string[] = ["trace", "debug", "info", "warn", "error"];

export interface LogEntry {
  readonly level: string;
  readonly message: string;
  /** Milliseconds since the epoch, if the line says when it was written. */
  readonly at?: number;
  /** The other members of a JSON line, such as `tf_req_id`, as parsed. */
  readonly fields: Readonly<Record<string, unknown>>;
}

/**
 * The first line of a crash in Go (two forms), Python, .NET or Rust. Rust's form uses a lookahead, because two `.*`
 * in a row would take quadratic time.
 */
const CRASH_START =
  /^(?:panic: |fatal error: |Traceback \(most recent call last\)|Unhandled exception|thread '(?=.*panicked at).*' )/m;

/** A level such as `[WARN]`, after the date and time that Go's `log` package may put first. */
const PLAIN_LEVEL = /^(?:[\d/]+ [\d:.]+ )?\[(TRACE|DEBUG|INFO|WARN|ERROR)\]/;

/** Reads one line of a plugin's stderr as go-plugin's `Client.logStderr` does. */
export function parseLogLine(line: string): LogEntry {
  const json = parseJsonObject(line);
  if (!json) return { level: levelOfPlainLine(line), message: line, fields: {} };

  const { "@level": level, "@message": message, "@timestamp": timestamp, ...fields } = json;
  return {
    level: LOG_LEVELS.find((known) => known === level) ?? "debug",
    message: typeof message === "string" ? message : "",
    at: typeof timestamp === "string" ? parseTimestamp(timestamp) : undefined,
    fields,
  };
}

function parseJsonObject(line: string): Record<string, unknown> | undefined {
  return line.startsWith("{") ? attempt([SyntaxError], () => JSON.parse(line)) : undefined;
}

/** Whether a plain line states its own level. */
export function hasLevelPrefix(line: string): boolean {
  return PLAIN_LEVEL.test(line);
}

function levelOfPlainLine(line: string): string {
  const level = PLAIN_LEVEL.exec(line)?.[1];
  if (level) return level.toLowerCase();
  return CRASH_START.test(line) ? "error" : "debug";
}

/** Milliseconds since the epoch, with the fraction of a millisecond that `Date.parse` drops. */
function parseTimestamp(text: string): number | undefined {
  const wholeMs = Date.parse(text);
  if (Number.isNaN(wholeMs)) return undefined;
  const fractionDigits = /\.\d{3}(\d+)/.exec(text)?.[1] ?? "0";
  return wholeMs + Number(`0.${fractionDigits}`);
}

/** The crash report in a plugin's plain stderr, from its first line to the end of the text. */
export function crashReport(stderr: string): string | undefined {
  const start = stderr.search(CRASH_START);
  return start < 0 ? undefined : stderr.slice(start);
}

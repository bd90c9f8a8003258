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

/** Such as `Error: `, `TypeError: ` or `fatal: `. */
const ERROR_LABEL = /(?:error|exception|fatal): /i;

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

/** Whether a line is a log entry in JSON, and not other JSON that a provider has printed. Its keys are in any order. */
export function isJsonEntry(line: string): boolean {
  return line.startsWith("{") && line.includes('"@message":');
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

/** The line of a crash report that says what went wrong. Python puts it after the stack, and Rust after the place. */
export function crashSummary(report: string): string {
  const [first = "", ...rest] = report.split("\n");
  if (first.startsWith("Traceback")) return rest.find((line) => /^\S/.test(line)) ?? first;
  return first.endsWith(":") && rest[0] ? `${first} ${rest[0]}` : first;
}

/**
 * The line that most likely says why a program gave up: the last one that reads as an error, or else the first of the
 * lines at the end that are not log lines. `output` may hold JSON log lines.
 */
export function lastError(output: string): string | undefined {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const isLogLine = (line: string): boolean => hasLevelPrefix(line) || parseLogLine(line).at !== undefined;
  const isError = (line: string): boolean =>
    isLogLine(line) ? parseLogLine(line).level === "error" : ERROR_LABEL.test(line);
  const line = lines.findLast(isError) ?? lines[lines.findLastIndex(isLogLine) + 1];
  if (line === undefined) return undefined;
  const { message, fields } = parseLogLine(line);
  return typeof fields.error === "string" ? `${message}: ${fields.error}` : message;
}

/** The functions on the stack of the goroutine that crashed, innermost first. A report that is not Go's has none. */
export function crashedFunctions(report: string): string[] {
  // Go prints the message first, then the goroutine that crashed, then any others.
  const [, crashed = ""] = report.split("\n\ngoroutine ");
  const [, ...lines] = crashed.split("\n");
  const frames = lines.filter((line) => !line.startsWith("\t") && line.endsWith(")"));
  return frames.map((frame) => frame.slice(0, frame.lastIndexOf("(")));
}

/** Whether a Go program has printed its goroutines and exited because it was sent SIGQUIT, as by Ctrl-\. */
export function hasQuitReport(stderr: string): boolean {
  return /^SIGQUIT: quit$/m.test(stderr);
}

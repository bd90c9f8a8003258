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
 * A program prints a `fatal` report only as it dies. It may outlive a `traceback` of Python or a `thread panic` of Rust,
 * since a gRPC server prints those for a call that failed, and goes on.
 */
export type ReportKind = "fatal" | "traceback" | "thread panic";

/** The first line of a crash in Go (two forms) or .NET. */
const FATAL_START = /^(?:panic: |fatal error: |Unhandled exception)/m;
/** This uses a lookahead, because two `.*` in a row would take quadratic time. */
const THREAD_PANIC_START = /^thread '(?=.*panicked at).*' /m;
const TRACEBACK_START = /^Traceback \(most recent call last\)/m;

/** What Python prints between the traceback of an exception and that of the one which followed from it. */
const TRACEBACK_LINKS: readonly string[] = [
  "The above exception was the direct cause of the following exception:",
  "During handling of the above exception, another exception occurred:",
];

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
  return reportKind(line) ? "error" : "debug";
}

/** Milliseconds since the epoch, with the fraction of a millisecond that `Date.parse` drops. */
function parseTimestamp(text: string): number | undefined {
  const wholeMs = Date.parse(text);
  if (Number.isNaN(wholeMs)) return undefined;
  const fractionDigits = /\.\d{3}(\d+)/.exec(text)?.[1] ?? "0";
  return wholeMs + Number(`0.${fractionDigits}`);
}

/** The kind of crash report that starts with the first line of `text`, if one does. */
export function reportKind(text: string): ReportKind | undefined {
  const [first = ""] = text.split("\n", 1);
  if (FATAL_START.test(first)) return "fatal";
  if (TRACEBACK_START.test(first)) return "traceback";
  return THREAD_PANIC_START.test(first) ? "thread panic" : undefined;
}

/** Whether a line after the first of a traceback is the one that names the exception. The frames are indented. */
export function isExceptionLine(line: string): boolean {
  return /^\S/.test(line) && !TRACEBACK_START.test(line);
}

/** The text from its last traceback on, together with the tracebacks of the exceptions that led to that one. */
function lastTraceback(stderr: string): string | undefined {
  if (!TRACEBACK_START.test(stderr)) return undefined;
  const lines = stderr.split("\n");
  const start = lines.findLastIndex(
    (line, index) => TRACEBACK_START.test(line) && !TRACEBACK_LINKS.includes(lines[index - 2] ?? ""),
  );
  return lines.slice(Math.max(start, 0)).join("\n");
}

/**
 * The crash report in a plugin's plain stderr, from its first line to the end of the text. Of several tracebacks it
 * takes the last, because the program has outlived the others. Of several panics the first is the cause of the rest.
 */
export function crashReport(stderr: string): string | undefined {
  const starts = [FATAL_START, THREAD_PANIC_START].map((start) => stderr.search(start)).filter((index) => index >= 0);
  return starts.length > 0 ? stderr.slice(Math.min(...starts)) : lastTraceback(stderr);
}

/** The line of a crash report that says what went wrong. Python puts it after the stack, and Rust after the place. */
export function crashSummary(report: string): string {
  const lines = report.split("\n");
  const [first = "", second] = lines;
  if (reportKind(first) === "traceback") {
    const lastStart = lines.findLastIndex((line) => TRACEBACK_START.test(line));
    return lines.slice(lastStart).find(isExceptionLine) ?? first;
  }
  return first.endsWith(":") && second ? `${first} ${second}` : first;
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

/** The one line of a plugin's stderr that best says why it exited. */
export function exitReason(stderr: string): string | undefined {
  const report = crashReport(stderr);
  return report ? crashSummary(report) : lastError(stderr);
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

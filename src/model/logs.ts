/** A provider's output as log lines. */
import {
  crashReport,
  hasLevelPrefix,
  isExceptionLine,
  type LogEntry,
  parseLogLine,
  type ReportKind,
  reportKind,
} from "../protocol/log-lines.js";
import { StreamStdioResponse } from "../protocol/messages.generated.js";
import { textOf } from "../values/value.js";
import type { Recording } from "./recording.js";
import type { OutputStream } from "./records.js";

export interface LogLine extends LogEntry {
  readonly launch: number;
  readonly stream: OutputStream;
  /** The line's own timestamp. Without one, it is the next line's, or the time at which tfwire read the line. */
  readonly at: number;
}

export interface PrintedLine extends LogLine {
  /** The line was written between this time and `at`. */
  readonly earliestAt: number;
  /** The kind of crash report that the line is part of, if any. */
  readonly report: ReportKind | undefined;
  /** The line as it was written. */
  readonly text: string;
}

/** A recorder reads a provider's output every 100 ms, and later than that when the machine is busy. */
const MAX_READ_DELAY_MS = 200;

function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** What a provider printed after its handshake, which go-plugin sends through a gRPC stream. */
function* streamedLines(recording: Pick<Recording, "calls" | "decode">, launch: number): Generator<LogLine> {
  for (const call of recording.calls({ launch })) {
    if (call.method.kind !== "StreamStdio") continue;
    for (const message of recording.decode(call).response) {
      const { channel, data } = new StreamStdioResponse(message);
      if (data.kind !== "packed") continue;
      const stream = channel === "STDOUT" ? "stdout" : "stderr";
      for (const line of splitLines(textOf(data.content))) {
        yield { ...parseLogLine(line), launch, stream, at: call.startedAt };
      }
    }
    // A launch has only one such stream.
    return;
  }
}

/**
 * What a provider wrote to its real stdout and stderr. Every line of a crash report gets the level `error`. A traceback
 * ends with its exception, and any other report at the next log line. A report is written in many small pieces, so it
 * can span several chunks of its stream.
 */
export function* printedLines(
  recording: Pick<Recording, "output">,
  launch: number,
  since?: number,
): Generator<PrintedLine> {
  const openReport: Partial<Record<OutputStream, ReportKind>> = {};
  const latestTimestamp: Record<OutputStream, number> = { stdout: 0, stderr: 0 };
  for (const { stream, at: readAt, text } of recording.output(launch, since)) {
    for (const { line, entry, nextAt } of timedLines(text, readAt)) {
      const isLogLine = entry.at !== undefined || hasLevelPrefix(line);
      const report = isLogLine ? undefined : (openReport[stream] ?? reportKind(line));
      openReport[stream] = report === "traceback" && isExceptionLine(line) ? undefined : report;
      const level = report ? "error" : entry.level;
      // A line is stamped before it waits for its turn to be written, so timestamps are not quite in order.
      latestTimestamp[stream] = Math.max(latestTimestamp[stream], entry.at ?? 0);
      const at = entry.at ?? Math.max(nextAt, latestTimestamp[stream]);
      const earliestAt = entry.at ?? Math.max(at - MAX_READ_DELAY_MS, latestTimestamp[stream]);
      yield { ...entry, level, launch, stream, at, earliestAt, report, text: line };
    }
  }
}

/** The lines of one chunk, each with the first timestamp from there on, or else the time at which it was read. */
function timedLines(text: string, readAt: number): { line: string; entry: LogEntry; nextAt: number }[] {
  let nextAt = readAt;
  const lastFirst = splitLines(text)
    .reverse()
    .map((line) => {
      const entry = parseLogLine(line);
      nextAt = entry.at ?? nextAt;
      return { line, entry, nextAt };
    });
  return lastFirst.reverse();
}

/** Every line that a launch printed. */
export function* launchLogs(
  recording: Pick<Recording, "output" | "calls" | "decode">,
  launch: number,
): Generator<LogLine> {
  yield* printedLines(recording, launch);
  yield* streamedLines(recording, launch);
}

/** The most of a launch's plain output that findings and fixtures carry. */
const MAX_PLAIN_CHARACTERS = 64 * 1024;
const JSON_LOG_LINE = /^\{.*"@(?:level|message)".*\n?/gm;

/** Cuts text to the limit. It keeps the start of a crash report if there is one, and otherwise the end of the text. */
function truncateOutput(text: string): string {
  if (text.length <= MAX_PLAIN_CHARACTERS) return text;
  return crashReport(text)?.slice(0, MAX_PLAIN_CHARACTERS) ?? text.slice(-MAX_PLAIN_CHARACTERS);
}

/** What a launch printed on one stream, without its JSON log lines, and cut to a limited length. */
export function plainOutput(recording: Pick<Recording, "output">, launch: number, stream: OutputStream): string {
  let kept = "";
  for (const chunk of recording.output(launch)) {
    if (chunk.stream !== stream) continue;
    kept += chunk.text.replace(JSON_LOG_LINE, "");
    // Truncating searches all that is kept, so it is not done after every chunk.
    if (kept.length > 2 * MAX_PLAIN_CHARACTERS) kept = truncateOutput(kept);
  }
  return truncateOutput(kept);
}

/** A provider's output as log lines, for a whole launch or for one call. */
import { append, minBy } from "../collections.js";
import { crashReport, hasLevelPrefix, type LogEntry, parseLogLine } from "../protocol/log-lines.js";
import { StreamStdioResponse } from "../protocol/messages.generated.js";
import { namesOf } from "../protocol/methods.js";
import { textOf } from "../values/value.js";
import type { Recording } from "./recording.js";
import type { Call, OutputStream } from "./records.js";

export interface LogLine extends LogEntry {
  readonly launch: number;
  readonly stream: OutputStream;
  /** The line's own timestamp or, if it has none, the time at which tfwire read it. */
  readonly at: number;
}

function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** What a provider printed after its handshake, which go-plugin sends through a gRPC stream. */
function* streamedLines(recording: Recording, launch: number): Generator<LogLine> {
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
 * What a provider wrote to its real stdout and stderr. Every line of a crash report, up to the next log line, gets the
 * level `error`. A report is written in many small pieces, so it can span several chunks of its stream.
 */
function* printedLines(recording: Recording, launch: number, since?: number): Generator<LogLine> {
  const isInCrashReport: Record<OutputStream, boolean> = { stdout: false, stderr: false };
  for (const { stream, at, text } of recording.output(launch, since)) {
    for (const line of splitLines(text)) {
      const entry = parseLogLine(line);
      if (entry.at !== undefined || hasLevelPrefix(line)) isInCrashReport[stream] = false;
      else if (crashReport(line) !== undefined) isInCrashReport[stream] = true;
      yield { ...entry, level: isInCrashReport[stream] ? "error" : entry.level, launch, stream, at: entry.at ?? at };
    }
  }
}

/** Every line that a launch printed. */
export function* launchLogs(recording: Recording, launch: number): Generator<LogLine> {
  yield* printedLines(recording, launch);
  yield* streamedLines(recording, launch);
}

/** How far outside its call a line's time can be, because two processes read the clock and round it. */
const CLOCK_TOLERANCE_MS = 2;
/** How far to read past the end of a call, because lines can be slightly out of order. */
const READ_AHEAD_MS = 100;
/** The same for a failed call. A panic has no timestamp, so it gets the later time at which it was read. */
const READ_AHEAD_AFTER_FAILURE_MS = 2000;

/** How much of the call's duration lies before the first of these lines and after the last. */
function uncoveredMs(call: Call, lines: readonly LogLine[]): number {
  const beforeMs = (lines[0]?.at ?? 0) - call.startedAt;
  const afterMs = call.endedAt === null ? 0 : call.endedAt - (lines.at(-1)?.at ?? 0);
  return beforeMs + afterMs;
}

/**
 * The lines that a provider logged for one call. A provider generates its own request ids and does not send them to
 * core, so a request is matched by method, type and time. Among overlapping calls of one kind, that is a best guess.
 */
export function callLogs(recording: Recording, call: Call): LogLine[] {
  const from = call.startedAt - CLOCK_TOLERANCE_MS;
  const to = (call.endedAt ?? Number.POSITIVE_INFINITY) + CLOCK_TOLERANCE_MS;
  const hasFailed = call.status !== "OK";
  const readUntil = to + (hasFailed ? READ_AHEAD_AFTER_FAILURE_MS : READ_AHEAD_MS);
  const isDuringCall = ({ at }: LogLine): boolean => at >= from && at <= to;
  const rpcNames = namesOf(call.method);

  const linesByRequest = new Map<unknown, LogLine[]>();
  const linesWithoutRequest: LogLine[] = [];
  for (const line of printedLines(recording, call.launch, from)) {
    if (line.at > readUntil) break;
    const { fields } = line;
    if (fields.tf_req_id === undefined) {
      const mayExplainFailure = hasFailed && line.level === "error" && line.at >= from;
      if (line.stream === "stderr" && (isDuringCall(line) || mayExplainFailure)) linesWithoutRequest.push(line);
      continue;
    }
    const typeName = fields.tf_resource_type ?? fields.tf_data_source_type ?? call.typeName;
    const isSameMethod = rpcNames.some((name) => name === fields.tf_rpc);
    if (isSameMethod && typeName === call.typeName) append(linesByRequest, fields.tf_req_id, line);
  }

  const candidates = [...linesByRequest.values()].filter((lines) => lines.every(isDuringCall));
  const requestLines = minBy(candidates, (lines) => uncoveredMs(call, lines)) ?? [];
  return [...requestLines, ...linesWithoutRequest].sort((a, b) => a.at - b.at);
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

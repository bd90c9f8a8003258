import { minBy } from "../collections.js";
import { crashReport, type LogEntry, parseLogLine } from "../protocol/log-lines.js";
import { namesOf } from "../protocol/methods.js";
import { textOf } from "../values/value.js";
import type { Recording } from "./recording.js";
import type { Call, OutputStream } from "./records.js";

export interface LogLine extends LogEntry {
  readonly launch: number;
  readonly stream: OutputStream;
  readonly at: number;
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** What a provider printed after its handshake, which go-plugin sends through a gRPC stream. */
function* streamedLines(recording: Recording, launch: number): Generator<LogLine> {
  for (const call of recording.calls({ launch })) {
    if (call.method.kind !== "StreamStdio") continue;
    for (const message of recording.decode(call).response) {
      const stream = textOf(message, "channel") === "STDOUT" ? "stdout" : "stderr";
      const data = "entries" in message ? message.entries.get("data") : undefined;
      if (data?.kind !== "packed") continue;
      for (const line of linesOf(textOf(data.content)))
        yield { ...parseLogLine(line), launch, stream, at: call.startedAt };
    }
    return;
  }
}

function* printedLines(recording: Recording, launch: number, since?: number): Generator<LogLine> {
  for (const { stream, at, text } of recording.output(launch, since)) {
    let isCrash = false;
    for (const line of linesOf(text)) {
      const entry = parseLogLine(line);
      isCrash = entry.at === undefined && (isCrash || crashReport(line) !== undefined);
      yield { ...entry, level: isCrash ? "error" : entry.level, launch, stream, at: entry.at ?? at };
    }
  }
}

export function* launchLogs(recording: Recording, launch: number): Generator<LogLine> {
  yield* printedLines(recording, launch);
  yield* streamedLines(recording, launch);
}

/** Clocks in two processes, and rounding, put a line this far outside its call at most. */
const CLOCK_SLACK_MS = 2;
/** How far to read past a call's end: lines may be a little out of order, and a panic has no time but that of its reading. */
const READ_PAST_MS = { answered: 100, failed: 2000 };

/**
 * The lines that a provider logged for one call. The provider makes up its request ids, so they are
 * matched by method, type and time; among overlapping calls of one kind, that is a best guess.
 */
export function callLogs(recording: Recording, call: Call): LogLine[] {
  const [from, to] = [call.startedAt - CLOCK_SLACK_MS, (call.endedAt ?? Number.POSITIVE_INFINITY) + CLOCK_SLACK_MS];
  const names = [...namesOf(call.method), call.method.name.replace("DataResource", "DataSource")];
  const requests = new Map<unknown, LogLine[]>();
  const loose: LogLine[] = [];
  for (const line of printedLines(recording, call.launch, from)) {
    if (line.at > to + READ_PAST_MS[call.status === "OK" ? "answered" : "failed"]) break;
    const { tf_req_id: id, tf_rpc: rpc, tf_resource_type: resource, tf_data_source_type: data } = line.fields;
    const typeName = resource ?? data ?? call.typeName;
    if (id === undefined) {
      if (
        line.stream === "stderr" &&
        line.at >= from &&
        (line.at <= to || (line.level === "error" && call.status !== "OK"))
      )
        loose.push(line);
    } else if (names.includes(String(rpc)) && typeName === call.typeName) {
      requests.set(id, [...(requests.get(id) ?? []), line]);
    }
  }
  const within = [...requests.values()].filter((lines) => lines.every(({ at }) => at >= from && at <= to));
  const distance = (lines: LogLine[]): number =>
    (lines[0]?.at ?? 0) - call.startedAt + (call.endedAt === null ? 0 : call.endedAt - (lines.at(-1)?.at ?? 0));
  return [...(minBy(within, distance) ?? []), ...loose].sort((a, b) => a.at - b.at);
}

/** The most of a launch's plain stderr that findings and fixtures carry. */
const MAX_PLAIN_CHARACTERS = 64 * 1024;

/** What a launch printed on one stream, less its JSON log lines. Past the limit, a crash report is what is kept. */
export function plainOutput(recording: Pick<Recording, "output">, launch: number, stream: OutputStream): string {
  let kept = "";
  for (const chunk of recording.output(launch)) {
    if (chunk.stream !== stream) continue;
    kept += chunk.text.replace(/^\{.*"@(?:level|message)".*\n?/gm, "");
    if (kept.length > MAX_PLAIN_CHARACTERS)
      kept = crashReport(kept)?.slice(0, MAX_PLAIN_CHARACTERS) ?? kept.slice(-MAX_PLAIN_CHARACTERS);
  }
  return kept;
}

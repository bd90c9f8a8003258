/** Sessions and launches as text. */
import type { TestRun } from "../model/recording.js";
import { durationOf, type Launch, type Session, type TlsLeg } from "../model/records.js";
import { hasTests } from "../model/session-rows.js";
import { formatTest } from "../model/tests.js";
import { processVerdict, sessionVerdict, type Verdict } from "../model/verdict.js";
import { HANDSHAKE_FIELDS, isFault, parseHandshake, splitHandshake } from "../protocol/handshake.js";
import { shortProvider } from "./call.js";
import { type Column, fields } from "./layout.js";
import { bold, dim, indent, type Line, line, type Span, span } from "./styled.js";
import { formatClock, formatDate, formatDuration, formatExit } from "./units.js";

export const SESSION_COLUMNS: readonly Column[] = [
  { title: "ID", align: "right" },
  { title: "STARTED" },
  { title: "TEST", min: 16, keepsEnd: true },
  { title: "COMMAND", min: 16 },
  { title: "CORE" },
  { title: "CALLS", align: "right" },
  { title: "TOOK", align: "right" },
  { title: "RESULT" },
  { title: "DIRECTORY", min: 9, keepsEnd: true },
];

/** A session's command line, without the directory of its program. */
export function commandText({ command: [program, ...args] }: Pick<Session, "command">): string {
  if (program === undefined) return "(attached)";
  const programName = program.replace(/^.*[\\/]/, "");
  return [programName, ...args].join(" ");
}

const VERDICT_STYLES = { success: "good", failure: "error", unknown: "dim" } as const;

/** How a process ended. `isLive` says whether a recorder is still writing its session. */
function outcome(process: Session | Launch, verdict: Verdict, isLive: boolean): Span {
  if (process.endedAt === null) return isLive ? span("running", "unknown") : span("cut short", "error");
  return span(formatExit(process), VERDICT_STYLES[verdict]);
}

function durationCell(process: Session | Launch): Line {
  const durationMs = durationOf(process);
  return line(durationMs === null ? "" : formatDuration(durationMs));
}

/** The cells for `SESSION_COLUMNS`. */
export function sessionCells(session: Session, callCount: number): Line[] {
  const endedWithGap = session.gap !== null && session.endedAt !== null;
  return [
    line(String(session.id)),
    [dim(formatDate(session.startedAt))],
    line(session.test ? formatTest(session.test) : ""),
    line(commandText(session)),
    [dim(session.coreVersion ?? "")],
    line(String(callCount)),
    durationCell(session),
    line(outcome(session, sessionVerdict(session), session.live), endedWithGap && span(" (gap)", "error")),
    [dim(session.directory)],
  ];
}

/** The cells for `SESSION_COLUMNS` of one run block, which stands below its session. */
export function testRunCells({ test, callCount }: TestRun): Line[] {
  const texts: Readonly<Record<string, string>> = { TEST: formatTest(test), CALLS: String(callCount) };
  return SESSION_COLUMNS.map(({ title }) => line(texts[title] ?? ""));
}

/** A filter for `SESSION_COLUMNS` and their cells. It leaves out `hidden` titles, and `TEST` if no session has any. */
export function shownColumns(
  sessions: readonly Session[],
  hidden: readonly string[] = [],
): (item: unknown, index: number) => boolean {
  const titles = sessions.some(hasTests) ? hidden : [...hidden, "TEST"];
  return (_item, index) => !titles.includes(SESSION_COLUMNS[index]?.title ?? "");
}

export const LAUNCH_COLUMNS: readonly Column[] = [
  { title: "ID", align: "right" },
  { title: "STARTED" },
  { title: "PROVIDER", min: 14 },
  { title: "VERSION" },
  { title: "CALLS", align: "right" },
  { title: "TOOK", align: "right" },
  { title: "RESULT" },
];

/** The cells for `LAUNCH_COLUMNS`. */
export function launchCells(launch: Launch, callCount: number, isLive: boolean): Line[] {
  const { id, startedAt, provider, version } = launch;
  return [
    line(String(id)),
    [dim(formatClock(startedAt))],
    line(shortProvider(provider)),
    [dim(version ?? "")],
    line(String(callCount)),
    durationCell(launch),
    [outcome(launch, processVerdict(launch), isLive)],
  ];
}

function describeTls(leg: TlsLeg | undefined): string | undefined {
  if (!leg) return undefined;
  return `${leg.version}, ${leg.cipher}, ALPN ${leg.alpn || "none"}, its key is ${leg.peerKey}`;
}

function handshakeFieldText(name: string, text: string): string {
  if (name === "certificate" && text.length > 50) return `${text.slice(0, 24)}… (${text.length} characters)`;
  return text || "(empty)";
}

/** The handshake line field by field, with the problem beside the field that is wrong. */
function handshakeLines({ handshake, mutualTls, binary }: Launch, width: number): Line[] {
  if (handshake === null) {
    return [[dim(binary === null ? "none: the provider was already running" : "none was printed")]];
  }
  const result = parseHandshake(handshake, mutualTls);
  const fault = isFault(result) ? result : undefined;
  const row = (name: string, text: string): [string, Line] => {
    const problem = name === fault?.field && span(`  ✗ ${fault.problem}`, "error");
    return [name, line(handshakeFieldText(name, text), problem)];
  };
  if (fault?.field === "line") return fields([row("line", handshake)], width);
  const rows = splitHandshake(handshake).map((text, index) => row(HANDSHAKE_FIELDS[index] ?? "extra", text));
  return fields(rows, width);
}

function tlsLines({ tls, mutualTls }: Launch, width: number): Line[] {
  if (!tls.core && !tls.provider) {
    return [[dim(mutualTls ? "asked for, but never established" : "none: core asked for plaintext")]];
  }
  return fields(
    [
      ["with core", describeTls(tls.core)],
      ["with provider", describeTls(tls.provider)],
    ],
    width,
  );
}

function processLines(launch: Launch, isLive: boolean, width: number): Line[] {
  const { session, binary, version, startedAt, readyAt, endedAt, error } = launch;
  // A provider that was already running has no binary, and no start-up time to show.
  const hasStartUpTime = readyAt !== null && binary !== null;
  const ready = hasStartUpTime ? `, ready after ${formatDuration(readyAt - startedAt)}` : "";
  return fields(
    [
      ["binary", binary],
      ["version", version],
      ["started", `${formatClock(startedAt)} in session ${session}${ready}`],
      [
        "ended",
        line(
          outcome(launch, processVerdict(launch), isLive),
          endedAt !== null && line(" after ", durationCell(launch)),
        ),
      ],
      ["error", error && [span(error, "error")]],
    ],
    width,
  );
}

/** A launch in full: its handshake, its TLS connections and its process. */
export function launchLines(launch: Launch, isLive: boolean, width: number): Line[] {
  return [
    line(bold(`Launch ${launch.id}  `), launch.provider),
    [bold("Handshake")],
    ...indent(handshakeLines(launch, width - 2)),
    [bold("TLS")],
    ...indent(tlsLines(launch, width - 2)),
    [bold("Process")],
    ...indent(processLines(launch, isLive, width - 2)),
  ];
}

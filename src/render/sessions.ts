import { durationOf, type Launch, type Session, type TlsLeg } from "../model/records.js";
import { HANDSHAKE_FIELDS, isFault, parseHandshake, splitHandshake } from "../protocol/handshake.js";
import { shortProvider } from "./call.js";
import { type Column, fields } from "./layout.js";
import { bold, dim, indent, type Line, line, type Span, span } from "./styled.js";
import { formatClock, formatDate, formatDuration, formatExit } from "./units.js";

export const SESSION_COLUMNS: readonly Column[] = [
  { title: "ID", align: "right" },
  { title: "STARTED" },
  { title: "COMMAND", min: 16 },
  { title: "CORE" },
  { title: "CALLS", align: "right" },
  { title: "TOOK", align: "right" },
  { title: "RESULT" },
  { title: "DIRECTORY", min: 9, keepsEnd: true },
];

export function commandText({ command: [program, ...args] }: Pick<Session, "command">): string {
  return program === undefined ? "(attached)" : [program.replace(/^.*[\\/]/, ""), ...args].join(" ");
}

function outcome(process: Session | Launch, isLive: boolean): Span {
  if (process.endedAt === null) return isLive ? span("running", "unknown") : span("cut short", "error");
  return span(
    formatExit(process),
    process.exitCode === 0 ? "good" : process.exitCode === null && !process.signal ? "dim" : "error",
  );
}

function took(process: Session | Launch): Line {
  const ms = durationOf(process);
  return line(ms === null ? "" : formatDuration(ms));
}

export function sessionCells(session: Session, calls: number): Line[] {
  return [
    line(String(session.id)),
    [dim(formatDate(session.startedAt))],
    line(commandText(session)),
    [dim(session.coreVersion ?? "")],
    line(String(calls)),
    took(session),
    line(outcome(session, session.live), session.gap !== null && session.endedAt !== null && span(" (gap)", "error")),
    [dim(session.directory)],
  ];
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

export function launchCells(launch: Launch, calls: number, isLive: boolean): Line[] {
  const { id, startedAt, provider, version } = launch;
  return [
    line(String(id)),
    [dim(formatClock(startedAt))],
    line(shortProvider(provider)),
    [dim(version ?? "")],
    line(String(calls)),
    took(launch),
    [outcome(launch, isLive)],
  ];
}

function describeLeg(leg: TlsLeg | undefined): string | undefined {
  return leg && `${leg.version}, ${leg.cipher}, ALPN ${leg.alpn || "none"}, its key is ${leg.peerKey}`;
}

function handshakeLines({ handshake, mutualTls, binary }: Launch, width: number): Line[] {
  if (handshake === null)
    return [[dim(binary === null ? "none: the provider was already running" : "none was printed")]];
  const result = parseHandshake(handshake, mutualTls);
  const fault = isFault(result) ? result : undefined;
  const rows =
    fault?.field === "line"
      ? [["line", handshake] as const]
      : splitHandshake(handshake).map((text, index) => [HANDSHAKE_FIELDS[index] ?? "extra", text] as const);
  return fields(
    rows.map(([name, text]) => {
      const shown =
        name === "certificate" && text.length > 50
          ? `${text.slice(0, 24)}… (${text.length} characters)`
          : text || "(empty)";
      return [name, name === fault?.field ? line(shown, span(`  ✗ ${fault.problem}`, "error")) : shown];
    }),
    width,
  );
}

export function launchLines(launch: Launch, isLive: boolean, width: number): Line[] {
  const { id, provider, binary, version, startedAt, readyAt, mutualTls, tls, error } = launch;
  const process = fields(
    [
      ["binary", binary],
      ["version", version],
      [
        "started",
        `${formatClock(startedAt)} in session ${launch.session}${readyAt === null || binary === null ? "" : `, ready after ${formatDuration(readyAt - startedAt)}`}`,
      ],
      ["ended", line(outcome(launch, isLive), launch.endedAt !== null && line(" after ", took(launch)))],
      ["error", error && [span(error, "error")]],
    ],
    width - 2,
  );
  const legs = fields(
    [
      ["with core", describeLeg(tls.core)],
      ["with provider", describeLeg(tls.provider)],
    ],
    width - 2,
  );
  return [
    line(bold(`Launch ${id}  `), provider),
    [bold("Handshake")],
    ...indent(handshakeLines(launch, width - 2)),
    [bold("TLS")],
    ...indent(
      legs.length > 0
        ? legs
        : [[dim(mutualTls ? "asked for, but never established" : "none: core asked for plaintext")]],
    ),
    [bold("Process")],
    ...indent(process),
  ];
}

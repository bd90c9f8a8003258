import type { Side } from "../protocol/slots.js";
import type { Change } from "../values/diff.js";
import type { Printable } from "../values/json.js";
import { type NotationOptions, optionalNotation, toNotation } from "../values/notation.js";
import { formatPath } from "../values/path.js";
import { type Story, storyName } from "./findings.js";
import { type DecodedCall, durationOf, type Launch, type Session } from "./records.js";

export function isoTime(at: number): string;
export function isoTime(at: number | null): string | null;
export function isoTime(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}

/** To the microsecond. */
export function roundMs(ms: number): number;
export function roundMs(ms: number | null): number | null;
export function roundMs(ms: number | null): number | null {
  return ms === null ? null : Math.round(ms * 1000) / 1000;
}

/** One side of a call: an array if it streams, and null if nothing came. */
export function sideJson(decoded: DecodedCall, side: Side, options?: NotationOptions): Printable {
  const messages = decoded[side].map((message) => toNotation(message, options));
  const isStream = decoded.call.method[`${side}Stream`];
  return isStream && (messages.length > 0 || decoded.call.status === "OK") ? messages : (messages[0] ?? null);
}

/** A call as `calls --json` prints it. */
export function callJson(decoded: DecodedCall): Printable {
  const { call } = decoded;
  return {
    id: call.id,
    session: call.session,
    launch: call.launch,
    provider: call.provider,
    method: call.method.name,
    wire_method: call.method.path,
    type: call.typeName || null,
    address: call.address,
    ambiguous: call.ambiguous || undefined,
    status: call.status,
    status_message: call.statusMessage || undefined,
    started_at: isoTime(call.startedAt),
    duration_ms: roundMs(durationOf(call)),
    request: sideJson(decoded, "request"),
    response: sideJson(decoded, "response"),
  };
}

export function tlsJson({ mutualTls, tls }: Launch): Printable {
  const legs = Object.entries(tls).map(([leg, { peerKey, ...rest }]) => [leg, { ...rest, peer_key: peerKey }]);
  return mutualTls ? Object.fromEntries(legs) : null;
}

function launchJson(launch: Launch): Printable {
  const { id, provider, binary, version, handshake, signal, error } = launch;
  return {
    id,
    provider,
    binary,
    version,
    started_at: isoTime(launch.startedAt),
    ended_at: isoTime(launch.endedAt),
    handshake,
    tls: tlsJson(launch),
    exit_status: launch.exitCode,
    signal,
    error,
  };
}

export function sessionJson(session: Session, launches: readonly Launch[], calls: number): Printable {
  const { id, run, command, directory, workspace, signal, live, gap } = session;
  return {
    id,
    run,
    command,
    directory,
    workspace,
    core_version: session.coreVersion,
    started_at: isoTime(session.startedAt),
    ended_at: isoTime(session.endedAt),
    exit_status: session.exitCode,
    signal,
    live,
    gap,
    calls,
    launches: launches.map(launchJson),
  };
}

export function storyJson(story: Story, calls: readonly number[]): Readonly<Record<string, Printable>> {
  const { address, typeName, mode, provider, ambiguous, candidates, sessions, severity } = story;
  return {
    name: storyName(story),
    address,
    type: typeName,
    mode,
    provider,
    ambiguous,
    candidates,
    sessions,
    severity,
    calls,
  };
}

export function changeJson({ path, inner, before, after }: Change): Printable {
  return {
    path: formatPath(path),
    inner_path: inner && formatPath(inner),
    before: optionalNotation(before),
    after: optionalNotation(after),
  };
}

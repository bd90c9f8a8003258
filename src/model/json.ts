/** Sessions, calls, stories and changes in the form that `--json` prints. These field names are released. */

import type { Side } from "../protocol/slots.js";
import type { Change } from "../values/diff.js";
import type { Printable } from "../values/json.js";
import { type NotationOptions, optionalNotation, toNotation } from "../values/notation.js";
import { formatPath } from "../values/path.js";
import { type Story, storyName } from "./findings.js";
import { type Exchange, exchangeJson } from "./http.js";
import type { Injection } from "./injection.js";
import type { TestRun } from "./recording.js";
import { asProviderSaw, type DecodedCall, durationOf, type Launch, type Session, type TlsLeg } from "./records.js";
import { subjectJson } from "./subject.js";
import { testJson } from "./tests.js";

/** Milliseconds since the epoch as an ISO 8601 time. */
export function isoTime(at: number): string;
export function isoTime(at: number | null): string | null;
export function isoTime(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}

/** Rounds milliseconds to the nearest microsecond. */
export function roundMs(ms: number): number;
export function roundMs(ms: number | null): number | null;
export function roundMs(ms: number | null): number | null {
  return ms === null ? null : Math.round(ms * 1000) / 1000;
}

/** One side of a call: an array if that side is a stream, and null if no message was sent. */
export function sideJson(decoded: DecodedCall, side: Side, options?: NotationOptions): Printable {
  const messages = decoded[side].map((message) => toNotation(message, options));
  const { method, status } = decoded.call;
  const isStream = side === "request" ? method.requestStream : method.responseStream;
  // A stream that ended normally with no messages is an empty array.
  if (isStream && (messages.length > 0 || status === "OK")) return messages;
  return messages[0] ?? null;
}

export function injectionJson({
  kind,
  description,
  path,
  waitedMs,
}: Injection): Pick<Injection, "kind" | "description" | "path"> & { waited_ms: number | undefined } {
  return { kind, description, path, waited_ms: waitedMs === undefined ? undefined : roundMs(waitedMs) };
}

/** A call as `calls --json` prints it. `show --json` has the bodies of its HTTP exchanges too. */
export function callJson(decoded: DecodedCall, http: readonly Exchange[] = [], { hasBodies = false } = {}): Printable {
  const { call, providerSide } = decoded;
  return {
    id: call.id,
    session: call.session,
    launch: call.launch,
    provider: call.provider,
    method: call.method.name,
    wire_method: call.method.path,
    type: call.typeName || null,
    ...subjectJson(call),
    ambiguous: call.ambiguous || undefined,
    status: call.status,
    status_message: call.statusMessage || undefined,
    started_at: isoTime(call.startedAt),
    duration_ms: roundMs(durationOf(call)),
    request: sideJson(decoded, "request"),
    response: sideJson(decoded, "response"),
    injections: call.injections?.map(injectionJson),
    provider_request: providerSide?.request && sideJson(asProviderSaw(decoded), "request"),
    provider_response: providerSide?.response && sideJson(asProviderSaw(decoded), "response"),
    http: http.length > 0 ? http.map((exchange) => exchangeJson(exchange, { hasBodies })) : undefined,
  };
}

function tlsLegJson(leg: TlsLeg | undefined): Printable | undefined {
  return leg && { version: leg.version, cipher: leg.cipher, alpn: leg.alpn, peer_key: leg.peerKey };
}

/** The TLS details of a launch's two connections, or null if core did not ask for mutual TLS. */
export function tlsJson({ mutualTls, tls }: Launch): Printable {
  if (!mutualTls) return null;
  return { core: tlsLegJson(tls.core), provider: tlsLegJson(tls.provider) };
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
    cpu_ms: launch.usage?.cpuMs,
    peak_memory_bytes: launch.usage?.peakMemoryBytes,
  };
}

export function sessionJson(
  session: Session,
  launches: readonly Launch[],
  callCount: number,
  testRuns: readonly TestRun[],
): Printable {
  const { id, run, command, directory, workspace, signal, live, gap } = session;
  return {
    id,
    run,
    command,
    directory,
    workspace,
    core_name: session.coreName ?? undefined,
    core_version: session.coreVersion,
    test: testJson(session.test),
    started_at: isoTime(session.startedAt),
    ended_at: isoTime(session.endedAt),
    exit_status: session.exitCode,
    signal,
    live,
    gap,
    calls: callCount,
    tests: testRuns.length > 0 ? testRuns.map(({ test, callCount: calls }) => ({ ...test, calls })) : undefined,
    launches: launches.map(launchJson),
  };
}

export function storyJson(story: Story, callIds: readonly number[]): Readonly<Record<string, Printable | undefined>> {
  const {
    references,
    lifecycle,
    directory,
    workspace,
    typeName,
    mode,
    provider,
    ambiguous,
    candidates,
    sessions,
    severity,
  } = story;
  return {
    name: storyName(story),
    ...subjectJson(story),
    type: typeName,
    mode,
    provider,
    directory,
    workspace,
    references: references.length > 0 ? references : undefined,
    lifecycle: Object.keys(lifecycle).length > 0 ? lifecycle : undefined,
    ambiguous,
    candidates,
    sessions,
    severity,
    calls: callIds,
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

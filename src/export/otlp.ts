/** Writes sessions as OpenTelemetry traces, in OTLP's JSON encoding, with a span for each session, launch and call. */

import { hash } from "node:crypto";
import { groupBy } from "../collections.js";
import type { Extract } from "../fixture/extract.js";
import type { Finding } from "../model/findings.js";
import { describeInjections } from "../model/injection.js";
import type { Call, Launch, Session } from "../model/records.js";
import { formatTest } from "../model/tests.js";
import { processVerdict, sessionVerdict } from "../model/verdict.js";
import { wireName } from "../protocol/methods.js";
import { STATUSES } from "../protocol/status.js";
import { commandText } from "../render/sessions.js";
import type { ShownRecording } from "../secrets/masked.js";
import type { Printable } from "../values/json.js";
import { formatPath } from "../values/path.js";

// The values of OTLP's enums `SpanKind` and `StatusCode`, and the lengths of its ids.
const SPAN_KIND_INTERNAL = 1;
const SPAN_KIND_CLIENT = 3;
const STATUS_CODE_ERROR = 2;
const TRACE_ID_HEX_DIGITS = 32;
const SPAN_ID_HEX_DIGITS = 16;

/** Numbers must be integers. An attribute that is null, undefined or empty is left out. */
type Attributes = Readonly<Record<string, string | number | null | undefined>>;

interface Span {
  /** Identifies the span within its trace. Its id is derived from this. */
  readonly key: string;
  readonly parentKey: string | undefined;
  readonly name: string;
  readonly kind: number;
  readonly startedAt: number;
  readonly endedAt: number | null;
  readonly attributes: Attributes;
  readonly hasFailed: boolean;
}

const SESSION_KEY = "session";
const launchKey = (id: number): string => `launch ${id}`;
const callKey = (id: number): string => `call ${id}`;

function sessionSpan(session: Session): Span {
  return {
    key: SESSION_KEY,
    parentKey: undefined,
    name: commandText(session),
    kind: SPAN_KIND_INTERNAL,
    startedAt: session.startedAt,
    endedAt: session.endedAt,
    attributes: {
      "process.exit.code": session.exitCode,
      "tfwire.session": session.id,
      "terraform.workspace": session.workspace,
    },
    hasFailed: sessionVerdict(session) === "failure",
  };
}

function launchSpan(launch: Launch): Span {
  return {
    key: launchKey(launch.id),
    parentKey: SESSION_KEY,
    name: launch.provider,
    kind: SPAN_KIND_INTERNAL,
    startedAt: launch.startedAt,
    endedAt: launch.endedAt,
    attributes: {
      "terraform.provider": launch.provider,
      "terraform.provider.version": launch.version,
      "process.exit.code": launch.exitCode,
    },
    hasFailed: processVerdict(launch) === "failure",
  };
}

function callSpan(call: Call): Span {
  const { method, status } = call;
  return {
    key: callKey(call.id),
    parentKey: launchKey(call.launch),
    name: `${method.name} ${call.typeName}`.trim(),
    kind: SPAN_KIND_CLIENT,
    startedAt: call.startedAt,
    endedAt: call.endedAt,
    attributes: {
      "rpc.system": "grpc",
      "rpc.service": method.path.split("/")[1],
      "rpc.method": wireName(method.path),
      "rpc.grpc.status_code": STATUSES.includes(status) ? STATUSES.indexOf(status) : undefined,
      "terraform.type": call.typeName,
      "terraform.address": call.address,
      "terraform.likely_address": call.likelyAddress,
      "terraform.test": call.test && formatTest(call.test),
      "tfwire.call": call.id,
      "tfwire.injections": call.injections && describeInjections(call.injections),
      "tfwire.request_bytes": call.requestBytes,
      "tfwire.response_bytes": call.responseBytes,
    },
    hasFailed: call.failed,
  };
}

function attributesJson(attributes: Attributes): Printable {
  const json: Printable[] = [];
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === "") continue;
    json.push({ key, value: typeof value === "string" ? { stringValue: value } : { intValue: String(value) } });
  }
  return json;
}

/** Nanoseconds since the epoch are too many for a float, so the last step is done with a bigint. */
function nanoseconds(timeMs: number): string {
  const microseconds = BigInt(Math.round(timeMs * 1000));
  return String(microseconds * 1000n);
}

function eventJson({ rule, severity, blame, path, message }: Finding, timeMs: number): Printable {
  return {
    name: rule,
    timeUnixNano: nanoseconds(timeMs),
    attributes: attributesJson({
      "tfwire.severity": severity,
      "tfwire.blame": blame,
      "tfwire.path": path && formatPath(path),
      "tfwire.message": message,
    }),
  };
}

/** The id is a hash of the session, so that exporting it twice gives the same ids, and two machines give different ones. */
function traceIdOf(session: Session, launches: readonly Launch[]): string {
  const identity = JSON.stringify([session.startedAt, session.directory, session.command, launches[0]?.handshake]);
  return hash("sha256", identity).slice(0, TRACE_ID_HEX_DIGITS);
}

/** The spans of one session. A finding is an event on the span of its call, or else on that of its launch. */
function spansJson(
  session: Session,
  launches: readonly Launch[],
  calls: readonly Call[],
  findings: readonly Finding[],
): Printable[] {
  const traceId = traceIdOf(session, launches);
  const spanIdOf = (key: string): string => hash("sha256", traceId + key).slice(0, SPAN_ID_HEX_DIGITS);
  const findingsBySpan = groupBy(findings, ({ call, launch }) => (call === null ? launchKey(launch) : callKey(call)));

  const spans = [sessionSpan(session), ...launches.map(launchSpan), ...calls.map(callSpan)];
  return spans.map((span) => {
    const endedAt = span.endedAt ?? session.endedAt ?? span.startedAt;
    const ownFindings = findingsBySpan.get(span.key) ?? [];
    const error = ownFindings.find(({ severity }) => severity === "error");
    return {
      traceId,
      spanId: spanIdOf(span.key),
      parentSpanId: span.parentKey === undefined ? undefined : spanIdOf(span.parentKey),
      name: span.name,
      kind: span.kind,
      startTimeUnixNano: nanoseconds(span.startedAt),
      endTimeUnixNano: nanoseconds(endedAt),
      attributes: attributesJson(span.attributes),
      events: ownFindings.map((finding) => eventJson(finding, endedAt)),
      status: span.hasFailed || error ? { code: STATUS_CODE_ERROR, message: error?.message } : {},
    };
  });
}

function bySession<T extends { readonly session: number }>(items: readonly T[]): Map<number, T[]> {
  return groupBy(items, ({ session }) => session);
}

/** An `ExportTraceServiceRequest` with one trace for each session. */
export function otlpJson(recording: ShownRecording, extract: Extract): Printable {
  const launches = bySession(extract.launches);
  const calls = bySession(extract.calls.filter(({ method }) => method.role !== "plumbing"));
  const findings = bySession(recording.findings());
  const resourceSpans = extract.sessions.map((session): Printable => {
    const { id, coreVersion } = session;
    const program = commandText(session).split(" ")[0];
    const spans = spansJson(session, launches.get(id) ?? [], calls.get(id) ?? [], findings.get(id) ?? []);
    return {
      resource: { attributes: attributesJson({ "service.name": program, "service.version": coreVersion }) },
      scopeSpans: [{ scope: { name: "tfwire" }, spans }],
    };
  });
  return { resourceSpans };
}

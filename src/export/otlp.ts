/** Sessions as OpenTelemetry traces, in OTLP's JSON encoding: a span for each session, launch and call. */
import { hash } from "node:crypto";
import { groupBy } from "../collections.js";
import type { Extract } from "../fixture/extract.js";
import type { Finding } from "../model/findings.js";
import type { Recording } from "../model/recording.js";
import type { Call, Launch, Session } from "../model/records.js";
import { wireName } from "../protocol/methods.js";
import { STATUSES } from "../protocol/status.js";
import { commandText } from "../render/sessions.js";
import type { Printable } from "../values/json.js";
import { formatPath } from "../values/path.js";

const SPAN_KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

type Attributes = Readonly<Record<string, string | number | null | undefined>>;

function attributes(given: Attributes): Printable {
  return Object.entries(given).flatMap(([key, value]) =>
    value === null || value === undefined || value === ""
      ? []
      : [{ key, value: typeof value === "string" ? { stringValue: value } : { intValue: String(value) } }],
  );
}

function nanoseconds(ms: number): string {
  return String(BigInt(Math.round(ms * 1000)) * 1000n);
}

function event({ rule, severity, blame, path, message }: Finding, at: number): Printable {
  const details = {
    "tfwire.severity": severity,
    "tfwire.blame": blame,
    "tfwire.path": path && formatPath(path),
    "tfwire.message": message,
  };
  return { name: rule, timeUnixNano: nanoseconds(at), attributes: attributes(details) };
}

function sessionSpans(
  session: Session,
  launches: readonly Launch[],
  calls: readonly Call[],
  findings: readonly Finding[],
): Printable[] {
  // From the content, so that exporting twice gives the same ids and two machines never do.
  const traceId = hash(
    "sha256",
    JSON.stringify([session.startedAt, session.directory, session.command, launches[0]?.handshake]),
  ).slice(0, 32);
  const spanId = (key: string): string => hash("sha256", traceId + key).slice(0, 16);
  const owned = groupBy(findings, ({ call, launch }) => (call === null ? `launch ${launch}` : `call ${call}`));
  const span = (
    key: string,
    parent: string | undefined,
    name: string,
    { startedAt, endedAt }: Session | Launch | Call,
    details: Attributes,
    hasFailed: boolean,
  ): Printable => {
    const [end, own] = [endedAt ?? session.endedAt ?? startedAt, owned.get(key) ?? []];
    const error = own.find(({ severity }) => severity === "error");
    return {
      traceId,
      spanId: spanId(key),
      parentSpanId: parent && spanId(parent),
      name,
      kind: key.startsWith("call") ? SPAN_KIND.client : SPAN_KIND.internal,
      startTimeUnixNano: nanoseconds(startedAt),
      endTimeUnixNano: nanoseconds(end),
      attributes: attributes(details),
      events: own.map((finding) => event(finding, end)),
      status: hasFailed || error ? { code: STATUS_ERROR, message: error?.message } : {},
    };
  };
  const failed = ({ exitCode, signal }: Session | Launch): boolean => (exitCode ?? 0) !== 0 || signal !== null;

  return [
    span(
      "session",
      undefined,
      commandText(session),
      session,
      { "process.exit.code": session.exitCode, "tfwire.session": session.id, "terraform.workspace": session.workspace },
      failed(session),
    ),
    ...launches.map((launch) => {
      const details = {
        "terraform.provider": launch.provider,
        "terraform.provider.version": launch.version,
        "process.exit.code": launch.exitCode,
      };
      return span(`launch ${launch.id}`, "session", launch.provider, launch, details, failed(launch));
    }),
    ...calls.map((call) => {
      const { id, method, status } = call;
      const details = {
        "rpc.system": "grpc",
        "rpc.service": method.path.split("/")[1],
        "rpc.method": wireName(method.path),
        "rpc.grpc.status_code": STATUSES.includes(status) ? STATUSES.indexOf(status) : undefined,
        "terraform.type": call.typeName,
        "terraform.address": call.address,
        "tfwire.call": id,
        "tfwire.request_bytes": call.requestBytes,
        "tfwire.response_bytes": call.responseBytes,
      };
      return span(
        `call ${id}`,
        `launch ${call.launch}`,
        `${method.name} ${call.typeName}`.trim(),
        call,
        details,
        call.failed,
      );
    }),
  ];
}

export function otlpJson(recording: Recording, { sessions, launches, calls }: Extract): Printable {
  const bySession = <T extends { session: number }>(items: readonly T[]): Map<number, T[]> =>
    groupBy(items, ({ session }) => session);
  const [launchesOf, findingsOf] = [bySession(launches), bySession(recording.findings())];
  const callsOf = bySession(calls.filter(({ method }) => method.role !== "plumbing"));
  return {
    resourceSpans: sessions.map((session) => ({
      resource: {
        attributes: attributes({
          "service.name": commandText(session).split(" ")[0],
          "service.version": session.coreVersion,
        }),
      },
      scopeSpans: [
        {
          scope: { name: "tfwire" },
          spans: sessionSpans(
            session,
            launchesOf.get(session.id) ?? [],
            callsOf.get(session.id) ?? [],
            findingsOf.get(session.id) ?? [],
          ),
        },
      ],
    })),
  };
}

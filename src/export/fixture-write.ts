import { basename, dirname, relative } from "node:path";
import { append, compareText, ensure, groupBy, unique } from "../collections.js";
import { compareNames } from "../model/findings.js";
import { isoTime, roundMs, sideJson, tlsJson } from "../model/json.js";
import { plainOutput } from "../model/logs.js";
import type { Recording } from "../model/recording.js";
import { type Call, type DecodedCall, durationOf, type Launch, type Session } from "../model/records.js";
import { carriesSchemas } from "../protocol/methods.js";
import { isNamed, type ProviderSchema, SCHEMA_FIELDS, type SchemaKind } from "../protocol/schema.js";
import { holdsValue, mapFields, type Side } from "../protocol/slots.js";
import { DROPPED } from "../protocol/status.js";
import { isProvisioner } from "../terraform/provider-address.js";
import { fingerprint } from "../values/equality.js";
import type { Printable } from "../values/json.js";
import { toNotation } from "../values/notation.js";
import { formatPath } from "../values/path.js";
import { get, isNull, itemsOf, mapChildren, object, textOf, type Value } from "../values/value.js";
import type { Extract } from "./extract.js";
import { FIXTURE_FORMAT, FIXTURE_VERSION } from "./fixture-format.js";
import type { IgnoreRule } from "./ignore-rules.js";

/** Most attributes of most resources are null, and a reader wants to see the others. */
function withoutNulls(value: Value): Value {
  if (value.type) return value;
  const inner = mapChildren(value, withoutNulls);
  if (inner.kind !== "object") return inner;
  return {
    kind: "object",
    entries: new Map([...inner.entries].filter(([, member]) => !isNull(member) || member.type)),
  };
}

function messagesJson(decoded: DecodedCall, side: Side): Printable | undefined {
  const { context } = decoded;
  // The schemas themselves are written once, apart from the calls.
  const trim = (message: Value): Value =>
    carriesSchemas(context.method)
      ? object({ diagnostics: isNull(get(message, "diagnostics")) ? undefined : get(message, "diagnostics") })
      : mapFields(context, side, message, (value, { field }) => (holdsValue(field) ? withoutNulls(value) : value));
  return sideJson({ ...decoded, [side]: decoded[side].map(trim) }, side, { lossless: true }) ?? undefined;
}

function callJson(decoded: DecodedCall, origin: number): Printable {
  const { call } = decoded;
  return {
    method: call.method.role === "unknown" ? call.method.path : call.method.name,
    address: call.address ?? undefined,
    request: messagesJson(decoded, "request"),
    response: messagesJson(decoded, "response"),
    status: call.status === "OK" ? undefined : call.status,
    status_message: call.statusMessage || undefined,
    id: call.id,
    start_ms: roundMs(call.startedAt - origin),
    duration_ms: roundMs(durationOf(call)) ?? undefined,
  };
}

/** Core takes resources in another order each run. Here the provider's own calls come first, then each resource's together. */
function inStableOrder(calls: readonly DecodedCall[]): DecodedCall[] {
  const keyed = calls.map((decoded) => {
    const { address, typeName, story, method } = decoded.call;
    const content = story === null && typeName ? fingerprint(decoded.request[0] ?? object({})) : "";
    return { decoded, key: typeName || method.subject === "provisioner" ? `${address ?? typeName} ${content}` : "" };
  });
  return keyed
    .sort((a, b) => compareNames(a.key, b.key) || a.decoded.call.id - b.decoded.call.id)
    .map(({ decoded }) => decoded);
}

/** The parts of one provider build's schema that the exported calls use. */
class UsedSchema {
  private readonly names = new Map<SchemaKind, string[]>();

  constructor(
    readonly key: string,
    private readonly schemas: ProviderSchema,
    private readonly isProvisioner: boolean,
  ) {}

  note({ call: { method, typeName }, request, response }: DecodedCall): void {
    if (!method.subject || !isNamed(method.subject)) return;
    append(this.names, method.subject, typeName);
    if (method.subject !== "resource" && method.subject !== "list") return;
    const imported = itemsOf(get(response[0], "imported_resources")).map((each) => textOf(each, "type_name"));
    for (const name of [typeName, textOf(request[0], "source_type_name"), ...imported]) {
      append(this.names, "resource", name);
      append(this.names, "identity", name);
    }
  }

  toJson(): Printable {
    const part = (kind: SchemaKind): Value | undefined => {
      if (!isNamed(kind)) return this.schemas.message(kind);
      const entries = unique(this.names.get(kind) ?? [])
        .sort(compareText)
        .flatMap((name): [string, Value][] => {
          const message = this.schemas.message(kind, name);
          return message ? [[name, message]] : [];
        });
      return entries.length > 0 ? { kind: "map", entries: new Map(entries) } : undefined;
    };
    const kinds = (Object.keys(SCHEMA_FIELDS) as SchemaKind[]).filter((kind) => kind !== "identity");
    const main = object({
      ...Object.fromEntries(kinds.map((kind) => [SCHEMA_FIELDS[kind], part(kind)])),
      server_capabilities: this.schemas.capabilities,
    });
    const identities = part("identity");
    return {
      answers: {
        [this.isProvisioner ? "GetProvisionerSchema" : "GetProviderSchema"]: toNotation(main),
        GetResourceIdentitySchemas: identities && toNotation(object({ identity_schemas: identities })),
      },
    };
  }
}

/** The deepest directory that holds all of the sessions'. A fixture should not say where that was. */
function commonDirectory(sessions: readonly Session[]): string {
  let common = sessions[0]?.directory ?? ".";
  while (common !== dirname(common) && sessions.some(({ directory }) => relative(common, directory).startsWith("..")))
    common = dirname(common);
  return common;
}

function protocolOf({ handshake }: Launch, calls: readonly Call[]): number {
  return calls.some(({ method }) => method.path.startsWith("/tfplugin6.")) || handshake?.startsWith("1|6|") ? 6 : 5;
}

export interface FixtureOptions {
  readonly masked: boolean;
  readonly ignore: readonly IgnoreRule[];
}

export function fixtureJson(
  recording: Recording,
  { sessions, launches, calls, decode }: Extract,
  { masked, ignore }: FixtureOptions,
): Printable {
  const used = new Map<ProviderSchema, UsedSchema>();
  const usedBy = ({ id, provider, version }: Launch): UsedSchema | undefined => {
    const schemas = recording.schemas(id);
    const name = version ? `${provider}@${version}` : provider;
    const copies = [...used.values()].filter(({ key }) => key.split("#")[0] === name).length;
    return schemas.isEmpty
      ? undefined
      : ensure(
          used,
          schemas,
          () => new UsedSchema(copies > 0 ? `${name}#${copies + 1}` : name, schemas, isProvisioner(provider)),
        );
  };
  const callsOf = groupBy(calls, ({ launch }) => launch);

  const launchJson = (launch: Launch, origin: number): Printable => {
    const all = callsOf.get(launch.id) ?? [];
    const decoded = all
      .filter(({ method }) => method.role !== "plumbing" || method.name.startsWith("Stop"))
      .map(decode);
    const schema = usedBy(launch);
    for (const each of decoded) schema?.note(each);
    const hasFailed =
      (launch.exitCode ?? 0) !== 0 ||
      launch.signal !== null ||
      decoded.length === 0 ||
      decoded.some(({ call }) => call.status === DROPPED);
    return {
      provider: launch.provider,
      version: launch.version ?? undefined,
      protocol: protocolOf(launch, all),
      schema: schema?.key,
      binary: launch.binary === null ? undefined : basename(launch.binary),
      calls: inStableOrder(decoded).map((each) => callJson(each, origin)),
      exit_status: launch.exitCode ?? undefined,
      signal: launch.signal ?? undefined,
      error: launch.error ?? undefined,
      stderr: (hasFailed && plainOutput(recording, launch.id, "stderr")) || undefined,
      tls: tlsJson(launch) ?? undefined,
      handshake: launch.handshake ?? undefined,
      id: launch.id,
      start_ms: roundMs(launch.startedAt - origin),
      ready_ms: launch.readyAt === null ? undefined : roundMs(launch.readyAt - origin),
      duration_ms: roundMs(durationOf(launch)) ?? undefined,
    };
  };

  const [root, launchesOf] = [commonDirectory(sessions), groupBy(launches, ({ session }) => session)];
  const sessionsJson = sessions.map((session): Printable => {
    const origin = Math.floor(session.startedAt);
    return {
      id: session.id,
      command: session.command.map((word, index) => (index === 0 ? basename(word) : word)),
      directory: relative(root, session.directory) || ".",
      workspace: session.workspace,
      core_version: session.coreVersion ?? undefined,
      started_at: isoTime(origin),
      duration_ms: roundMs(durationOf({ ...session, startedAt: origin })) ?? undefined,
      exit_status: session.exitCode ?? undefined,
      signal: session.signal ?? undefined,
      gap: session.gap ?? undefined,
      launches: (launchesOf.get(session.id) ?? [])
        .toSorted((a, b) => compareText(a.provider, b.provider))
        .map((launch) => launchJson(launch, origin)),
    };
  });
  return {
    format: FIXTURE_FORMAT,
    version: FIXTURE_VERSION,
    masked,
    ignore: ignore.map(({ type, path }) => ({ type, path: formatPath(path) })),
    sessions: sessionsJson,
    schemas: new Map(
      [...used.values()].sort((a, b) => compareText(a.key, b.key)).map((schema) => [schema.key, schema.toJson()]),
    ),
  };
}

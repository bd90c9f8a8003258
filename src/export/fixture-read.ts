import { ensure, sum } from "../collections.js";
import { TfwireError } from "../errors.js";
import {
  type Call,
  type DecodedCall,
  type Exit,
  type Launch,
  type Session,
  type TlsLeg,
  UNLINKED,
} from "../model/records.js";
import { hasError } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { carriesSchemas, findMethod, METHODS, type Method, methodAt } from "../protocol/methods.js";
import { decodedSource, NO_SCHEMA, ProviderSchema } from "../protocol/schema.js";
import { type CallContext, holdsValue, mapFields, type Side, slotOf, typeNameIn } from "../protocol/slots.js";
import { unmaskMessage } from "../secrets/stand-ins.js";
import { inFile, readText } from "../terraform/files.js";
import { isProvisioner } from "../terraform/provider-address.js";
import { conform } from "../values/conform.js";
import { type Json, jsonAt } from "../values/json.js";
import { fromNotation } from "../values/notation.js";
import { parsePath } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import { entriesOf, isNull, type Value } from "../values/value.js";
import type { CallEntry, FixtureFile, LaunchEntry, SessionEntry } from "./fixture-format.js";
import { at, parseFixtureFile, withPlaces } from "./fixture-syntax.js";
import type { IgnoreRule } from "./ignore-rules.js";

export interface FixtureLaunch extends Launch {
  readonly protocol: number;
  readonly schemas: ProviderSchema;
  /** The answers to schema calls, by method. */
  readonly answers: ReadonlyMap<string, Value>;
  readonly stderr: string;
}

/** A fixture that has been read and found sound. Lists are in id order. */
export interface Fixture {
  readonly path: string;
  readonly ignore: readonly IgnoreRule[];
  readonly sessions: readonly Session[];
  readonly launches: readonly FixtureLaunch[];
  readonly calls: readonly DecodedCall[];
  readonly firstFreeSecret: number;
}

function methodNamed(name: string, { provider, protocol }: LaunchEntry): Method {
  const method = name.startsWith("/")
    ? methodAt(name)
    : isProvisioner(provider)
      ? METHODS.find((each) => each.name === name)
      : findMethod(name, protocol);
  if (!method) throw new TfwireError(`protocol ${protocol} has no method ${JSON.stringify(name)}`);
  return method;
}

/** Gives a message's values their types, and proves that it can be sent. */
function typedMessage(context: CallContext, side: Side, message: Value): { message: Value; size: number } {
  const typed = mapFields(context, side, message, (value, place) => {
    const needsType = holdsValue(place.field) && value.kind !== "undecodable" && !(isNull(value) && !value.type);
    return needsType
      ? at(place.path, () => conform(value, slotOf(place.context, place.field.name, place.index).type, { fill: true }))
      : value;
  });
  return {
    message: typed,
    size: encodeMessage(
      context,
      side,
      unmaskMessage(context, side, typed, () => undefined),
    ).length,
  };
}

class FixtureReader {
  readonly sessions: Session[] = [];
  readonly launches: FixtureLaunch[] = [];
  readonly calls: DecodedCall[] = [];
  private readonly schemas = new Map<string, Pick<FixtureLaunch, "schemas" | "answers">>();
  private readonly ids = new Set<string>();
  private nextId: number;

  constructor(private readonly file: FixtureFile) {
    const entries = file.sessions.flatMap(({ launches }) => launches.flatMap(({ calls }) => calls));
    this.nextId = entries.reduce((highest, { id = 0 }) => Math.max(highest, id), 0) + 1;
    for (const [index, session] of file.sessions.entries()) at(["sessions", index], () => this.readSession(session));
  }

  private claim(kind: string, id: number): number {
    if (this.ids.has(kind + id)) at(["id"], () => fail(`another ${kind} has the id ${id}`));
    this.ids.add(kind + id);
    return id;
  }

  private readSession(entry: SessionEntry): void {
    const { command, directory, workspace } = entry;
    const startedAt = Date.parse(entry.started_at);
    const session: Session = {
      ...spanOf(startedAt, entry),
      ...exitOf(entry),
      id: this.claim("session", entry.id),
      run: null,
      command,
      directory,
      workspace,
      coreVersion: entry.core_version ?? null,
      live: false,
      gap: entry.gap ?? null,
    };
    this.sessions.push(session);
    for (const [index, launch] of entry.launches.entries())
      at(["launches", index], () => this.readLaunch(launch, session));
  }

  private readLaunch(entry: LaunchEntry, session: Session): void {
    const { provider, protocol, tls, ready_ms: ready } = entry;
    const leg = (given: NonNullable<typeof tls>["core"]): TlsLeg | undefined =>
      given && { version: given.version, cipher: given.cipher, alpn: given.alpn, peerKey: given.peer_key };
    const launch: FixtureLaunch = {
      ...spanOf(session.startedAt + entry.start_ms, entry),
      ...exitOf(entry),
      ...this.schemasOf(entry),
      id: this.claim("launch", entry.id),
      session: session.id,
      provider,
      protocol,
      binary: entry.binary ?? null,
      version: entry.version ?? null,
      readyAt: ready === undefined ? null : session.startedAt + ready,
      handshake: entry.handshake ?? null,
      mutualTls: tls !== undefined,
      tls: { core: leg(tls?.core), provider: leg(tls?.provider) },
      error: entry.error ?? null,
      stderr: entry.stderr ?? "",
    };
    this.launches.push(launch);
    for (const [index, call] of entry.calls.entries()) {
      const method = at(["calls", index, "method"], () => methodNamed(call.method, entry));
      at(["calls", index], () => this.readCall(call, method, launch, session));
    }
  }

  private schemasOf(entry: LaunchEntry): Pick<FixtureLaunch, "schemas" | "answers"> {
    const { schema: key } = entry;
    if (key === undefined) return { schemas: NO_SCHEMA, answers: new Map() };
    if (!Object.hasOwn(this.file.schemas, key))
      at(["schema"], () => fail(`\`schemas\` has no entry ${JSON.stringify(key)}`));
    return ensure(this.schemas, key, () => {
      const given = this.file.schemas[key]?.answers as Json;
      const read = (name: string): Value => {
        const context = { method: methodNamed(name, entry), schemas: NO_SCHEMA, typeName: "" };
        return typedMessage(context, "response", fromNotation(jsonAt(given, name) ?? null)).message;
      };
      const names = given instanceof Map ? [...given.keys()] : [];
      const answers = new Map(
        names.map((name) => [name, at(["schemas", key, "answers", name], () => read(name), true)]),
      );
      return { answers, schemas: new ProviderSchema([...answers.values()].map(decodedSource)) };
    });
  }

  private readCall(entry: CallEntry, method: Method, launch: FixtureLaunch, session: Session): void {
    const given = (side: Side): { place: (string | number)[]; value: Value }[] => {
      const json = (entry[side] ?? null) as Json;
      const isStream = method[`${side}Stream`];
      if (json !== null && isStream !== Array.isArray(json))
        at([side], () => fail(isStream ? "a stream is an array of messages" : "expected one message"));
      const each = Array.isArray(json)
        ? json.map((message, index) => ({ place: [side, index], message }))
        : json === null
          ? []
          : [{ place: [side], message: json }];
      return each.map(({ place, message }) => ({ place, value: at(place, () => fromNotation(message)) }));
    };
    const messages = { request: given("request"), response: given("response") };
    if (entry.status === "OK" && !method.responseStream && messages.response.length === 0)
      fail("a call whose status is OK needs a response");
    const context: CallContext = { method, schemas: launch.schemas, typeName: typeNameIn(messages.request[0]?.value) };
    const [request, response] = (["request", "response"] as const).map((side) =>
      messages[side].map(({ place, value }) => at(place, () => typedMessage(context, side, value))),
    ) as [Typed[], Typed[]];

    const schemaAnswer = carriesSchemas(method) ? launch.answers.get(method.name) : undefined;
    const answers = response.map(
      ({ message }): Value =>
        schemaAnswer
          ? { kind: "object", entries: new Map([...entriesOf(schemaAnswer), ...entriesOf(message)]) }
          : message,
    );
    const call: Call = {
      ...spanOf(session.startedAt + entry.start_ms, {
        duration_ms: entry.duration_ms ?? (entry.status === "PENDING" ? undefined : 0),
      }),
      ...UNLINKED,
      id: this.claim("call", entry.id ?? this.nextId++),
      session: session.id,
      launch: launch.id,
      provider: launch.provider,
      method,
      typeName: context.typeName,
      status: entry.status,
      statusMessage: entry.status_message ?? "",
      requestBytes: sum(request.map(({ size }) => size)),
      responseBytes: sum(response.map(({ size }) => size)),
      failed: hasError(answers),
      address: entry.address ?? null,
    };
    this.calls.push({ call, context, request: request.map(({ message }) => message), response: answers });
  }
}

type Typed = ReturnType<typeof typedMessage>;

function fail(reason: string): never {
  throw new TfwireError(reason);
}

function spanOf(
  startedAt: number,
  { duration_ms: duration }: { duration_ms?: number },
): { startedAt: number; endedAt: number | null } {
  return { startedAt, endedAt: duration === undefined ? null : startedAt + duration };
}

function exitOf({ exit_status: status, signal }: { exit_status?: number; signal?: string }): Exit {
  return { exitCode: status ?? null, signal: signal ?? null };
}

export function parseFixture(path: string, text: string): Fixture {
  return withPlaces(text, () => {
    const file = parseFixtureFile(text);
    const { sessions, launches, calls } = new FixtureReader(file);
    const highest = (ids: readonly number[]): number => ids.reduce((a, b) => Math.max(a, b), 0);
    return {
      path,
      ignore: file.ignore.map((rule, index) => ({
        type: rule.type,
        path: at(["ignore", index, "path"], () => parsePath(rule.path)),
      })),
      sessions: sessions.sort((a, b) => a.id - b.id),
      launches: launches.sort((a, b) => a.id - b.id),
      calls: calls.sort((a, b) => a.call.id - b.call.id),
      firstFreeSecret:
        highest(calls.flatMap(({ request, response }) => [...request, ...response].flatMap(secretsOfValue))) + 1,
    };
  });
}

/** Reads a fixture. One that is damaged or wrongly edited is refused, with the place and the reason. */
export function readFixture(path: string): Fixture {
  const text = readText(path);
  if (text.startsWith("SQLite format 3"))
    throw new TfwireError(
      `${path} is a recording, not a fixture`,
      `Make a fixture of it: tfwire export --db ${path} -o FILE`,
    );
  return inFile(path, () => parseFixture(path, text));
}

/** Turns sessions, launches and calls into rows of the recording, as they happen. */

import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { attempt, TfwireError } from "../errors.js";
import type { Configuration } from "../model/configuration.js";
import type { CoreLog } from "../model/core-log.js";
import type { Injection } from "../model/injection.js";
import type { SensitiveValue } from "../model/marks.js";
import type { CoreName, Exit, Launch, OutputStream, Session, Snapshot, TlsFacts, Usage } from "../model/records.js";
import type { TestStep } from "../model/tests.js";
import { MESSAGES } from "../protocol/descriptors.generated.js";
import type { Frame } from "../protocol/framing.js";
import { carriesSchemas, type Method } from "../protocol/methods.js";
import { fieldData, readFields, type WireField } from "../protocol/protobuf.js";
import type { Side } from "../protocol/slots.js";
import { now } from "../system/timers.js";
import { sensitiveValueColumns } from "./declared-values.js";
import { packJson } from "./packed-json.js";
import { PROVIDER_SIDES, type Row } from "./rows.js";
import type { PackedSnapshot } from "./snapshots.js";
import type { WriteQueue } from "./write-queue.js";

export type SessionDetails = Pick<Session, "run" | "command" | "directory" | "workspace" | "startedAt">;

/** A message's fields, or undefined if the peer sent something that is not protobuf. */
function fieldsOf(message: Buffer): WireField[] | undefined {
  return attempt([TfwireError], () => readFields(message));
}

/** A provider sends the maps of its schema in another order each time, so this hash ignores the order of fields. */
function schemaHash(data: Buffer): string {
  const fields = fieldsOf(data) ?? [{ id: 0, data }];
  const fieldHashes = fields.map((field) => `${field.id} ${hash("sha256", field.data, "base64")}`);
  return hash("sha256", fieldHashes.sort().join());
}

/** The version that core states in a ConfigureProvider request. */
function coreVersionIn(method: Method, request: Buffer): string | undefined {
  const field = MESSAGES[method.request]?.find(({ name }) => name === "terraform_version");
  return field && fieldData(fieldsOf(request) ?? [], field.id)?.toString();
}

export class SessionWriter {
  readonly row: Row;
  callCount = 0;
  coreVersion: string | undefined;

  constructor(
    readonly queue: WriteQueue,
    { run, command, directory, workspace, startedAt }: SessionDetails,
  ) {
    this.row = queue.insert("sessions", {
      run,
      command: JSON.stringify(command),
      directory,
      workspace,
      started_at: startedAt,
      recorder_pid: process.pid,
    });
  }

  setCoreVersion(version: string): void {
    this.coreVersion = version;
    this.queue.update(this.row, { core_version: version });
  }

  setCoreName(name: CoreName): void {
    this.queue.update(this.row, { core_name: name });
  }

  setTest(test: TestStep): void {
    this.queue.update(this.row, { test: JSON.stringify(test) });
  }

  /** Adds the facts that core has logged since the last call. */
  coreLog({ facts, until }: CoreLog): void {
    this.queue.insert("core_facts", { session: this.row, until, data: packJson(facts) });
  }

  configuration(configuration: Configuration): void {
    this.queue.insert("configurations", { session: this.row, data: packJson(configuration) });
  }

  sensitiveValues(values: readonly SensitiveValue[]): void {
    for (const value of values) {
      this.queue.insert("declared_values", { session: this.row, ...sensitiveValueColumns(value) });
    }
  }

  /** Keeps all that belongs to the session in memory, and out of the file, until `work` is done. */
  holdTraffic<Result>(work: Promise<Result>): Promise<Result> {
    return work.finally(this.queue.hold(this.row));
  }

  /** Notes what is missing from the session. Every reading command repeats this sentence, with any earlier ones. */
  markGap(gap: string): void {
    this.queue.markGap(this.row, gap);
  }

  snapshot(moment: Snapshot["moment"], { kind, digest, values = [], blob, stateBlob }: PackedSnapshot): void {
    this.sensitiveValues(values);
    this.queue.insert("blobs", blob);
    const startState = moment === "start" ? stateBlob : undefined;
    if (startState) this.queue.insert("blobs", startState);
    const blobs = { blob: blob.hash, state_blob: startState?.hash ?? null };
    this.queue.insert("snapshots", { session: this.row, moment, kind, digest, ...blobs });
  }

  /** Undoes `end`. */
  resume(): void {
    this.queue.update(this.row, { ended_at: null });
  }

  end({ exitCode, signal }: Exit, at: number): void {
    this.queue.update(this.row, { ended_at: at, exit_code: exitCode, signal });
  }
}

export class LaunchWriter {
  readonly row: Row;
  private readonly queue: WriteQueue;

  constructor(
    readonly session: SessionWriter,
    launch: Pick<Launch, "provider" | "binary" | "version" | "mutualTls" | "startedAt">,
  ) {
    this.queue = session.queue;
    this.row = this.queue.insert("launches", {
      session: session.row,
      provider: launch.provider,
      binary: launch.binary,
      version: launch.version,
      mutual_tls: Number(launch.mutualTls),
      started_at: launch.startedAt,
    });
  }

  /** `handshake` is null for a provider that was already running. */
  ready(handshake: string | null, at: number): void {
    this.queue.update(this.row, { handshake, ready_at: at });
  }

  secured(tls: TlsFacts): void {
    this.queue.update(this.row, { tls: JSON.stringify(tls) });
  }

  failed(error: string): void {
    this.queue.update(this.row, { error });
  }

  /** `lines` are whole lines. Logs repeat themselves so much that the quickest level of compression is enough. */
  output(stream: OutputStream, lines: Buffer): void {
    this.queue.insert("output", { launch: this.row, stream, at: now(), data: gzipSync(lines, { level: 1 }) });
  }

  /** Stores a schema answer once, however often it is sent. Returns the hash under which it is stored. */
  schema(method: Method, data: Buffer): string {
    const blob = schemaHash(data);
    this.queue.insert("blobs", { hash: blob, data });
    this.queue.insert("schemas", { launch: this.row, method: method.path, blob });
    return blob;
  }

  end({ exitCode, signal }: Exit, at: number, usage?: Usage): void {
    this.queue.update(this.row, {
      ended_at: at,
      exit_code: exitCode,
      signal,
      usage: usage ? JSON.stringify(usage) : null,
    });
  }
}

export class CallWriter {
  private readonly row: Row;
  private readonly queue: WriteQueue;
  private readonly totalBytes = { request: 0, response: 0 };

  constructor(
    private readonly launch: LaunchWriter,
    private readonly method: Method,
    startedAt: number,
  ) {
    this.queue = launch.session.queue;
    this.row = this.queue.insert("calls", { launch: launch.row, method: method.path, started_at: startedAt });
    launch.session.callCount++;
  }

  message(side: Side, { size, compressed, data }: Frame, at: number): void {
    const { launch, method, totalBytes } = this;
    const isSchema = data && !compressed && side === "response" && carriesSchemas(method);
    this.queue.insert("messages", {
      call: this.row,
      side,
      at,
      size,
      compressed: Number(compressed),
      blob: isSchema ? launch.schema(method, data) : null,
      data: isSchema ? null : (data ?? null),
    });
    totalBytes[side] += size;
    this.queue.update(this.row, { request_bytes: totalBytes.request, response_bytes: totalBytes.response });

    if (data && side === "request" && method.kind === "ConfigureProvider" && !launch.session.coreVersion) {
      const version = coreVersionIn(method, data);
      if (version) launch.session.setCoreVersion(version);
    }
  }

  injections(injections: readonly Injection[]): void {
    this.queue.update(this.row, { injections: JSON.stringify(injections) });
  }

  /** Adds the provider's version of a message that core has another version of. */
  providerMessage(side: Side, { size, compressed, data }: Frame, at: number): void {
    const columns = { side: PROVIDER_SIDES[side], at, size, compressed: Number(compressed), data: data ?? null };
    this.queue.insert("messages", { call: this.row, ...columns });
  }

  end(status: string, statusMessage: string, at: number): void {
    this.queue.update(this.row, { ended_at: at, status, status_message: statusMessage });
  }
}

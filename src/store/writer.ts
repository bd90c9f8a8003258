/** What a recorder tells the store, as it happens. */

import { createHash, hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { attemptAnything } from "../errors.js";
import type { Exit, Launch, OutputStream, Session, Snapshot, TlsFacts } from "../model/records.js";
import type { Frame } from "../protocol/framing.js";
import { carriesSchemas, isMainSchema, type Method, methodAt } from "../protocol/methods.js";
import { fieldData, readFields } from "../protocol/protobuf.js";
import type { Side } from "../protocol/slots.js";
import { now } from "../system/timers.js";
import type { Row } from "./rows.js";
import type { PackedSnapshot } from "./snapshots.js";
import type { WriteQueue } from "./write-queue.js";

/** A provider sends its schema's maps in another order each time, so the hash is of the fields in any order. */
function schemaHash(data: Buffer): string {
  const fields = attemptAnything(() => readFields(data)) ?? [{ id: 0, data }];
  return hash(
    "sha256",
    fields
      .map((field) => `${field.id} ${createHash("sha256").update(field.data).digest("base64")}`)
      .sort()
      .join(),
  );
}

export class SessionWriter {
  readonly row: Row;
  callCount = 0;
  coreVersion: string | undefined;
  /** The providers whose schema this session has. */
  readonly described = new Set<string>();

  constructor(
    readonly queue: WriteQueue,
    { run, command, directory, workspace }: Pick<Session, "run" | "command" | "directory" | "workspace">,
    startedAt: number = now(),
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

  markGap(gap: string): void {
    this.queue.update(this.row, { gap });
  }

  snapshot(moment: Snapshot["moment"], { kind, digest, blob }: PackedSnapshot): void {
    this.queue.insert("blobs", blob);
    this.queue.insert("snapshots", { session: this.row, moment, kind, digest, blob: blob.hash });
  }

  resume(): void {
    this.queue.update(this.row, { ended_at: null });
  }

  end({ exitCode, signal }: Exit, at: number = now()): void {
    this.queue.update(this.row, { ended_at: at, exit_code: exitCode, signal });
  }
}

export class LaunchWriter {
  readonly row: Row;
  readonly provider: string;
  private tls: TlsFacts = {};

  constructor(
    readonly session: SessionWriter,
    { provider, binary, version, mutualTls }: Pick<Launch, "provider" | "binary" | "version" | "mutualTls">,
  ) {
    this.provider = provider;
    this.row = session.queue.insert("launches", {
      session: session.row,
      provider,
      binary,
      version,
      mutual_tls: Number(mutualTls),
      started_at: now(),
    });
  }

  /** `handshake` is null for a provider that was already running. */
  ready(handshake: string | null): void {
    this.session.queue.update(this.row, { handshake, ready_at: now() });
  }

  secured(legs: TlsFacts): void {
    this.tls = { ...this.tls, ...legs };
    this.session.queue.update(this.row, { tls: JSON.stringify(this.tls) });
  }

  failed(error: string): void {
    this.session.queue.update(this.row, { error });
  }

  /** `lines` are whole lines. Logs are most of a recording, and repeat themselves enough for the quickest level. */
  output(stream: OutputStream, lines: Buffer): void {
    this.session.queue.insert("output", { launch: this.row, stream, at: now(), data: gzipSync(lines, { level: 1 }) });
  }

  /** Keeps a schema answer, once however often it is sent. Returns the hash under which it is kept. */
  schema(method: Method, data: Buffer): string {
    const blob = schemaHash(data);
    this.session.queue.insert("blobs", { hash: blob, data });
    this.session.queue.insert("schemas", { launch: this.row, method: method.path, blob });
    if (isMainSchema(method)) this.session.described.add(this.provider);
    return blob;
  }

  end({ exitCode, signal }: Exit): void {
    this.session.queue.update(this.row, { ended_at: now(), exit_code: exitCode, signal });
  }
}

export class CallWriter {
  readonly method: Method;
  private readonly row: Row;
  private readonly sizes = { request: 0, response: 0 };
  private hasEnded = false;

  constructor(
    private readonly launch: LaunchWriter,
    path: string,
    startedAt: number = now(),
  ) {
    this.method = methodAt(path);
    this.row = launch.session.queue.insert("calls", { launch: launch.row, method: path, started_at: startedAt });
    launch.session.callCount++;
  }

  message(side: Side, { size, compressed, data }: Frame): void {
    const { session } = this.launch;
    const isSchema = data && !compressed && side === "response" && carriesSchemas(this.method);
    const content = isSchema
      ? { blob: this.launch.schema(this.method, data), data: null }
      : { blob: null, data: data ?? null };
    session.queue.insert("messages", {
      call: this.row,
      side,
      at: now(),
      size,
      compressed: Number(compressed),
      ...content,
    });
    this.sizes[side] += size;
    session.queue.update(this.row, { request_bytes: this.sizes.request, response_bytes: this.sizes.response });
    if (data && side === "request" && this.method.kind === "ConfigureProvider" && !session.coreVersion) {
      const version = attemptAnything(() => fieldData(readFields(data), 1)?.toString());
      if (version) session.setCoreVersion(version);
    }
  }

  /** The first ending counts. */
  end(status: string, message = ""): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.launch.session.queue.update(this.row, { ended_at: now(), status, status_message: message });
  }
}

import { gunzipSync } from "node:zlib";
import type { Finding, Severity, Story } from "../model/findings.js";
import type { CallScope, Recording } from "../model/recording.js";
import type {
  AnnotatedValue,
  Call,
  DecodedCall,
  Launch,
  OutputChunk,
  SecretRecord,
  Session,
  Snapshot,
} from "../model/records.js";
import { methodAt } from "../protocol/methods.js";
import type { ProviderSchema } from "../protocol/schema.js";
import { PENDING } from "../protocol/status.js";
import { isAlive } from "../system/processes.js";
import { type Database, statements } from "./database.js";
import { ensureIndex, unpackFinding } from "./index-format.js";
import { unpackInstances } from "./snapshots.js";
import type { Contents } from "./wire-contents.js";

const TIMES = "started_at AS startedAt, ended_at AS endedAt";
const EXIT = "exit_code AS exitCode, signal";

const CALL_TABLES = "calls c JOIN launches l ON l.id = c.launch LEFT JOIN index_calls i ON i.call = c.id";
const CALL_COLUMNS = `c.id, l.session, c.launch, l.provider, c.method, coalesce(i.type, '') AS typeName,
  c.started_at AS startedAt, c.ended_at AS endedAt, coalesce(c.status, '${PENDING}') AS status,
  coalesce(c.status_message, '') AS statusMessage, c.request_bytes AS requestBytes, c.response_bytes AS responseBytes,
  i.failed, i.story, i.step, i.address, i.ambiguous, i.severity`;

/** SQLite cannot run another statement while one is being stepped through, so calls are read in pages. */
const PAGE_SIZE = 1000;

type Stored<T, Keys extends keyof T, As> = Omit<T, Keys> & Record<Keys, As>;
type CallRow = Stored<Stored<Call, "method", string>, "failed" | "ambiguous", number | null>;

function callFrom(row: CallRow): Call {
  return { ...row, method: methodAt(row.method), failed: row.failed === 1, ambiguous: row.ambiguous === 1 };
}

function where({ sessions, launch, story, after = 0 }: CallScope): { clause: string; values: unknown[] } {
  // The `+` keeps SQLite walking calls in id order, rather than collecting and sorting all of a session's for each page.
  const conditions = [
    ["c.id > ?", after],
    ["+l.session IN (SELECT value FROM json_each(?))", sessions && JSON.stringify(sessions)],
    ["c.launch = ?", launch],
    ["i.story = ?", story],
  ].filter(([, value]) => value !== undefined);
  return {
    clause: conditions.map(([condition]) => condition).join(" AND "),
    values: conditions.map(([, value]) => value),
  };
}

/** A recording as it is in SQLite, with nothing masked. `updateIndex` fills in types, stories and findings. */
export class StoredRecording implements Recording {
  readonly sql: ReturnType<typeof statements>;

  constructor(
    readonly db: Database,
    readonly path: string,
    readonly kind: Recording["kind"],
    readonly contents: Contents,
  ) {
    ensureIndex(db);
    this.sql = statements(db);
  }

  sessions(): Session[] {
    return this.sql<Stored<Omit<Session, "live">, "command", string> & { pid: number | null }>(
      `SELECT id, run, command, directory, workspace, core_version AS coreVersion, ${TIMES}, ${EXIT}, gap, recorder_pid AS pid FROM sessions ORDER BY id`,
    )
      .all()
      .map(({ pid, ...row }) => {
        const live = row.endedAt === null && pid !== null && isAlive(pid);
        const gap =
          row.gap ?? (row.endedAt === null && !live ? "The recorder stopped before the session ended." : null);
        return { ...row, command: JSON.parse(row.command), live, gap };
      });
  }

  launches(sessions?: readonly number[]): Launch[] {
    return this.sql<Stored<Stored<Launch, "tls", string | null>, "mutualTls", number>>(
      `SELECT id, session, provider, binary, version, ${TIMES}, ready_at AS readyAt, handshake, mutual_tls AS mutualTls, tls, ${EXIT}, error
       FROM launches WHERE @sessions IS NULL OR session IN (SELECT value FROM json_each(@sessions)) ORDER BY id`,
    )
      .all({ sessions: sessions ? JSON.stringify(sessions) : null })
      .map((row) => ({ ...row, mutualTls: row.mutualTls === 1, tls: JSON.parse(row.tls ?? "{}") }));
  }

  *calls(scope: CallScope = {}): Iterable<Call> {
    for (let after = scope.after, isFull = true; isFull; ) {
      const { clause, values } = where({ ...scope, after });
      const page = this.sql<CallRow>(
        `SELECT ${CALL_COLUMNS} FROM ${CALL_TABLES} WHERE ${clause} ORDER BY c.id LIMIT ${PAGE_SIZE}`,
      ).all(values);
      yield* page.map(callFrom);
      [after, isFull] = [page.at(-1)?.id, page.length === PAGE_SIZE];
    }
  }

  callIds(scope: CallScope = {}, without: readonly string[] = []): number[] {
    const { clause, values } = where(scope);
    const sql = `SELECT c.id FROM ${CALL_TABLES} WHERE ${clause} AND (c.method NOT IN (SELECT value FROM json_each(?)) OR i.severity IS NOT NULL) ORDER BY c.id LIMIT ?`;
    return this.sql<number>(sql)
      .pluck()
      .all(values, JSON.stringify(without), scope.limit ?? -1);
  }

  call(id: number): Call | undefined {
    const row = this.sql<CallRow>(`SELECT ${CALL_COLUMNS} FROM ${CALL_TABLES} WHERE c.id = ?`).get(id);
    return row && callFrom(row);
  }

  decode(call: Call): DecodedCall {
    return this.contents.decode(call, this.indexedThrough(call));
  }

  annotate(call: Call): AnnotatedValue[] {
    return this.contents.annotate(call, this.indexedThrough(call));
  }

  schemas(launch: number): ProviderSchema {
    return this.contents.schemas(launch);
  }

  *output(launch: number, since = 0): Iterable<OutputChunk> {
    const next = this.sql<Omit<OutputChunk, "text"> & { id: number; data: Buffer }>(
      "SELECT id, stream, at, data FROM output WHERE launch = ? AND at >= ? AND id > ? ORDER BY id LIMIT 1",
    );
    for (let row = next.get(launch, since, 0); row; row = next.get(launch, since, row.id)) {
      yield { stream: row.stream, at: row.at, text: gunzipSync(row.data).toString() };
    }
  }

  stories(): Story[] {
    return this.sql<string>("SELECT json FROM index_stories ORDER BY position")
      .pluck()
      .all()
      .map((json) => JSON.parse(json));
  }

  findings(): Finding[] {
    return this.sql<string>("SELECT json FROM index_findings ORDER BY id").pluck().all().map(unpackFinding);
  }

  // For views that show a few rows of many: ids in the order of display, and one row at a time.

  storyIds(sessions: readonly number[]): number[] {
    const sql =
      "SELECT id FROM index_stories WHERE EXISTS (SELECT 1 FROM json_each(sessions) WHERE value IN (SELECT value FROM json_each(?))) ORDER BY position";
    return this.sql<number>(sql).pluck().all(JSON.stringify(sessions));
  }

  story(id: number): Story | undefined {
    const json = this.sql<string>("SELECT json FROM index_stories WHERE id = ?").pluck().get(id);
    return json === undefined ? undefined : JSON.parse(json);
  }

  findingIds(sessions: readonly number[]): { id: number; severity: Severity }[] {
    const sql =
      "SELECT id, severity FROM index_findings WHERE session IN (SELECT value FROM json_each(?)) ORDER BY severity = 'note', severity = 'tolerated', id";
    return this.sql<{ id: number; severity: Severity }>(sql).all(JSON.stringify(sessions));
  }

  finding(id: number): Finding | undefined {
    const json = this.sql<string>("SELECT json FROM index_findings WHERE id = ?").pluck().get(id);
    return json === undefined ? undefined : unpackFinding(json);
  }

  findingIdsOfCall({ id, session }: Call): number[] {
    const sql =
      "SELECT id FROM index_findings WHERE session >= ? AND ? IN (SELECT value FROM json_each(index_findings.json, '$.calls'))";
    return this.sql<number>(sql).pluck().all(session, id);
  }

  secretCount(): number {
    return this.sql<number | null>("SELECT max(id) FROM index_secrets").pluck().get() ?? 0;
  }

  callCount(launch: number): number {
    return this.sql<number>("SELECT count(*) FROM calls WHERE launch = ?").pluck().get(launch) ?? 0;
  }

  /** When each of a launch's calls began and ended, less go-plugin's own and those that took under `leastMs`. */
  callTimes(launch: number, leastMs = 0): Pick<Call, "id" | "startedAt" | "endedAt">[] {
    return this.sql<Call>(
      `SELECT id, ${TIMES} FROM calls
       WHERE launch = ? AND (ended_at - started_at < ?) IS NOT TRUE AND method NOT GLOB '/plugin.*' ORDER BY id`,
    ).all(launch, leastMs);
  }

  hasMarks(session: number): boolean {
    return (
      this.kind === "fixture" ||
      this.sql("SELECT 1 FROM snapshots WHERE session = ? OR session IS NULL").get(session) !== undefined
    );
  }

  secrets(): SecretRecord[] {
    return this.sql<Stored<SecretRecord, "place", string | null>>(
      "SELECT text, reason, place FROM index_secrets ORDER BY id",
    )
      .all()
      .map((row) => ({ ...row, place: row.place ?? undefined }));
  }

  snapshots(): (Snapshot & { readonly id: number })[] {
    const blob = this.sql<Buffer>("SELECT data FROM blobs WHERE hash = ?").pluck();
    return this.sql<Omit<Snapshot, "instances"> & { id: number; blob: string }>("SELECT * FROM snapshots ORDER BY id")
      .all()
      .map(({ blob: hash, ...row }) => ({
        ...row,
        instances: () => {
          const data = blob.get(hash);
          return data ? unpackInstances(data) : [];
        },
      }));
  }

  close(): void {
    this.db.close();
  }

  /** A message is not shown until its secrets are in the index, or they could not be masked where they recur. */
  indexedThrough({ id }: Call): number | undefined {
    const row = this.sql<{ last: number | null }>("SELECT last_message AS last FROM index_calls WHERE call = ?").get(
      id,
    );
    return row ? (row.last ?? undefined) : 0;
  }
}

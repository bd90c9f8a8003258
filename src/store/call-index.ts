/** The first stage of indexing: decodes each new call and snapshot once, and keeps its facts and secrets. */

import { type Facts, factsOf } from "../analysis/facts.js";
import type { CallEntry } from "../analysis/sources.js";
import { ensure } from "../collections.js";
import { asProviderSaw, type Call, type OpenText, type SecretRecord } from "../model/records.js";
import { methodAt } from "../protocol/methods.js";
import { PENDING } from "../protocol/status.js";
import { secretsInCall, secretsInInstance } from "../secrets/collect.js";
import type { DeclaredMarks } from "../secrets/declared-marks.js";
import { IndexWriter, inBatches } from "./index-writer.js";
import { declaredMarksOf, saveOpenTexts, saveSecrets } from "./secret-index.js";
import type { StoredRecording } from "./stored-recording.js";

export type Progress = (done: number, total: number) => void;

interface IndexedCall {
  readonly id: number;
  readonly typeName: string;
  readonly facts: Facts;
  readonly secrets: readonly SecretRecord[];
  readonly openTexts: readonly OpenText[];
  /** The last message that was decoded, or null if the call has ended. */
  readonly lastMessage: number | null;
}

/** Indexes the calls that are new or have changed, and the new snapshots. It may throw `IndexConflict`. */
export function indexCallsAndSnapshots(recording: StoredRecording, onProgress?: Progress): void {
  const writer = new IndexWriter(recording);
  const lastIndexed = recording.queryNumber("SELECT max(call) FROM index_calls");
  const newest = recording.queryNumber("SELECT max(id) FROM calls");
  indexSchemas(recording, writer);
  recording.contents.refresh();

  for (const batch of inBatches(decodeOutdatedCalls(recording, lastIndexed, newest))) {
    writer.writeFacts(() => {
      for (const call of batch) saveCall(recording, call);
    });
    const done = Math.max(0, (batch.at(-1)?.id ?? 0) - lastIndexed);
    onProgress?.(done, newest - lastIndexed);
  }
  indexSnapshots(recording, writer);
}

/**
 * Lists the new schemas by launch. A call may have been indexed before its schema was recorded. So if a session gets
 * its first schema of some kind for a provider, this also marks that provider's calls in it to be decoded again.
 */
function indexSchemas(recording: StoredRecording, writer: IndexWriter): void {
  const hasNewSchemas = recording.queryNumber("SELECT max(id) > (SELECT last_schema FROM index_state) FROM schemas");
  if (!hasNewSchemas) return;
  const markCalls = recording.sql(
    `WITH late AS (
       SELECT l.session, l.provider FROM schemas s JOIN launches l ON l.id = s.launch
       GROUP BY l.session, l.provider, l.binary, s.method HAVING min(s.id) > (SELECT last_schema FROM index_state))
     UPDATE index_calls SET last_message = 0 WHERE call IN (
       SELECT c.id FROM late CROSS JOIN launches l USING (session, provider) CROSS JOIN calls c ON c.launch = l.id)`,
  );
  const listByLaunch = recording.sql(
    "INSERT INTO index_schemas SELECT launch, id FROM schemas WHERE id > (SELECT last_schema FROM index_state)",
  );
  writer.writeFacts(() => {
    markCalls.run();
    listByLaunch.run();
    recording
      .sql("UPDATE index_state SET last_schema = max(last_schema, (SELECT coalesce(max(id), 0) FROM schemas))")
      .run();
  });
}

/** It stops at `newest`, so that it ends even while a recorder keeps adding calls. */
function* decodeOutdatedCalls(recording: StoredRecording, lastIndexed: number, newest: number): Generator<IndexedCall> {
  const endedOrGrown = recording.sql<number>(
    `SELECT call FROM index_calls i WHERE last_message IS NOT NULL AND (
       (SELECT status FROM calls WHERE id = i.call) IS NOT NULL
       OR last_message < (SELECT max(id) FROM messages WHERE call = i.call))`,
  );
  // A recorder writes a session's configuration before any of its calls.
  const marksBySession = new Map<number, DeclaredMarks | undefined>();
  const decode = (call: Call): IndexedCall => {
    const marks = ensure(marksBySession, call.session, () => declaredMarksOf(recording, call.session));
    return decodeCall(recording, call, marks);
  };
  for (const id of endedOrGrown.pluck().all()) {
    const call = recording.call(id);
    if (call) yield decode(call);
  }
  for (const call of recording.calls({ after: lastIndexed })) {
    if (call.id > newest) return;
    yield decode(call);
  }
}

function decodeCall(recording: StoredRecording, call: Call, marks: DeclaredMarks | undefined): IndexedCall {
  const isUnfinished = call.endedAt === null;
  const lastMessage = isUnfinished
    ? recording.queryNumber("SELECT max(id) FROM messages WHERE call = ?", call.id)
    : null;
  const decoded = recording.contents.decode(call, lastMessage ?? undefined);
  const { typeName } = decoded.context;
  const versions = decoded.providerSide ? [decoded, asProviderSaw(decoded)] : [decoded];
  const declared = versions.flatMap((version) => marks?.inspect(version) ?? []);
  const secrets = [...versions.flatMap(secretsInCall), ...declared.flatMap((found) => found.secrets)];
  const openTexts = declared[0]?.openTexts ?? [];
  return { id: call.id, typeName, facts: factsOf(decoded), secrets, openTexts, lastMessage };
}

function saveCall(
  recording: StoredRecording,
  { id, typeName, facts, secrets, openTexts, lastMessage }: IndexedCall,
): void {
  saveSecrets(recording, secrets, id);
  saveOpenTexts(recording, openTexts);
  // The condition keeps a row that another reader has made from more of the call's messages.
  const save = recording.sql(
    `INSERT INTO index_calls (call, type, failed, facts, last_message) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET type = excluded.type, failed = excluded.failed, facts = excluded.facts, last_message = excluded.last_message
     WHERE excluded.last_message IS NULL OR excluded.last_message >= last_message`,
  );
  save.run(id, typeName, Number(facts.failed === true), JSON.stringify(facts), lastMessage);
}

/** Keeps the values that core marks as sensitive in each new state or plan file. */
function indexSnapshots(recording: StoredRecording, writer: IndexWriter): void {
  const lastIndexed = recording.queryNumber("SELECT last_snapshot FROM index_state");
  for (const batch of inBatches(recording.snapshots().filter(({ id }) => id > lastIndexed))) {
    const secrets = batch.flatMap((snapshot) => snapshot.instances().flatMap(secretsInInstance));
    writer.writeFacts(() => {
      saveSecrets(recording, secrets);
      recording.sql("UPDATE index_state SET last_snapshot = max(last_snapshot, ?)").run(batch.at(-1)?.id);
    });
  }
}

type EntryRow = Omit<CallEntry, "method" | "facts" | "known" | "knownWalk"> & { method: string; facts: string };

/** The indexed calls of some sessions, in id order. A call that had not ended when it was indexed counts as pending. */
export function readEntries({ sql, contents }: StoredRecording, sessions: readonly number[]): CallEntry[] {
  // CROSS JOIN fixes the order of the tables, so that SQLite visits only the calls of these sessions.
  const query = sql<EntryRow>(
    `SELECT c.id, l.session, c.launch, c.method, i.type AS typeName, i.facts,
       iif(i.last_message IS NULL, c.status, '${PENDING}') AS status,
       c.started_at AS startedAt, iif(i.last_message IS NULL, c.ended_at, NULL) AS endedAt
     FROM launches l CROSS JOIN calls c ON c.launch = l.id CROSS JOIN index_calls i ON i.call = c.id
     WHERE l.session IN (SELECT value FROM json_each(?))`,
  );
  // Each row has its own copy of every text. Most are repeats, since every command makes much the same calls.
  const texts = new Map<string, string>();
  const factsByJson = new Map<string, Facts>();
  const shared = (text: string): string => ensure(texts, text, () => text);
  const entries = Array.from(
    query.iterate(JSON.stringify(sessions)),
    ({ id, session, launch, method, typeName, status, startedAt, endedAt, facts }): CallEntry => ({
      id,
      session,
      launch,
      typeName: shared(typeName),
      status: shared(status),
      startedAt,
      endedAt,
      method: methodAt(method),
      facts: ensure(factsByJson, facts, () => JSON.parse(facts)),
      known: contents.knownSubject(id),
      knownWalk: contents.fixture?.walks.get(launch),
    }),
  );
  return entries.sort((a, b) => a.id - b.id);
}

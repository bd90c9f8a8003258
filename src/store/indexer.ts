/** Brings the index up to date. Each call is decoded once; writes are brief, so that no recorder waits on them. */

import { hash } from "node:crypto";
import { type Analysis, analyse } from "../analysis/analyse.js";
import { factsOf } from "../analysis/facts.js";
import type { Entry } from "../analysis/sources.js";
import { Cache } from "../cache.js";
import { compareNames, storyName } from "../model/findings.js";
import type { Call, DecodedCall, SecretRecord } from "../model/records.js";
import { methodAt } from "../protocol/methods.js";
import { secretsInCall, secretsInInstance } from "../secrets/collect.js";
import { packFinding } from "./index-format.js";
import type { StoredRecording } from "./stored-recording.js";

const BATCH_SIZE = 500;

export type Progress = (done: number, total: number) => void;

function inBatches<T>(
  { db }: StoredRecording,
  items: Iterable<T>,
  prepare: (item: T) => (() => void) | undefined,
  onBatch?: () => void,
): void {
  let writes: (() => void)[] = [];
  const flush = (): void => {
    if (writes.length === 0) return;
    db.transaction(() => {
      for (const write of writes) write();
    }).immediate();
    writes = [];
    onBatch?.();
  };
  for (const item of items) {
    const write = prepare(item);
    if (write && writes.push(write) === BATCH_SIZE) flush();
  }
  flush();
}

function saveSecrets({ sql }: StoredRecording, secrets: readonly SecretRecord[]): void {
  const insert = sql("INSERT OR IGNORE INTO index_secrets (key, reason, place, text) VALUES (?, ?, ?, ?)");
  for (const { text, reason, place } of secrets)
    insert.run(hash("sha256", `${reason} ${place} ${text}`, "base64"), reason, place ?? null, text);
}

function scalar({ sql }: StoredRecording, query: string): number {
  return sql<number | null>(query).pluck().get() ?? 0;
}

/** Finds the type, facts and secrets of each call that is new or was unfinished, and core's marks in each new snapshot. */
export function indexCalls(recording: StoredRecording, onProgress?: Progress): void {
  const { sql, contents } = recording;
  contents.refresh();
  const [after, newest] = [
    scalar(recording, "SELECT max(call) FROM index_calls"),
    scalar(recording, "SELECT max(id) FROM calls"),
  ];
  const lastMessage = sql<number | null>("SELECT max(id) FROM messages WHERE call = ?").pluck();
  const changed = sql<number>(
    `SELECT call FROM index_calls i WHERE last_message IS NOT NULL AND ((SELECT status FROM calls WHERE id = i.call) IS NOT NULL
       OR last_message < (SELECT max(id) FROM messages WHERE call = i.call))`,
  )
    .pluck()
    .all();
  function* due(): Generator<Call> {
    yield* changed.flatMap((id) => recording.call(id) ?? []);
    for (const call of recording.calls({ after })) {
      if (call.id > newest) return;
      yield call;
    }
  }

  const save = sql(
    `INSERT INTO index_calls (call, type, failed, facts, last_message) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET type = excluded.type, failed = excluded.failed, facts = excluded.facts, last_message = excluded.last_message`,
  );
  let latest = after;
  const prepare = (call: Call): (() => void) => {
    const last = call.endedAt === null ? (lastMessage.get(call.id) ?? 0) : undefined;
    const decoded = contents.decode(call, last);
    const [facts, secrets] = [factsOf(decoded), secretsInCall(decoded)];
    const row = [call.id, decoded.context.typeName, Number(facts.failed === true), JSON.stringify(facts), last ?? null];
    latest = Math.max(latest, call.id);
    return () => {
      saveSecrets(recording, secrets);
      save.run(row);
    };
  };
  inBatches(recording, due(), prepare, () => onProgress?.(latest - after, newest - after));

  const lastSnapshot = scalar(recording, "SELECT last_snapshot FROM index_state");
  inBatches(
    recording,
    recording.snapshots().filter(({ id }) => id > lastSnapshot),
    ({ id, instances }) => {
      const secrets = instances().flatMap(secretsInInstance);
      return () => {
        saveSecrets(recording, secrets);
        sql("UPDATE index_state SET last_snapshot = max(last_snapshot, ?)").run(id);
      };
    },
  );
}

/** Changes whenever something that the analysis reads does. */
export function revisionOf(recording: StoredRecording): string {
  return JSON.stringify([
    scalar(recording, "SELECT number FROM revision"),
    recording
      .sessions()
      .filter(({ live }) => live)
      .map(({ id }) => id),
  ]);
}

export function isAnalysed({ sql }: StoredRecording, revision: string): boolean {
  return sql("SELECT analysed FROM index_state").pluck().get() === revision;
}

function readEntries({ sql, contents }: StoredRecording): Entry[] {
  const rows = sql<Omit<Entry, "method" | "facts"> & { method: string; facts: string }>(
    `SELECT c.id, l.session, c.launch, c.method, i.type AS typeName, i.facts, iif(i.last_message IS NULL, c.status, 'PENDING') AS status
     FROM index_calls i JOIN calls c ON c.id = i.call JOIN launches l ON l.id = c.launch ORDER BY i.call`,
  ).iterate();
  return Array.from(rows, ({ id, session, launch, method, typeName, status, facts }) => ({
    id,
    session,
    launch,
    typeName,
    status,
    method: methodAt(method),
    facts: JSON.parse(facts),
    knownAddress: contents.knownAddress(id),
  }));
}

function saveAnalysis(
  recording: StoredRecording,
  entries: readonly Entry[],
  { stories, findings, placements, severities }: Analysis,
): void {
  const { sql } = recording;
  const current = sql<unknown[]>(
    "SELECT story, step, address, ambiguous, severity FROM index_calls WHERE call = ?",
  ).raw();
  inBatches(recording, entries, ({ id }) => {
    const placed = placements.get(id);
    const row = [
      placed?.story ?? null,
      placed?.step ?? null,
      placed?.address ?? null,
      Number(placed?.ambiguous ?? false),
      severities.get(id) ?? null,
    ];
    if (current.get(id)?.every((value, column) => value === row[column])) return undefined;
    return () =>
      sql("UPDATE index_calls SET story = ?, step = ?, address = ?, ambiguous = ?, severity = ? WHERE call = ?").run(
        row,
        id,
      );
  });
  const byName = stories.toSorted((a, b) => compareNames(storyName(a), storyName(b)));
  const storyRows = byName.map((story, position) => [
    story.id,
    position,
    JSON.stringify(story.sessions),
    JSON.stringify(story),
  ]);
  const findingRows = findings.map((finding) => [finding.session, finding.severity, packFinding(finding)]);
  recording.db
    .transaction(() => {
      recording.db.exec("DELETE FROM index_stories; DELETE FROM index_findings");
      for (const row of storyRows) sql("INSERT INTO index_stories VALUES (?, ?, ?, ?)").run(row);
      for (const row of findingRows)
        sql("INSERT INTO index_findings (session, severity, json) VALUES (?, ?, ?)").run(row);
    })
    .immediate();
}

/** Indexes new calls, then links and checks everything again from the calls' facts, if anything has changed. */
export function updateIndex(recording: StoredRecording, onProgress?: Progress): void {
  const revision = revisionOf(recording);
  if (isAnalysed(recording, revision)) return;
  indexCalls(recording, onProgress);

  const decoded = new Cache<number, DecodedCall>(64);
  const call = (id: number): Call => recording.call(id) as Call;
  // One read transaction, so that no launch is seen without its session.
  const sources = recording.db.transaction(() => ({
    entries: readEntries(recording),
    sessions: recording.sessions(),
    launches: recording.launches(),
    snapshots: recording.snapshots(),
  }))();
  const analysis = analyse({
    ...sources,
    call,
    decode: (id) => decoded.get(id, () => recording.decode(call(id))),
    output: (launch) => recording.output(launch),
  });
  saveAnalysis(recording, sources.entries, analysis);
  recording.sql("UPDATE index_state SET analysed = ?").run(revision);
}

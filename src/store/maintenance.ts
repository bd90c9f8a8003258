/** The changes that reading commands make to a recording, other than to its index. */
import { unique } from "../collections.js";
import type { Session } from "../model/records.js";
import type { NamedSecrets } from "../secrets/secret-set.js";
import type { FileContents } from "../terraform/snapshot.js";
import { bytesOfText } from "../values/text.js";
import { type Database, openExisting } from "./database.js";
import { publicValueColumns, sensitiveValueColumns } from "./declared-values.js";
import { pragmaNumber } from "./format.js";
import { resetIndex } from "./index-format.js";
import { rewriteRecording } from "./rewrite.js";
import { requireRoom, requireRoomToOpen } from "./room.js";
import { batchWriter, type Columns, Row, type Write } from "./rows.js";
import { packSnapshot } from "./snapshots.js";
import { isDiskFailure } from "./store-error.js";
import { IN_LIST, type StoredRecording } from "./stored-recording.js";

function declaredValue(columns: Columns): Write {
  return { row: new Row("declared_values"), isNew: true, columns };
}

/**
 * Saves a file that was given with `--state` or `--plan`, so that later readers have it too. Each file is saved once.
 */
export function addSnapshot({ db, sql }: StoredRecording, contents: FileContents): void {
  const isSaved = sql("SELECT 1 FROM snapshots WHERE session IS NULL AND digest = ?").get(contents.digest);
  if (isSaved) return;
  const { kind, digest, values = [], blob } = packSnapshot(contents);
  requireRoom(db, blob.data.length);
  const write = batchWriter(db);
  write([
    ...values.map((value) => declaredValue(sensitiveValueColumns(value))),
    { row: new Row("blobs"), isNew: true, columns: blob },
    {
      row: new Row("snapshots"),
      isNew: true,
      columns: { session: null, moment: "end", kind, digest, blob: blob.hash },
    },
  ]);
}

/** Remembers the values that the user has declared public. Naming one as a secret takes that back. */
export function savePublicValues({ db, sql }: StoredRecording, { values = [], publicValues = [] }: NamedSecrets): void {
  const isSaved = (text: string): boolean =>
    sql("SELECT 1 FROM declared_values WHERE NOT is_secret AND text = ?").get(bytesOfText(text)) !== undefined;
  for (const text of values.filter(isSaved)) {
    sql("DELETE FROM declared_values WHERE NOT is_secret AND text = ?").run(bytesOfText(text));
  }
  const added = unique(publicValues).filter((text) => !values.includes(text) && !isSaved(text));
  if (added.length === 0) return;
  batchWriter(db)(added.map((text) => declaredValue(publicValueColumns(text))));
}

export interface PruneRule {
  /** Keep this many of the newest sessions, whatever their age. */
  readonly keep?: number;
  /** Remove only sessions that started before this time. */
  readonly before?: number;
}

/** The sessions that a rule removes. A session that is still being recorded is never one of them. */
export function sessionsToPrune(
  sessions: readonly Session[],
  { keep = 0, before = Number.POSITIVE_INFINITY }: PruneRule,
): Session[] {
  return sessions
    .slice(0, Math.max(0, sessions.length - keep))
    .filter(({ live, startedAt }) => !live && startedAt < before);
}

function deleteSessions(db: Database, ids: readonly number[]): void {
  db.transaction(() => {
    db.prepare(`DELETE FROM sessions WHERE id ${IN_LIST}`).run(JSON.stringify(ids));
    // Files that were given with `--state` or `--plan` and public values belong to no session. They go when the last session does.
    db.exec("DELETE FROM snapshots WHERE NOT EXISTS (SELECT 1 FROM sessions)");
    db.exec("DELETE FROM declared_values WHERE NOT EXISTS (SELECT 1 FROM sessions)");
    db.exec(`DELETE FROM blobs WHERE hash NOT IN (
      SELECT blob FROM schemas UNION SELECT blob FROM snapshots
      UNION SELECT state_blob FROM snapshots WHERE state_blob IS NOT NULL)`);
    db.exec("UPDATE revision SET number = number + 1");
    // The index holds the secrets of the removed sessions, and does not say which those are.
    resetIndex(db);
  }).immediate();
}

/** Removes sessions and the data that only they use, and shrinks the file. */
export function removeSessions({ db }: { readonly db: Database }, ids: readonly number[]): void {
  if (ids.length > 0) deleteSessions(db, ids);
  db.exec("VACUUM");
  db.pragma("wal_checkpoint(TRUNCATE)");
}

/** Even an empty index takes more room than a small session frees, so the result has none. A reader makes it again. */
function removeSessionsAndIndex(db: Database, ids: readonly number[]): void {
  deleteSessions(db, ids);
  const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'index_[a-z]*'");
  for (const table of tables.pluck().all()) db.exec(`DROP TABLE ${table}`);
  db.exec("VACUUM");
}

/** Whether the file has pages that hold nothing, as when an earlier `prune` removed sessions and could not shrink it. */
export function hasUnusedPages({ db }: StoredRecording): boolean {
  return pragmaNumber(db, "freelist_count") > 0;
}

/** Does `removeSessions` to a file, even on a full disk. This process must not have the file open. */
export function pruneFile(path: string, ids: readonly number[]): void {
  try {
    requireRoomToOpen(path, 0);
    const db = openExisting(path);
    try {
      removeSessions({ db }, ids);
    } finally {
      db.close();
    }
  } catch (error) {
    if (!isDiskFailure(error)) throw error;
    rewriteRecording(path, (copy) => removeSessionsAndIndex(copy, ids));
  }
}

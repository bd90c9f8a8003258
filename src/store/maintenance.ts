import type { Session } from "../model/records.js";
import type { FileContents } from "../terraform/snapshot.js";
import { dropIndex, ensureIndex } from "./index-format.js";
import { batchWriter, Row } from "./rows.js";
import { packSnapshot } from "./snapshots.js";
import type { StoredRecording } from "./stored-recording.js";

/** Keeps what a state or plan file says, for every later reader too. A file that is already there changes nothing. */
export function addSnapshot({ db, sql }: StoredRecording, contents: FileContents): void {
  if (sql("SELECT 1 FROM snapshots WHERE session IS NULL AND digest = ?").get(contents.digest)) return;
  const { kind, digest, blob } = packSnapshot(contents);
  batchWriter(db)([
    { row: new Row("blobs"), isNew: true, columns: blob },
    {
      row: new Row("snapshots"),
      isNew: true,
      columns: { session: null, moment: "end", kind, digest, blob: blob.hash },
    },
  ]);
}

export interface PruneRule {
  /** Keep this many of the newest sessions, whatever their age. */
  readonly keep?: number;
  /** Remove only sessions that started before this time. */
  readonly before?: number;
}

/** A session that is being recorded is never chosen. */
export function sessionsToPrune(
  sessions: readonly Session[],
  { keep = 0, before = Number.POSITIVE_INFINITY }: PruneRule,
): Session[] {
  return sessions
    .slice(0, Math.max(0, sessions.length - keep))
    .filter(({ live, startedAt }) => !live && startedAt < before);
}

/** Removes sessions with all that only they use, the secrets in the index included, and shrinks the file. */
export function removeSessions({ db, sql }: StoredRecording, ids: readonly number[]): void {
  db.transaction(() => {
    sql("DELETE FROM sessions WHERE id IN (SELECT value FROM json_each(?))").run(JSON.stringify(ids));
    db.exec(`DELETE FROM snapshots WHERE NOT EXISTS (SELECT 1 FROM sessions);
      DELETE FROM blobs WHERE hash NOT IN (SELECT blob FROM schemas UNION SELECT blob FROM snapshots);
      UPDATE revision SET number = number + 1`);
    dropIndex(db);
    ensureIndex(db);
  }).immediate();
  db.exec("VACUUM");
  db.pragma("wal_checkpoint(TRUNCATE)");
}

import type { Database } from "better-sqlite3";

/** The letters `tfwr`, which mark a recording in the SQLite header. tfwire never writes to a database without them. */
export const APPLICATION_ID = 0x74667772;

/**
 * Step N takes a file from format version N to N + 1, and must not change once it is released. docs/recording-format.md
 * describes the result. AUTOINCREMENT keeps ids from being used again, so an id in a bug report stays valid after a
 * prune.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE sessions (
     id INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT, command TEXT NOT NULL, directory TEXT NOT NULL,
     workspace TEXT NOT NULL, core_version TEXT, started_at REAL NOT NULL, ended_at REAL,
     exit_code INTEGER, signal TEXT, recorder_pid INTEGER, gap TEXT);
   CREATE TABLE launches (
     id INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
     provider TEXT NOT NULL, binary TEXT, version TEXT, started_at REAL NOT NULL, ready_at REAL, ended_at REAL,
     handshake TEXT, mutual_tls INTEGER NOT NULL, tls TEXT, exit_code INTEGER, signal TEXT, error TEXT);
   CREATE INDEX launches_by_session ON launches (session);
   CREATE TABLE calls (
     id INTEGER PRIMARY KEY AUTOINCREMENT, launch INTEGER NOT NULL REFERENCES launches ON DELETE CASCADE,
     method TEXT NOT NULL, started_at REAL NOT NULL, ended_at REAL, status TEXT, status_message TEXT,
     request_bytes INTEGER NOT NULL DEFAULT 0, response_bytes INTEGER NOT NULL DEFAULT 0);
   CREATE INDEX calls_by_launch ON calls (launch);
   CREATE TABLE messages (
     id INTEGER PRIMARY KEY AUTOINCREMENT, call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
     side TEXT NOT NULL, at REAL NOT NULL, size INTEGER NOT NULL, compressed INTEGER NOT NULL, blob TEXT, data BLOB);
   CREATE INDEX messages_by_call ON messages (call);
   CREATE TABLE output (
     id INTEGER PRIMARY KEY, launch INTEGER NOT NULL REFERENCES launches ON DELETE CASCADE,
     stream TEXT NOT NULL, at REAL NOT NULL, data BLOB NOT NULL);
   CREATE INDEX output_by_launch ON output (launch);
   CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
   CREATE TABLE schemas (
     id INTEGER PRIMARY KEY, launch INTEGER NOT NULL REFERENCES launches ON DELETE CASCADE,
     method TEXT NOT NULL, blob TEXT NOT NULL);
   CREATE TABLE snapshots (
     id INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER REFERENCES sessions ON DELETE CASCADE,
     moment TEXT NOT NULL, kind TEXT NOT NULL, digest TEXT NOT NULL, blob TEXT NOT NULL);
   CREATE TABLE revision (number INTEGER NOT NULL);
   INSERT INTO revision VALUES (0);`,

  `ALTER TABLE sessions ADD core_name TEXT;
   ALTER TABLE sessions ADD test TEXT;
   CREATE TABLE core_facts (
     id INTEGER PRIMARY KEY, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
     until REAL NOT NULL, data BLOB NOT NULL);
   CREATE INDEX core_facts_by_session ON core_facts (session);
   CREATE TABLE configurations (
     session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, data BLOB NOT NULL);
   -- In format 1, a call whose answer came just after core had died was stored as OK, without that answer.
   UPDATE calls SET status = 'DROPPED', status_message = 'core closed the connection'
   WHERE status = 'OK' AND response_bytes = 0 AND method GLOB '/tfplugin[56].Provider/*'
     AND substr(method, length('/tfplugin5.Provider/') + 1) NOT IN ('ListResource', 'InvokeAction', 'ReadStateBytes')
     AND NOT EXISTS (SELECT 1 FROM messages WHERE call = calls.id AND side = 'response')
     AND launch IN (
       SELECT l.id FROM launches l JOIN sessions s ON s.id = l.session
       WHERE s.gap IS NULL AND coalesce(s.exit_code, 128) >= 128);
   -- It also stored -1 for a status that the shim's shell had lost.
   UPDATE launches SET exit_code = NULL WHERE exit_code < 0;`,

  `CREATE TABLE declared_values (
     id INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER REFERENCES sessions ON DELETE CASCADE,
     is_secret INTEGER NOT NULL, origin TEXT, text BLOB NOT NULL);`,

  "ALTER TABLE launches ADD usage TEXT",

  "ALTER TABLE snapshots ADD state_blob TEXT",

  "ALTER TABLE calls ADD injections TEXT",
];

export function pragmaNumber(db: Database, name: string): number {
  return Number(db.pragma(name, { simple: true }));
}

/** Runs the migrations that a file has not had yet, in one transaction. */
export function migrate(db: Database, migrations: readonly string[] = MIGRATIONS): void {
  if (pragmaNumber(db, "user_version") >= migrations.length) return;
  db.transaction(() => {
    // Read again under the lock: another process may have got here first.
    for (const step of migrations.slice(pragmaNumber(db, "user_version"))) db.exec(step);
    db.pragma(`user_version = ${migrations.length}`);
    db.pragma(`application_id = ${APPLICATION_ID}`);
  }).immediate();
}

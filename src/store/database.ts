import { accessSync, closeSync, constants, existsSync, fchmodSync, fstatSync, openSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { ensure } from "../collections.js";
import { attemptAnything, errorCode, reasonOf, TfwireError } from "../errors.js";
import { APPLICATION_ID, MIGRATIONS, migrate, pragmaNumber } from "./format.js";
import { ensureHome } from "./location.js";

// `require` skips the export scan that `import` gives every CommonJS file, on the path of each recorded command.
const SqliteDatabase: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");

export type Database = Sqlite.Database;

/** How long a reader waits for a writer's transaction, each of which takes milliseconds. */
const READER_PATIENCE_MS = 5000;

const SQLITE_PROBLEMS: readonly (readonly [code: string, problem: string, hint: string])[] = [
  ["SQLITE_NOTADB", "is not a tfwire recording", "Name another file with --db."],
  [
    "SQLITE_CORRUPT",
    "is damaged",
    "Move it aside to start a new one. `sqlite3 FILE .recover` can rescue what is left.",
  ],
  ["SQLITE_BUSY", "is locked by another program", "Close that program, or name another file with --db."],
  ["SQLITE_FULL", "cannot grow: the disk is full", "Free some space; `tfwire prune` removes old sessions."],
  ["SQLITE_READONLY", "is read-only", "Change its permissions, or name another file with --db."],
  [
    "SQLITE_IOERR",
    "cannot be read or written: the disk is full or failing",
    "Free some space, or name another file with --db.",
  ],
];

/** A SQLite or system error as one that says what is wrong with the file. */
export function storeError(path: string, cause: unknown): TfwireError {
  if (cause instanceof TfwireError) return cause;
  const [, problem, hint] = SQLITE_PROBLEMS.find(([code]) => errorCode(cause)?.startsWith(code)) ?? [];
  return new TfwireError(problem ? `${path} ${problem}` : `cannot open ${path}: ${reasonOf(cause)}`, hint, { cause });
}

export function isBusy(error: unknown): boolean {
  return errorCode(error instanceof TfwireError ? error.cause : error)?.startsWith("SQLITE_BUSY") ?? false;
}

function prepare(db: Database, path: string): Database {
  try {
    const [id, version, isBlank] = db.transaction((): [number, number, boolean] => [
      pragmaNumber(db, "application_id"),
      pragmaNumber(db, "user_version"),
      db.prepare("SELECT 1 FROM sqlite_schema").get() === undefined,
    ])();
    if (id !== APPLICATION_ID && !(id === 0 && version === 0 && isBlank)) {
      throw new TfwireError(`${path} is a SQLite database, but not a tfwire recording`, "Name another file with --db.");
    }
    if (version > MIGRATIONS.length) {
      throw new TfwireError(
        `${path} has format version ${version}, and this tfwire reads up to ${MIGRATIONS.length}`,
        "Upgrade tfwire, or name another file with --db.",
      );
    }
    // An empty file has nothing to lose, so making it need not wait for the disk.
    db.pragma(`synchronous = ${isBlank ? "OFF" : "NORMAL"}`);
    db.pragma("journal_mode = WAL");
    migrate(db);
    db.pragma("synchronous = NORMAL");
    db.pragma("foreign_keys = ON");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Opens a recording, making it if need be. `patienceMs` is how long a locked one is waited for. */
export function openForWriting(path: string, patienceMs: number): Database {
  try {
    ensureHome(dirname(path));
    // SQLite gives its side files the mode of the main one.
    const file = openSync(path, "a", 0o600);
    const stats = fstatSync(file);
    if (stats.isFile() && stats.size === 0) attemptAnything(() => fchmodSync(file, 0o600));
    closeSync(file);
    return prepare(new SqliteDatabase(path, { timeout: patienceMs }), path);
  } catch (error) {
    throw storeError(path, error);
  }
}

export function openInMemory(): Database {
  return prepare(new SqliteDatabase(":memory:"), ":memory:");
}

/** Readers keep the index in the file. One that cannot be written is read into memory, and indexed there. */
export function openForReading(path: string): Database {
  try {
    const isWritable = [path, dirname(path)].every((each) =>
      attemptAnything(() => accessSync(each, constants.W_OK) ?? true),
    );
    if (isWritable)
      return prepare(new SqliteDatabase(path, { fileMustExist: true, timeout: READER_PATIENCE_MS }), path);
    const image = existsSync(`${path}-wal`)
      ? new SqliteDatabase(path, { readonly: true }).serialize()
      : readFileSync(path);
    // These two header bytes ask for a write-ahead log, which a database in memory cannot have.
    return prepare(new SqliteDatabase(image.fill(1, Math.min(18, image.length), Math.min(20, image.length))), path);
  } catch (error) {
    throw storeError(path, error);
  }
}

/** Prepares each statement once. */
export function statements(db: Database): <Row = unknown>(sql: string) => Sqlite.Statement<unknown[], Row> {
  const prepared = new Map<string, Sqlite.Statement>();
  return <Row>(sql: string) => ensure(prepared, sql, () => db.prepare(sql)) as Sqlite.Statement<unknown[], Row>;
}

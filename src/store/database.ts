/** Opens recordings, and explains why one cannot be opened. */
import { accessSync, closeSync, constants, existsSync, fchmodSync, fstatSync, openSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { ensure } from "../collections.js";
import { attempt, errorCode, reasonOf, TfwireError } from "../errors.js";
import { APPLICATION_ID, MIGRATIONS, migrate, pragmaNumber } from "./format.js";
import { ensureRecordingDirectory } from "./location.js";

export type Database = Sqlite.Database;

/** Returns the prepared statement for a piece of SQL. `Row` is the type of the rows that it selects. */
export type Statements = <Row = unknown>(sql: string) => Sqlite.Statement<unknown[], Row>;

/** How long a reader waits for a lock. A writer holds it for only milliseconds at a time. */
const READER_LOCK_TIMEOUT_MS = 5000;

/** The two bytes of the SQLite header that choose the journal mode, and their value for no write-ahead log. */
const JOURNAL_MODE_BYTES = { start: 18, end: 20, rollback: 1 } as const;

interface SqliteProblem {
  /** SQLite's extended codes, such as `SQLITE_IOERR_WRITE`, begin with this. */
  readonly code: string;
  /** Completes a sentence that begins with the file's path. */
  readonly problem: string;
  readonly hint: string;
}

const SQLITE_PROBLEMS: readonly SqliteProblem[] = [
  { code: "SQLITE_NOTADB", problem: "is not a tfwire recording", hint: "Name another file with --db." },
  {
    code: "SQLITE_CORRUPT",
    problem: "is damaged",
    hint: "Move it aside to start a new one. `sqlite3 FILE .recover` can rescue what is left.",
  },
  {
    code: "SQLITE_BUSY",
    problem: "is locked by another program",
    hint: "Close that program, or name another file with --db.",
  },
  {
    code: "SQLITE_FULL",
    problem: "cannot grow: the disk is full",
    hint: "Free some space; `tfwire prune` removes old sessions.",
  },
  { code: "SQLITE_READONLY", problem: "is read-only", hint: "Change its permissions, or name another file with --db." },
  {
    code: "SQLITE_IOERR",
    problem: "cannot be read or written: the disk is full or failing",
    hint: "Free some space, or name another file with --db.",
  },
];

/** The library is loaded on first use, because a recorder must be ready for core before it needs the file. */
function openSqlite(file: string | Buffer, options?: Sqlite.Options): Database {
  const SqliteDatabase: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");
  return new SqliteDatabase(file, options);
}

/** Turns a SQLite or system error into one that tells the user what is wrong with the file. */
export function storeError(path: string, cause: unknown): TfwireError {
  if (cause instanceof TfwireError) return cause;
  const known = SQLITE_PROBLEMS.find(({ code }) => errorCode(cause)?.startsWith(code));
  if (known) return new TfwireError(`${path} ${known.problem}`, known.hint, { cause });
  return new TfwireError(`cannot open ${path}: ${reasonOf(cause)}`, undefined, { cause });
}

/** Whether an error, or the one that `storeError` made it from, says that another connection holds the lock. */
export function isBusy(error: unknown): boolean {
  const original = error instanceof TfwireError ? error.cause : error;
  return errorCode(original)?.startsWith("SQLITE_BUSY") ?? false;
}

/**
 * Throws unless the database is new and empty, or is a recording that this version can read. Returns whether it is new.
 */
function checkFormat(db: Database, path: string): boolean {
  // These are read in one transaction, because another process may be creating the tables right now.
  const readHeader = db.transaction(() => ({
    applicationId: pragmaNumber(db, "application_id"),
    version: pragmaNumber(db, "user_version"),
    isEmpty: db.prepare("SELECT 1 FROM sqlite_schema").get() === undefined,
  }));
  const { applicationId, version, isEmpty } = readHeader();
  const isNew = applicationId === 0 && version === 0 && isEmpty;
  if (applicationId !== APPLICATION_ID && !isNew) {
    throw new TfwireError(`${path} is a SQLite database, but not a tfwire recording`, "Name another file with --db.");
  }
  if (version > MIGRATIONS.length) {
    throw new TfwireError(
      `${path} has format version ${version}, and this tfwire reads up to ${MIGRATIONS.length}`,
      "Upgrade tfwire, or name another file with --db.",
    );
  }
  return isNew;
}

/** Checks and migrates a database that has just been opened. It closes the database if that fails. */
function setUp(db: Database, path: string): Database {
  try {
    const isNew = checkFormat(db, path);
    // A new file holds nothing that a crash could lose, so creating its tables need not wait for the disk.
    db.pragma(`synchronous = ${isNew ? "OFF" : "NORMAL"}`);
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

/** Creates the file so that only its owner can read it. SQLite gives its `-wal` and `-shm` files the same mode. */
function ensurePrivateFile(path: string): void {
  const file = openSync(path, "a", 0o600);
  try {
    // An empty file, as `touch` leaves one, is made private too. That fails if another user owns it, or if the
    // file system has no modes.
    const stats = fstatSync(file);
    const cannotSetMode = ["EPERM", "EACCES", "ENOTSUP", "ENOSYS", "EINVAL", "EIO"] as const;
    if (stats.isFile() && stats.size === 0) attempt(cannotSetMode, () => fchmodSync(file, 0o600));
  } finally {
    closeSync(file);
  }
}

/** Opens a recording, and creates it if there is none. Each statement waits up to `lockTimeoutMs` for a lock. */
export function openForWriting(path: string, lockTimeoutMs: number): Database {
  try {
    ensureRecordingDirectory(dirname(path));
    ensurePrivateFile(path);
    return setUp(openSqlite(path, { timeout: lockTimeoutMs }), path);
  } catch (error) {
    throw storeError(path, error);
  }
}

export function openInMemory(): Database {
  return setUp(openSqlite(":memory:"), ":memory:");
}

function isWritable(path: string): boolean {
  const isAllowed = attempt(["EACCES", "EPERM", "EROFS", "ETXTBSY"], () => {
    accessSync(path, constants.W_OK);
    return true;
  });
  return isAllowed ?? false;
}

function copyIntoMemory(path: string): Database {
  // If there is a write-ahead log, it holds the newest rows, and only SQLite can merge those in.
  const image = existsSync(`${path}-wal`) ? openSqlite(path, { readonly: true }).serialize() : readFileSync(path);
  // A database in memory cannot have a write-ahead log, so its header must not ask for one.
  image.subarray(JOURNAL_MODE_BYTES.start, JOURNAL_MODE_BYTES.end).fill(JOURNAL_MODE_BYTES.rollback);
  return openSqlite(image);
}

/** Readers keep the index in the file. A file that cannot be written is copied into memory, and indexed there. */
export function openForReading(path: string): Database {
  try {
    const db =
      isWritable(path) && isWritable(dirname(path))
        ? openSqlite(path, { fileMustExist: true, timeout: READER_LOCK_TIMEOUT_MS })
        : copyIntoMemory(path);
    return setUp(db, path);
  } catch (error) {
    throw storeError(path, error);
  }
}

/** Prepares each statement only once, however often it is asked for. */
export function statements(db: Database): Statements {
  const prepared = new Map<string, Sqlite.Statement>();
  return <Row>(sql: string) => ensure(prepared, sql, () => db.prepare(sql)) as Sqlite.Statement<unknown[], Row>;
}

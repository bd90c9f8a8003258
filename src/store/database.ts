/** Opens recordings: in place, or as a copy in memory. */
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  openSync,
  readFileSync,
  realpathSync,
  statSync,
} from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { ensure } from "../collections.js";
import { attempt, TfwireError } from "../errors.js";
import { APPLICATION_ID, MIGRATIONS, migrate, pragmaNumber } from "./format.js";
import { ensureRecordingDirectory } from "./location.js";
import { isDiskFailure, storeError } from "./store-error.js";

export type Database = Sqlite.Database;

/** Returns the prepared statement for a piece of SQL. `Row` is the type of the rows that it selects. */
export type Statements = <Row = unknown>(sql: string) => Sqlite.Statement<unknown[], Row>;

/** How long a reader waits for a lock. A writer holds it for only milliseconds at a time. */
const READER_LOCK_TIMEOUT_MS = 5000;
/** Long enough for a process that is just ending. One that stays, such as the UI, keeps the file open for good. */
const EXCLUSIVE_LOCK_TIMEOUT_MS = 500;

/** The library's default is 16 MB. That makes reading no quicker, because the system caches the file too. */
const READER_CACHE_KIB = 2048;

/** The two bytes of the SQLite header that choose the journal mode, and their values without and with a log. */
const JOURNAL_MODE_BYTES = { start: 18, end: 20, rollback: 1, wal: 2 } as const;

/** SQLite allocates a little under 2 GiB at most, and a copy in memory is one allocation. */
const MAX_COPY_BYTES = 2_000_000_000;

/** SQLite opens the recording, its `-wal` and `-shm` files, and for a moment their directory. */
const DESCRIPTORS_NEEDED = 4;

/**
 * Throws the system's own error if too many files are open. SQLite would say only that it cannot open the database,
 * and Node that a module is missing.
 */
function requireDescriptors(): void {
  const opened: number[] = [];
  try {
    while (opened.length < DESCRIPTORS_NEEDED) opened.push(openSync(devNull, "r"));
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

/** The library is loaded on first use, because a recorder must be ready for core before it needs the file. */
function openSqlite(file: string | Buffer, options?: Sqlite.Options): Database {
  requireDescriptors();
  const SqliteDatabase: typeof Sqlite = createRequire(import.meta.url)("better-sqlite3");
  return new SqliteDatabase(file, options);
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

/** Whether this user may change a recording. SQLite also has to create files in its directory. */
export function isWritableRecording(path: string): boolean {
  return isWritable(path) && isWritable(dirname(path));
}

/** Opens an existing recording in place. */
export function openExisting(path: string): Database {
  const db = setUp(openSqlite(path, { fileMustExist: true, timeout: READER_LOCK_TIMEOUT_MS }), path);
  // SQLite takes a negative size as KiB, and a positive one as pages.
  db.pragma(`cache_size = -${READER_CACHE_KIB}`);
  return db;
}

/**
 * Opens a recording that no other process has open, and keeps them all out until it is closed. This needs no room on
 * the disk, because SQLite then does without its `-shm` file.
 */
export function openExclusively(path: string): Database {
  const db = openSqlite(path, { fileMustExist: true, timeout: EXCLUSIVE_LOCK_TIMEOUT_MS });
  try {
    db.pragma("locking_mode = EXCLUSIVE");
    // The first read takes the lock.
    checkFormat(db, path);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Opens the bytes of a recording as a database in memory. `path` is the file that errors name. */
export function openImage(image: Buffer, path: string): Database {
  // A database in memory cannot have a write-ahead log, so its header must not ask for one.
  image.subarray(JOURNAL_MODE_BYTES.start, JOURNAL_MODE_BYTES.end).fill(JOURNAL_MODE_BYTES.rollback);
  const db = setUp(openSqlite(image), path);
  // The directory for temporary files may be on the full disk too.
  db.pragma("temp_store = MEMORY");
  return db;
}

/** The bytes of a database in memory, as a recording's file holds them. */
export function imageOf(db: Database): Buffer {
  return db.serialize().fill(JOURNAL_MODE_BYTES.wal, JOURNAL_MODE_BYTES.start, JOURNAL_MODE_BYTES.end);
}

/** Throws if the recording is too large for a copy in memory. */
export function requireCopyable(path: string): void {
  const { size } = statSync(path);
  if (size <= MAX_COPY_BYTES) return;
  throw new TfwireError(
    `${path} cannot be written, and is too large to copy into memory: it has ${size} bytes, and the limit is ${MAX_COPY_BYTES}`,
    "Copy it, with any -wal file, to a writable disk that has room, and name the copy with --db.",
  );
}

function serializeAndClose(db: Database, path: string): Buffer {
  try {
    // `serialize` reports every failure as a lack of memory, so an ordinary read comes first.
    checkFormat(db, path);
    return db.serialize();
  } finally {
    db.close();
  }
}

function readImage(path: string): Buffer {
  const log = statSync(`${realpathSync(path)}-wal`, { throwIfNoEntry: false });
  if (!log) return readFileSync(path);
  // The write-ahead log holds the newest rows, and only SQLite can merge those in.
  try {
    return serializeAndClose(openSqlite(path, { readonly: true }), path);
  } catch (error) {
    if (!isDiskFailure(error)) throw error;
    // SQLite could not create its `-shm` file.
    if (log.size === 0) return readFileSync(path);
    if (!isWritable(path)) throw error;
    return serializeAndClose(openExclusively(path), path);
  }
}

/** Copies a recording into memory, where it can be indexed without a write to its disk. */
export function openCopy(path: string): Database {
  requireCopyable(path);
  return openImage(readImage(path), path);
}

/** Prepares each statement only once, however often it is asked for. */
export function statements(db: Database): Statements {
  const prepared = new Map<string, Sqlite.Statement>();
  return <Row>(sql: string) => ensure(prepared, sql, () => db.prepare(sql)) as Sqlite.Statement<unknown[], Row>;
}

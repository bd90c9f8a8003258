/** Explains why a recording cannot be opened or written, and what to do next. */
import { closeSync, existsSync, openSync, rmSync, writeSync } from "node:fs";
import { errorCode, reasonOf, TfwireError } from "../errors.js";
import { tryOrLog } from "../system/debug.js";
import { diskSpace } from "../system/disk.js";
import { NoRoom, recordingSize } from "./room.js";

interface SqliteProblem {
  /** SQLite's extended codes, such as `SQLITE_IOERR_WRITE`, begin with this. */
  readonly code: string;
  /** Completes a sentence that begins with the file's path. */
  readonly problem: string;
  readonly hint: string;
}

const ANOTHER_FILE = "name another file with --db or TFWIRE_DB";
const ANOTHER_DISK = "name a file on another disk with --db or TFWIRE_DB";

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
    code: "SQLITE_READONLY_DIRECTORY",
    problem: "is in a read-only directory, where SQLite cannot create its -wal file",
    hint: `Change the directory's permissions, or ${ANOTHER_FILE}.`,
  },
  { code: "SQLITE_READONLY", problem: "is read-only", hint: `Change its permissions, or ${ANOTHER_FILE}.` },
];

const SYSTEM_HINTS: Readonly<Record<string, string>> = {
  EACCES: `Change the permissions, or ${ANOTHER_FILE}.`,
  EDQUOT: `Free some space, or ${ANOTHER_DISK}.`,
  EFBIG: `Raise that limit, or ${ANOTHER_FILE}.`,
  EMFILE: "Raise that limit.",
  ENFILE: "Close some programs.",
  ENOSPC: `Free some space, or ${ANOTHER_DISK}.`,
  EROFS: "Name a file on a writable disk with --db or TFWIRE_DB.",
};
const INODES_HINT = `Delete some files, or ${ANOTHER_DISK}.`;

/** A recording with no sessions, and its index, are smaller than this. So `prune` could free next to nothing. */
const MIN_PRUNABLE_BYTES = 256 * 1024;
/** More than SQLite writes to create a recording, so a limit that stopped SQLite stops a write of this size too. */
const TEST_WRITE_BYTES = 128 * 1024;

/** The error that `storeError` was given, or `error` itself if it is not one of those. */
function originalOf(error: unknown): unknown {
  return error instanceof TfwireError ? error.cause : error;
}

function hasCode(error: unknown, ...prefixes: string[]): boolean {
  return prefixes.some((prefix) => errorCode(error)?.startsWith(prefix));
}

/** Whether an error, or the one that `storeError` made it from, says that another connection holds the lock. */
export function isBusy(error: unknown): boolean {
  return hasCode(originalOf(error), "SQLITE_BUSY");
}

/** Whether an error, or the one that `storeError` made it from, may come from a disk that takes no more writes. */
export function isDiskFailure(error: unknown): boolean {
  const original = originalOf(error);
  return original instanceof NoRoom || hasCode(original, "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN");
}

/** Writes to a new file beside the recording, at the offset where the recording ends. */
function testWrite(path: string): void {
  const testPath = `${path}-test-${process.pid}`;
  const file = openSync(testPath, "wx", 0o600);
  try {
    rmSync(testPath);
    const start = recordingSize(path);
    const data = Buffer.alloc(TEST_WRITE_BYTES);
    // A write that only partly fits gives no error. The one after it does.
    let written = 0;
    while (written < data.length) written += writeSync(file, data, written, data.length - written, start + written);
  } finally {
    closeSync(file);
  }
}

/** SQLite does not pass on the system's error, such as a quota's. So this provokes that error again, if it can. */
function systemErrorBehind(path: string, cause: unknown): unknown {
  if (hasCode(cause, "SQLITE_FULL")) return Object.assign(new Error(), { code: "ENOSPC" });
  if (!hasCode(cause, "SQLITE_IOERR", "SQLITE_CANTOPEN")) return cause;
  try {
    testWrite(path);
    return cause;
  } catch (error) {
    return error;
  }
}

function reasonAndHint(path: string, error: unknown, size: number): { reason: string; hint: string } {
  const code = error instanceof NoRoom ? "ENOSPC" : (errorCode(error) ?? "");
  const reason = reasonOf(error);
  if (error instanceof NoRoom && error.lacks === "inodes") return { reason, hint: INODES_HINT };
  // The system has one error for a lack of space and a lack of inodes.
  if (errorCode(error) === "ENOSPC" && tryOrLog("count the free inodes", () => diskSpace(path).freeInodes) === 0)
    return { reason: "the disk has no free inodes", hint: INODES_HINT };
  if (["ENOSPC", "EDQUOT"].includes(code) && size >= MIN_PRUNABLE_BYTES)
    return { reason, hint: `Free some space, as \`tfwire prune\` does, or ${ANOTHER_DISK}.` };
  return { reason, hint: SYSTEM_HINTS[code] ?? "Name another file with --db or TFWIRE_DB." };
}

/**
 * Turns a SQLite or system error into one that tells the user what is wrong with the file.
 * `prune` passes `canPrune: false`, so that it does not recommend itself.
 */
export function storeError(path: string, cause: unknown, { canPrune = true } = {}): TfwireError {
  if (cause instanceof TfwireError) return cause;
  const known = SQLITE_PROBLEMS.find(({ code }) => hasCode(cause, code));
  if (known) return new TfwireError(`${path} ${known.problem}`, known.hint, { cause });

  const error = systemErrorBehind(path, cause);
  const size = tryOrLog("measure the recording", () => recordingSize(path)) ?? 0;
  const { reason, hint } = reasonAndHint(path, error, canPrune ? size : 0);
  const lacksRoom = error instanceof NoRoom || hasCode(error, "ENOSPC", "EDQUOT", "EFBIG");
  if (lacksRoom || hasCode(error, "SQLITE_IOERR"))
    return new TfwireError(`cannot write to ${path}: ${reason}`, hint, { cause });
  return new TfwireError(`cannot ${existsSync(path) ? "open" : "create"} ${path}: ${reason}`, hint, { cause });
}

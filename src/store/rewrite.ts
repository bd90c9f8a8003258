/**
 * Makes a recording smaller on a disk that has no room left. SQLite needs room even to delete rows, so the change is
 * made to a copy in memory, which is then written over the file.
 */
import { randomUUID } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  realpathSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { attempt, isExpected, reasonOf, TfwireError } from "../errors.js";
import { tryOrLog } from "../system/debug.js";
import { diskSpace } from "../system/disk.js";
import { type Database, imageOf, openExclusively, openImage, requireCopyable } from "./database.js";
import { recordingSize } from "./room.js";
import { isBusy } from "./store-error.js";

/** The ways in which a directory can be of no use for the safety copy. */
const UNUSABLE_DIRECTORY = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT"] as const;

function lock(path: string): Database {
  try {
    return openExclusively(path);
  } catch (cause) {
    if (!isBusy(cause)) throw cause;
    throw new TfwireError(
      `${path} is open in another process, and its disk is too full to shrink it while it is in use`,
      "Close the UI or wait for the recorded command to end, and then prune again to get the space back.",
      { cause },
    );
  }
}

function changedImage(db: Database, change: (copy: Database) => void): Buffer {
  const copy = openImage(db.serialize(), db.name);
  try {
    change(copy);
    return imageOf(copy);
  } finally {
    copy.close();
  }
}

function writeDurably(file: number, image: Buffer): void {
  writeFileSync(file, image);
  ftruncateSync(file, image.length);
  fsyncSync(file);
}

/** Saves the image on another file system, and returns its path there. Returns undefined if none has room. */
function saveSafetyCopy(path: string, image: Buffer): string | undefined {
  for (const directory of [tmpdir(), homedir(), "/dev/shm"]) {
    const device = attempt(UNUSABLE_DIRECTORY, () => statSync(directory).dev);
    if (device === undefined || device === statSync(path).dev || diskSpace(directory).freeBytes < image.length)
      continue;
    const copy = join(directory, `tfwire-pruned-${randomUUID()}.db`);
    const file = attempt(UNUSABLE_DIRECTORY, () => openSync(copy, "wx", 0o600));
    if (file === undefined) continue;
    try {
      writeDurably(file, image);
      return copy;
    } catch (error) {
      rmSync(copy);
      // Any other error, such as that of a limit on file size, would stop the write to the recording halfway too.
      if (!isExpected(error, UNUSABLE_DIRECTORY)) throw error;
    } finally {
      closeSync(file);
    }
  }
  return undefined;
}

/** `file` is the open recording. The caller holds the lock, so no other process uses its `-wal` and `-shm` files. */
function overwrite(path: string, file: number, image: Buffer): void {
  if (image.length > recordingSize(path) + diskSpace(path).freeBytes)
    throw new TfwireError(
      `${path} would not fit on its disk after pruning`,
      "Keep fewer sessions, or free some space.",
    );
  const safetyCopy = saveSafetyCopy(path, image);
  try {
    // The image has the rows of the write-ahead log, and may need its room. An empty log also leaves the locked
    // connection with no old pages to copy over the image when it closes.
    attempt(["ENOENT"], () => truncateSync(`${path}-wal`));
    rmSync(`${path}-shm`, { force: true });
    writeDurably(file, image);
  } catch (cause) {
    const hint = safetyCopy
      ? `The sessions that were to be kept are in ${safetyCopy}. Move that file over it.`
      : "No other disk had room for a safety copy. `sqlite3 FILE .recover` can rescue what is left.";
    throw new TfwireError(`${path} could not be rewritten, and may be damaged: ${reasonOf(cause)}`, hint, { cause });
  }
  if (safetyCopy) tryOrLog("remove the safety copy", () => rmSync(safetyCopy));
}

/** Applies `change` to a copy of the recording, and replaces the file's contents with the result. */
export function rewriteRecording(namedPath: string, change: (copy: Database) => void): void {
  // SQLite keeps its `-wal` file beside the file that a symbolic link leads to.
  const path = realpathSync(namedPath);
  requireCopyable(path);
  // Closing any descriptor of a file drops all of this process's locks on it, so this one is closed last.
  const file = openSync(path, "r+");
  try {
    const db = lock(path);
    try {
      overwrite(path, file, changedImage(db, change));
    } finally {
      db.close();
    }
  } finally {
    closeSync(file);
  }
}

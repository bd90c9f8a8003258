/** A recording often shares its disk with core's state. So tfwire leaves a reserve free, which core can still use. */
import { statSync } from "node:fs";
import type { Database } from "better-sqlite3";
import { formatSize } from "../render/units.js";
import { tryOrLog } from "../system/debug.js";
import { type DiskSpace, diskSpace } from "../system/disk.js";
import { pragmaNumber } from "./format.js";

/** The reserve is the smaller of these two. That holds several copies of a large state. */
const MAX_RESERVE_BYTES = 32 * 1024 * 1024;
const RESERVE_SHARE = 0.1;
/** Opening a recording takes up to five inodes. Core needs a few for its state, the backup and the lock. */
const RESERVE_INODES = 32;
/** SQLite writes whole pages of each table and index that a transaction touches. A new file's tables fit in this too. */
const TRANSACTION_BYTES = 96 * 1024;

/** A write was not made, because it would have used the reserve. The message fits after a colon. */
export class NoRoom extends Error {
  override readonly name = "NoRoom";

  constructor(
    message: string,
    readonly lacks: "bytes" | "inodes",
  ) {
    super(message);
  }
}

function fileSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** The size of a recording together with its write-ahead log. */
export function recordingSize(path: string): number {
  // The log is measured first, so that rows which a checkpoint moves meanwhile are not missed.
  return fileSize(`${path}-wal`) + fileSize(path);
}

/** How much the file will grow at the next checkpoint, which copies the write-ahead log into it. */
function checkpointBytes(db: Database): number {
  const fullSize = pragmaNumber(db, "page_count") * pragmaNumber(db, "page_size");
  return Math.max(0, fullSize - fileSize(db.name));
}

/** If the space is not known, the write is tried, and fails by itself if it must. */
function knownSpace(path: string): DiskSpace | undefined {
  const space = tryOrLog("measure the free space", () => diskSpace(path));
  return space?.totalBytes ? space : undefined;
}

function requireBytes({ freeBytes, totalBytes }: DiskSpace, neededBytes: number): void {
  const reserve = Math.min(MAX_RESERVE_BYTES, Math.floor(totalBytes * RESERVE_SHARE));
  if (freeBytes - neededBytes >= reserve) return;
  const reason = `the disk is full or nearly so, and tfwire leaves ${formatSize(reserve)} for other programs`;
  throw new NoRoom(reason, "bytes");
}

/** Rows take their room twice: in the write-ahead log, and after a checkpoint in the file too. */
function roomForRows(rowBytes: number): number {
  return 2 * (rowBytes + TRANSACTION_BYTES);
}

/** Throws `NoRoom` unless the reserve is still free after opening or creating a recording, and writing rows to it. */
export function requireRoomToOpen(path: string, rowBytes: number): void {
  const space = knownSpace(path);
  if (!space) return;
  if (space.freeInodes < RESERVE_INODES) throw new NoRoom("the disk has few or no free inodes", "inodes");
  requireBytes(space, roomForRows(rowBytes));
}

/** Throws `NoRoom` unless the reserve is still free after writing rows to an open recording. */
export function requireRoom(db: Database, rowBytes: number): void {
  const space = db.memory ? undefined : knownSpace(db.name);
  if (space) requireBytes(space, roomForRows(rowBytes) + checkpointBytes(db));
}

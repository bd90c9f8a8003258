import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TfwireError } from "../errors.js";
import { debug, tryOrLog } from "../system/debug.js";
import { type Database, isBusy, openForWriting, storeError } from "./database.js";
import { batchWriter, type Columns, Row, type Table, type Write } from "./rows.js";

/** Writes are collected for this long, and then made in one transaction. Readers see them after that. */
const FLUSH_INTERVAL_MS = 100;
/** SQLite blocks the process while it waits for a lock, and that would stall traffic. The next flush tries again. */
const LOCK_TIMEOUT_MS = 2;
/** How much is kept in memory while the file is locked. Beyond this, writes are dropped and the gap is marked. */
const MAX_QUEUED_BYTES = 64 * 1024 * 1024;
/** How long `close` goes on trying if the file is locked, and how often. */
const CLOSE_TIMEOUT_MS = 3000;
const CLOSE_RETRY_MS = 10;

interface OpenFile {
  readonly db: Database;
  readonly write: (writes: readonly Write[]) => void;
  readonly inode: number;
}

/** Writes rows to a recording in batches. Whatever happens to the file, it never throws and never blocks for long. */
export class WriteQueue {
  /** The first thing that went wrong. If it is set, some of what was queued is not in the file. */
  failure: TfwireError | undefined;
  private file: OpenFile | undefined;
  private queued = new Map<Row, Write>();
  private queuedBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The sessions whose end is not in the file yet. A lost batch leaves a gap in them. */
  private readonly openSessions = new Set<Row>();

  constructor(
    readonly path: string,
    private readonly onFailure?: (failure: TfwireError) => void,
  ) {}

  insert(table: Table, columns: Columns): Row {
    const row = new Row(table);
    if (table === "sessions") this.openSessions.add(row);
    if (columns.data instanceof Uint8Array) this.queuedBytes += columns.data.length;
    this.queued.set(row, { row, isNew: true, columns });
    // A new session has no traffic yet, so this is the best moment for the slow first write, which opens the file.
    this.scheduleFlush(table === "sessions" ? 0 : FLUSH_INTERVAL_MS);
    return row;
  }

  /** An update to a row that is still queued becomes part of its insert, so most calls cost one statement. */
  update(row: Row, columns: Columns): void {
    const earlier = this.queued.get(row);
    this.queued.set(row, { row, isNew: earlier?.isNew ?? false, columns: { ...earlier?.columns, ...columns } });
    this.scheduleFlush();
  }

  /** Writes what is queued, and closes the file. */
  async close(): Promise<void> {
    const deadline = Date.now() + CLOSE_TIMEOUT_MS;
    while (!this.flush({ giveUpIfLocked: Date.now() > deadline })) await sleep(CLOSE_RETRY_MS);
    // If that flush failed, it has queued the marks for the gap.
    this.flush({ giveUpIfLocked: true });
    clearTimeout(this.timer);
    if (!this.file) return;

    const { db, inode } = this.file;
    if (tryOrLog("find the recording", () => statSync(this.path).ino) !== inode) {
      this.failure = new TfwireError(`${this.path} was deleted or replaced during the run`);
      this.onFailure?.(this.failure);
    }
    // Every write has been committed, so a failure here loses nothing.
    tryOrLog("close the recording", () => db.close());
  }

  private scheduleFlush(delayMs = FLUSH_INTERVAL_MS): void {
    this.timer ??= setTimeout(() => this.flush({ giveUpIfLocked: this.queuedBytes > MAX_QUEUED_BYTES }), delayMs);
  }

  /** Returns false if the file is locked and the writes are still queued. */
  private flush({ giveUpIfLocked }: { giveUpIfLocked: boolean }): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.queued.size === 0) return true;

    const writes = [...this.queued.values()];
    try {
      this.file ??= this.open();
      this.file.write(writes);
    } catch (error) {
      if (isBusy(error) && !giveUpIfLocked) {
        this.scheduleFlush();
        return false;
      }
      this.clear();
      this.markGap(writes, storeError(this.path, error));
      return true;
    }
    this.clear();
    for (const { row, columns } of writes) if (columns.ended_at) this.openSessions.delete(row);
    return true;
  }

  private clear(): void {
    this.queued = new Map();
    this.queuedBytes = 0;
  }

  private open(): OpenFile {
    const db = openForWriting(this.path, LOCK_TIMEOUT_MS);
    return { db, write: batchWriter(db), inode: statSync(this.path).ino };
  }

  private markGap(lost: readonly Write[], failure: TfwireError): void {
    debug(`could not write ${lost.length} rows`, failure);
    if (!this.failure) this.onFailure?.(failure);
    this.failure ??= failure;
    // Sessions and launches are small and all other rows refer to them, so they are tried again with the next batch.
    for (const write of lost) {
      if (write.row.table === "sessions" || write.row.table === "launches") this.queued.set(write.row, write);
    }
    const gap = `Some traffic is missing: ${failure.message.replace(this.path, "the recording")}.`;
    for (const row of this.openSessions) this.update(row, { gap });
    // A checkpoint lets the write-ahead log start again, which on a full disk makes room for the mark.
    tryOrLog("restart the write-ahead log", () => this.file?.db.pragma("wal_checkpoint(RESTART)"));
  }
}

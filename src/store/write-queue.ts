import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ensure, sum } from "../collections.js";
import { TfwireError } from "../errors.js";
import { debug, tryOrLog } from "../system/debug.js";
import { type Database, openForWriting } from "./database.js";
import { NoRoom, requireRoom, requireRoomToOpen } from "./room.js";
import { batchWriter, type Columns, Row, type Table, type Write } from "./rows.js";
import { isBusy, storeError } from "./store-error.js";

/** Writes are collected for this long, and then made in one transaction. Readers see them after that. */
const FLUSH_INTERVAL_MS = 100;
/** SQLite blocks the process while it waits for a lock, and that would stall traffic. The next flush tries again. */
const LOCK_TIMEOUT_MS = 2;
/** How much is kept in memory while the file is locked. Beyond this, writes are dropped and the gap is marked. */
const MAX_QUEUED_BYTES = 64 * 1024 * 1024;
/** How long `close` goes on trying if the file is locked, and how often. */
const CLOSE_TIMEOUT_MS = 3000;
const CLOSE_RETRY_MS = 10;
/** About what a row takes in the file, apart from its `data`. */
const ROW_BYTES = 128;

interface OpenFile {
  readonly db: Database;
  readonly write: (writes: readonly Write[]) => void;
  readonly inode: number;
}

interface FlushOptions {
  readonly giveUpIfLocked: boolean;
  /** The last flush has only rows of `KEPT_TABLES`. Core has ended by then, so it may use the disk's reserve. */
  readonly isLast?: boolean;
}

/**
 * These rows are small, and stay queued when a batch fails. All others refer to sessions and launches, and later
 * traffic could not be masked without the configuration and the declared values.
 */
const KEPT_TABLES: ReadonlySet<Table> = new Set(["sessions", "launches", "configurations", "declared_values"]);

function isKept({ row }: Write): boolean {
  return KEPT_TABLES.has(row.table);
}

function dataBytes({ data }: Columns): number {
  return data instanceof Uint8Array ? data.length : 0;
}

/** Writes rows to a recording in batches. Whatever happens to the file, it never throws and never blocks for long. */
export class WriteQueue {
  /** The first thing that went wrong. If it is set, some of what was queued is not in the file. */
  failure: TfwireError | undefined;
  private file: OpenFile | undefined;
  private queued = new Map<Row, Write>();
  private queuedBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The sentences that say what each session lacks. */
  private readonly gaps = new Map<Row, Set<string>>();
  /** A session is listed once for each `hold` that has not been released. */
  private readonly heldSessions: Row[] = [];

  constructor(
    readonly path: string,
    private readonly onFailure?: (failure: TfwireError) => void,
  ) {}

  insert(table: Table, columns: Columns): Row {
    const parent = columns.session ?? columns.launch ?? columns.call;
    const row = new Row(table, parent instanceof Row ? parent : undefined);
    this.queuedBytes += dataBytes(columns);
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

  /** Adds a sentence to a session's gap, unless it is there already. */
  markGap(session: Row, sentence: string): void {
    const sentences = ensure(this.gaps, session, () => new Set<string>());
    if (sentences.has(sentence)) return;
    sentences.add(sentence);
    this.update(session, { gap: [...sentences].join(" ") });
  }

  /** Leaves the rows that belong to a session out of every batch, until the function that it returns is called. */
  hold(session: Row): () => void {
    this.heldSessions.push(session);
    return () => {
      this.heldSessions.splice(this.heldSessions.indexOf(session), 1);
      this.scheduleFlush();
    };
  }

  /** Writes what is queued, and closes the file. */
  async close(): Promise<void> {
    const deadline = Date.now() + CLOSE_TIMEOUT_MS;
    while (!this.flush({ giveUpIfLocked: Date.now() > deadline })) await sleep(CLOSE_RETRY_MS);
    // If that flush failed, the rows of `KEPT_TABLES` are still queued, with the marks for the gap.
    while (!this.flush({ giveUpIfLocked: Date.now() > deadline, isLast: true })) await sleep(CLOSE_RETRY_MS);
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
  private flush({ giveUpIfLocked, isLast = false }: FlushOptions): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    const writes = [...this.queued.values()].filter((write) => !this.isHeld(write));
    if (writes.length === 0) return true;

    try {
      if (isLast) this.restartLog();
      else this.requireRoom();
      this.file ??= this.open();
      this.file.write(writes);
    } catch (error) {
      if (isBusy(error) && !giveUpIfLocked) {
        this.scheduleFlush();
        return false;
      }
      this.clear();
      if (isLast) this.reportLastFailure(storeError(this.path, error));
      else this.dropTraffic(writes, error);
      return true;
    }
    this.clear();
    return true;
  }

  private requireRoom(): void {
    const bytes = this.queuedBytes + this.queued.size * ROW_BYTES;
    if (this.file) requireRoom(this.file.db, bytes);
    else requireRoomToOpen(this.path, bytes);
  }

  private isHeld({ row }: Write): boolean {
    return row.table !== "sessions" && row.session !== undefined && this.heldSessions.includes(row.session);
  }

  private clear(): void {
    this.queued = new Map([...this.queued].filter(([, write]) => this.isHeld(write)));
    this.queuedBytes = sum(Array.from(this.queued.values(), ({ columns }) => dataBytes(columns)));
  }

  private open(): OpenFile {
    const db = openForWriting(this.path, LOCK_TIMEOUT_MS);
    return { db, write: batchWriter(db), inode: statSync(this.path).ino };
  }

  /** Queues the kept rows of a failed batch again, and marks a gap in each session that lost a row. */
  private dropTraffic(writes: readonly Write[], error: unknown): void {
    // They go in front of any rows that are held, which may refer to them.
    const kept = writes.filter(isKept).map((write) => [write.row, write] as const);
    this.queued = new Map([...kept, ...this.queued]);
    const lost = writes.filter((write) => !isKept(write));
    debug(`could not write ${writes.length} rows, and dropped ${lost.length}`, error);
    if (lost.length > 0) {
      const failure = storeError(this.path, error);
      this.report(failure);
      const gap = `Some traffic is missing: ${failure.message.replace(this.path, "the recording")}.`;
      for (const { row } of lost) if (row.session) this.markGap(row.session, gap);
    }
    // A checkpoint makes the file grow, so it waits for the end if the disk is down to its reserve.
    if (!(error instanceof NoRoom)) this.restartLog();
  }

  /** A checkpoint lets the write-ahead log start again, which on a full disk makes room for the marks of a gap. */
  private restartLog(): void {
    tryOrLog("restart the write-ahead log", () => this.file?.db.pragma("wal_checkpoint(RESTART)"));
  }

  private report(failure: TfwireError): void {
    if (!this.failure) this.onFailure?.(failure);
    this.failure ??= failure;
  }

  private reportLastFailure(failure: TfwireError): void {
    debug("could not write the sessions and launches", failure);
    this.report(failure);
    // The reserve kept the earlier batches from being tried, so only this one shows why the file takes no writes.
    if (this.failure?.cause instanceof NoRoom) this.failure = failure;
  }
}

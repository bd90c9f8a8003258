import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { attemptAnything, TfwireError } from "../errors.js";
import { type Database, isBusy, openForWriting, storeError } from "./database.js";
import { batchWriter, type Columns, Row, type Table, type Write } from "./rows.js";

/** A request is in the file this soon after it is sent, at the cost of one transaction. */
const FLUSH_INTERVAL_MS = 40;
/** SQLite blocks while it waits for a lock, and so would the relay. Waiting is left to the next flush. */
const LOCK_PATIENCE_MS = 2;
/** How much is held while the file is locked. Past this, writes are dropped and the gap is marked. */
const MAX_QUEUED_BYTES = 64 * 1024 * 1024;
/** How long a finished run waits for a lock. */
const CLOSE_PATIENCE_MS = 3000;

/** Gets rows into a recording in batches. It never throws and never waits, whatever happens to the file. */
export class WriteQueue {
  /** The first thing that went wrong. Once set, some of what was queued is not in the file. */
  failure: TfwireError | undefined;
  private open: { db: Database; write: (writes: readonly Write[]) => void; inode: number } | undefined;
  private queued = new Map<Row, Write>();
  private queuedBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The sessions that a lost batch would leave a gap in. */
  private readonly sessions = new Set<Row>();

  constructor(
    readonly path: string,
    private readonly onFailure: (failure: TfwireError) => void = () => {},
  ) {}

  insert(table: Table, columns: Columns): Row {
    const row = new Row(table);
    if (table === "sessions") this.sessions.add(row);
    this.enqueue({ row, isNew: true, columns });
    return row;
  }

  /** An update to a row that is still queued becomes part of its insert, so most calls cost one statement. */
  update(row: Row, columns: Columns): void {
    const earlier = this.queued.get(row);
    this.enqueue({ row, isNew: earlier?.isNew ?? false, columns: { ...earlier?.columns, ...columns } });
  }

  async close(): Promise<void> {
    const deadline = Date.now() + CLOSE_PATIENCE_MS;
    while (!this.flush(Date.now() > deadline)) await sleep(10);
    // Once more, for the marks that a failure has just queued.
    this.flush(true);
    clearTimeout(this.timer);
    if (this.open && attemptAnything(() => statSync(this.path).ino) !== this.open.inode) {
      this.failure = new TfwireError(`${this.path} was deleted or replaced during the run`);
    }
    attemptAnything(() => this.open?.db.close());
  }

  private enqueue(write: Write): void {
    this.queued.set(write.row, write);
    const { data } = write.columns;
    if (data instanceof Uint8Array) this.queuedBytes += data.length;
    this.schedule();
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => this.flush(this.queuedBytes > MAX_QUEUED_BYTES), FLUSH_INTERVAL_MS);
  }

  /** Returns false if the file is locked and the writes are still queued. */
  private flush(isLastChance: boolean): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.queued.size === 0) return true;
    const writes = [...this.queued.values()];
    let failure: TfwireError | undefined;
    try {
      this.open ??= this.connect();
      this.open.write(writes);
      for (const { row, columns } of writes) if (columns.ended_at) this.sessions.delete(row);
    } catch (error) {
      if (isBusy(error) && !isLastChance) {
        this.schedule();
        return false;
      }
      failure = storeError(this.path, error);
    }
    [this.queued, this.queuedBytes] = [new Map(), 0];
    if (failure) this.markGap(writes, failure);
    return true;
  }

  private connect(): NonNullable<WriteQueue["open"]> {
    const db = openForWriting(this.path, LOCK_PATIENCE_MS);
    return { db, write: batchWriter(db), inode: statSync(this.path).ino };
  }

  /** Sessions and launches are small and all else hangs on them, so they are tried again, with the next batch. */
  private markGap(lost: readonly Write[], failure: TfwireError): void {
    if (!this.failure) this.onFailure(failure);
    this.failure ??= failure;
    for (const write of lost)
      if (write.row.table === "sessions" || write.row.table === "launches") this.queued.set(write.row, write);
    for (const row of this.sessions)
      this.update(row, { gap: `Some traffic is missing: ${failure.message.replace(this.path, "the recording")}.` });
    // A checkpoint lets the write-ahead log start over, which on a full disk makes room for the mark.
    attemptAnything(() => this.open?.db.pragma("wal_checkpoint(RESTART)"));
  }
}

/**
 * Several readers may update the index at once. None holds the write lock while it computes, because recorders need
 * that lock. Instead, each write first checks that what was computed still fits the index.
 */
import { INDEX_VERSION } from "./index-format.js";
import { requireRoom } from "./room.js";
import type { StoredRecording } from "./stored-recording.js";

/** The rows written in one transaction. It then takes a few milliseconds, which a recorder can wait. */
const BATCH_SIZE = 500;
/** About what the rows of one transaction take. */
const BATCH_BYTES = BATCH_SIZE * 512;

/** Another process has changed the index. The update must start again from what the index holds now. */
export class IndexConflict extends Error {
  override readonly name = "IndexConflict";
}

export function* inBatches<T>(items: Iterable<T>): Generator<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    batch.push(item);
    if (batch.length < BATCH_SIZE) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

interface IndexState {
  readonly version: unknown;
  readonly generation: string;
  readonly analysis_writes: number;
}

/**
 * Runs transactions that throw `IndexConflict` if another process has changed the index since this was made, and
 * `NoRoom` if the disk is nearly full.
 */
export class IndexWriter {
  private readonly generation: string;
  private analysisWrites: number;

  constructor(private readonly recording: StoredRecording) {
    const state = this.readState();
    this.generation = state.generation;
    this.analysisWrites = state.analysis_writes;
  }

  /**
   * For facts and secrets, which every reader computes alike. It fails only if the index was replaced, as by `prune`.
   */
  writeFacts(write: () => void): void {
    requireRoom(this.recording.db, BATCH_BYTES);
    const transaction = this.recording.db.transaction(() => {
      if (this.readState().generation !== this.generation) throw new IndexConflict();
      write();
    });
    transaction.immediate();
  }

  /** For stories and findings. It also fails if another reader has written any, since those may be newer. */
  writeAnalysis(write: () => void): void {
    requireRoom(this.recording.db, BATCH_BYTES);
    const transaction = this.recording.db.transaction(() => {
      this.requireUnchanged();
      write();
      this.recording.sql("UPDATE index_state SET analysis_writes = analysis_writes + 1").run();
    });
    transaction.immediate();
    this.analysisWrites++;
  }

  /** Runs `read` on one consistent view of the file. It fails as `writeAnalysis` would, and blocks no writer. */
  read<T>(read: () => T): T {
    const transaction = this.recording.db.transaction(() => {
      this.requireUnchanged();
      return read();
    });
    return transaction();
  }

  private requireUnchanged(): void {
    const state = this.readState();
    if (state.generation !== this.generation || state.analysis_writes !== this.analysisWrites)
      throw new IndexConflict();
  }

  private readState(): IndexState {
    // No columns are named, because another version of tfwire may have replaced the table with its own.
    const state = this.recording.sql<IndexState>("SELECT * FROM index_state").get();
    if (state?.version !== INDEX_VERSION) throw new IndexConflict();
    return state;
  }
}

import { statSync } from "node:fs";
import { isHeaderOnly, type OpenOptions, openIndexed, openStored } from "../../src/fixture/open.js";
import { updateIndex } from "../../src/store/indexer.js";
import type { StoredRecording } from "../../src/store/stored-recording.js";
import { tryOrLog } from "../../src/system/debug.js";

/** Copying a recording into memory blocks the UI. So the pause before the next copy is this many times as long. */
const COPY_PAUSE_FACTOR = 8;

/** Text that changes when a recording is written to. Writes go to its write-ahead log, while it has one. */
function writeStamp(path: string): string {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  const stats = log?.size ? log : statSync(path, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

/** Keeps a recording or a fixture open, though the file may not exist yet, and may be deleted or replaced. */
export class RecordingFile {
  stored: StoredRecording | undefined;
  /** Whether the index cannot be kept in the file, so that a copy in memory is shown. */
  needsCopy = false;
  /** Identifies the open file. */
  private inode: number | undefined;
  /** The `writeStamp` of the file when it was last copied, and the earliest time for the next copy. */
  private lastCopy: { stamp: string; nextAt: number } | undefined;

  constructor(
    private readonly path: string,
    private readonly options: OpenOptions,
  ) {}

  /** Stores the files and the public values that the user gave in the recording, where the indexer finds them. */
  async addGiven(): Promise<void> {
    const { files = [], secrets } = this.options;
    if (files.length === 0 && !secrets?.publicValues?.length) return;
    const indexed = await openIndexed(this.path, { files, secrets });
    this.needsCopy = indexed.db.memory;
    indexed.close();
  }

  /** Opens the file again if that is due. Says whether `stored` is now that of another file, or a newer copy of the same. */
  async refresh(): Promise<"replaced" | "copied" | "unchanged"> {
    const stats = tryOrLog("look for the recording", () => statSync(this.path, { throwIfNoEntry: false }));
    // A file with no tables counts as missing: a recorder has only just created it.
    const inode = stats?.size && !isHeaderOnly(this.path) ? stats.ino : undefined;
    const isSameFile = inode === this.inode;
    if (isSameFile && !this.isCopyDue()) return "unchanged";
    // The disk may have room for a new file's index.
    if (inode === undefined) this.needsCopy = false;
    const opened = inode === undefined ? undefined : await this.open();
    this.stored?.close();
    this.stored = opened;
    this.inode = inode;
    return isSameFile ? "copied" : "replaced";
  }

  private isCopyDue(): boolean {
    const { stored, lastCopy } = this;
    if (!this.needsCopy || stored?.kind !== "recording") return false;
    if (!stored.db.memory || !lastCopy) return true;
    return Date.now() >= lastCopy.nextAt && writeStamp(stored.path) !== lastCopy.stamp;
  }

  private async open(): Promise<StoredRecording> {
    const { path } = this;
    const { files } = this.options;
    const startedAt = Date.now();
    const stamp = writeStamp(path);
    const opened = this.needsCopy ? await openIndexed(path, { files }, { inMemory: true }) : await openStored(path);
    if (!opened.db.memory) return opened;
    // A fixture, or a copy of a recording, is in this process's memory, so it has to be indexed here.
    updateIndex(opened);
    this.needsCopy = true;
    this.lastCopy = { stamp, nextAt: Date.now() + (Date.now() - startedAt) * COPY_PAUSE_FACTOR };
    return opened;
  }
}

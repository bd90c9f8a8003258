import { closeSync, openSync, readSync, statSync, truncateSync } from "node:fs";
import { splitEntries } from "../../protocol/test-log.js";

/** The most that is parsed at once. A log of the user's can be far larger, with the entries of earlier runs. */
const MAX_READ_BYTES = 64 * 1024 * 1024;

/** A log file that other processes append to, one whole entry at a time. */
export class LogFile {
  private position = 0;

  constructor(private readonly path: string) {}

  /** The entries that were added since the last call. There are none if the path is a terminal or a pipe. */
  readNew(): string[] {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size === this.position) return [];
    // A file that has become shorter was emptied or replaced.
    if (stats.size < this.position) this.position = 0;
    const start = Math.max(this.position, stats.size - MAX_READ_BYTES);
    const data = this.read(start, stats.size - start);
    const wholeLines = data.subarray(0, data.lastIndexOf("\n") + 1);
    this.position = start + wholeLines.length;
    return splitEntries(wholeLines.toString());
  }

  /** Empties the file if all of it has been read. The writers append, so they go on at its start. */
  empty(): void {
    if (statSync(this.path).size !== this.position) return;
    truncateSync(this.path);
    this.position = 0;
  }

  private read(start: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    const descriptor = openSync(this.path, "r");
    try {
      return buffer.subarray(0, readSync(descriptor, buffer, 0, length, start));
    } finally {
      closeSync(descriptor);
    }
  }
}

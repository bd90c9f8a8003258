import { closeSync, ftruncateSync, openSync, readSync } from "node:fs";
import { attemptAnything } from "../errors.js";
import type { OutputLog } from "./output-log.js";

/** One read. Small enough that compressing it never holds the relay up for long. */
const piece = Buffer.allocUnsafe(1024 * 1024);

/** A file that a provider appends its output to. Unlike a pipe, it never makes the provider wait for us. */
export class Spool {
  private readonly file: number;
  private position = 0;

  constructor(
    path: string,
    private readonly log: OutputLog,
  ) {
    this.file = openSync(path, "a+");
  }

  /** Up to `limit` bytes from the start. */
  head(limit: number): Buffer {
    return Buffer.from(piece.subarray(0, readSync(this.file, piece, 0, limit, 0)));
  }

  /** Moves at most `pieces` pieces of what is new into the log. */
  drain(pieces: number): void {
    // Nothing more is kept, so nothing more need fill the disk.
    if (this.log.isFull) attemptAnything(() => ftruncateSync(this.file));
    for (let left = pieces, length = piece.length; left > 0 && length === piece.length && !this.log.isFull; left--) {
      length = readSync(this.file, piece, 0, piece.length, this.position);
      this.position += length;
      if (length > 0) this.log.write(piece.subarray(0, length));
    }
  }

  close(): void {
    this.drain(Number.POSITIVE_INFINITY);
    this.log.close();
    closeSync(this.file);
  }
}

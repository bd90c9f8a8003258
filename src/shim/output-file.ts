import { closeSync, ftruncateSync, openSync, readSync } from "node:fs";
import type { OutputLines } from "../proxy/output-lines.js";
import { tryOrLog } from "../system/debug.js";

/** The size of one read. It is small enough that compressing it does not hold up traffic for long. */
const READ_BYTES = 1024 * 1024;
const readBuffer = Buffer.allocUnsafe(READ_BYTES);

/** A file that a shim has a provider append its output to. Unlike a pipe, it never makes the provider wait. */
export class OutputFile {
  private readonly descriptor: number;
  private position = 0;

  constructor(
    path: string,
    private readonly lines: Pick<OutputLines, "write" | "isFull">,
  ) {
    this.descriptor = openSync(path, "a+");
  }

  /** Up to `limit` bytes from the start of the file. */
  head(limit: number): Buffer {
    const length = readSync(this.descriptor, readBuffer, 0, limit, 0);
    return Buffer.from(readBuffer.subarray(0, length));
  }

  /** Passes on about `maxBytes` of what the provider has written since the last call. */
  readNew(maxBytes: number): void {
    // Output past the limit is dropped, so it need not fill the disk either.
    if (this.lines.isFull) this.empty();
    const stopAt = this.position + maxBytes;
    while (this.position < stopAt && !this.lines.isFull) {
      const length = readSync(this.descriptor, readBuffer, 0, READ_BYTES, this.position);
      this.position += length;
      if (length > 0) this.lines.write(readBuffer.subarray(0, length));
      if (length < READ_BYTES) return;
    }
  }

  /** The provider appends, so it goes on at the start of the file. */
  empty(): void {
    tryOrLog("empty a provider's output file", () => ftruncateSync(this.descriptor));
    this.position = 0;
  }

  close(): void {
    this.readNew(Number.POSITIVE_INFINITY);
    closeSync(this.descriptor);
  }
}

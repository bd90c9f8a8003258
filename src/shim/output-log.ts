import type { OutputStream } from "../model/records.js";
import type { LaunchWriter } from "../store/writer.js";

/** What is kept of one stream of one launch. A plan of 1,000 resources logs 81 MB. */
export const MAX_OUTPUT_BYTES = 2 * 1024 ** 3;
/** A line this long is stored in pieces rather than held back for its end. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;

/** Stores what a provider prints, in runs of whole lines. */
export class OutputLog {
  private held: Buffer = Buffer.alloc(0);
  private total = 0;

  constructor(
    private readonly launch: LaunchWriter,
    private readonly stream: OutputStream,
  ) {}

  get isFull(): boolean {
    return this.total > MAX_OUTPUT_BYTES;
  }

  /** `data` may be reused by the caller afterwards. */
  write(data: Buffer): void {
    if (this.isFull) return;
    this.total += data.length;
    if (this.isFull)
      this.launch.session.markGap(
        `${this.launch.provider} printed more than ${MAX_OUTPUT_BYTES} bytes on ${this.stream}; the rest was not kept.`,
      );
    const all = this.held.length > 0 ? Buffer.concat([this.held, data]) : data;
    const end = all.lastIndexOf("\n") + 1 || (all.length > MAX_LINE_BYTES ? all.length : 0);
    if (end > 0) this.launch.output(this.stream, all.subarray(0, end));
    this.held = Buffer.from(all.subarray(end));
  }

  close(): void {
    if (this.held.length > 0) this.launch.output(this.stream, this.held);
    this.held = Buffer.alloc(0);
  }
}

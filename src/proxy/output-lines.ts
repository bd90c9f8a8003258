import type { OutputStream } from "../model/records.js";
import type { LiveLaunch } from "./addon.js";
import type { Hooks } from "./hooks.js";

/** The most that addons are given of one stream of one launch. A plan of 1,000 resources logs 81 MB. */
export const MAX_OUTPUT_BYTES = 2 * 1024 ** 3;
/** A line that grows longer than this is passed on in pieces, without waiting for its end. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;

const NOTHING = Buffer.alloc(0);

/** Passes what a provider prints on one stream to addons, in runs of whole lines. */
export class OutputLines {
  private unfinishedLine: Buffer = NOTHING;
  private totalBytes = 0;

  constructor(
    private readonly hooks: Pick<Hooks, "emit">,
    private readonly launch: LiveLaunch,
    private readonly stream: OutputStream,
  ) {}

  /** Whether the limit has been reached, so that further output is dropped. */
  get isFull(): boolean {
    return this.totalBytes > MAX_OUTPUT_BYTES;
  }

  /** The caller may reuse `data` afterwards. */
  write(data: Buffer): void {
    if (this.isFull) return;
    const { hooks, launch, stream } = this;
    this.totalBytes += data.length;
    if (this.isFull) {
      const gap = `${launch.provider} printed more than ${MAX_OUTPUT_BYTES} bytes on ${stream}; the rest was not kept.`;
      hooks.emit("trafficMissed", gap);
    }
    const text = this.unfinishedLine.length > 0 ? Buffer.concat([this.unfinishedLine, data]) : data;
    let end = text.lastIndexOf("\n") + 1;
    if (end === 0 && text.length > MAX_LINE_BYTES) end = text.length;
    if (end > 0) hooks.emit("outputPrinted", launch, stream, text.subarray(0, end));
    this.unfinishedLine = Buffer.from(text.subarray(end));
  }

  /** Passes on a last line that has no newline. */
  close(): void {
    if (this.unfinishedLine.length > 0) this.hooks.emit("outputPrinted", this.launch, this.stream, this.unfinishedLine);
    this.unfinishedLine = NOTHING;
  }
}

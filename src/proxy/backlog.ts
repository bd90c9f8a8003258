/** Parsing in batches costs far less CPU time than parsing each chunk, and the UI still sees a call promptly. */
const FLUSH_INTERVAL_MS = 40;
/** The most traffic that waits to be parsed. More than this is parsed at once, so memory stays bounded. */
const MAX_WAITING_BYTES = 1024 * 1024;

/**
 * The parsing that the splice has put off so that bytes can pass first. All connections of a recorder share one
 * backlog, which keeps their calls in the order in which they happened.
 */
export class Backlog {
  private tasks: (() => void)[] = [];
  private waitingBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private isFlushing = false;

  /** `bytes` is how much memory the task holds. It must not throw. */
  add(bytes: number, task: () => void): void {
    this.tasks.push(task);
    this.waitingBytes += bytes;
    if (this.waitingBytes > MAX_WAITING_BYTES) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), FLUSH_INTERVAL_MS);
  }

  /** Runs all the waiting tasks. It does nothing when one of those tasks calls it. */
  flush(): void {
    if (this.isFlushing || this.tasks.length === 0) return;
    this.isFlushing = true;
    try {
      for (const task of this.tasks) task();
    } finally {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.tasks = [];
      this.waitingBytes = 0;
      this.isFlushing = false;
    }
  }
}

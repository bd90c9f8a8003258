/** The clock, and ways to wait. */
import type { Duplex } from "node:stream";

/** Milliseconds since the epoch, with a fraction. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** The result of `promise`, or undefined if it takes longer than `timeoutMs`. */
export async function within<T>(timeoutMs: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), timeoutMs);
  });
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}

/** Resolves once a socket or stream is closed, which it may be already. Unlike `events.once`, it never rejects. */
export function whenClosed(stream: Duplex): Promise<void> {
  if (stream.destroyed) return Promise.resolve();
  return new Promise((resolve) => stream.once("close", () => resolve()));
}

/** Something that happens once, and can be waited for. */
export class Latch {
  private resolve: (() => void) | undefined;
  readonly opened = new Promise<void>((resolve) => {
    this.resolve = resolve;
  });

  isOpen = false;

  open(): void {
    this.isOpen = true;
    this.resolve?.();
  }
}

/** The clock, and ways to wait. */
import type { Duplex } from "node:stream";
import { sum } from "../collections.js";
import { TfwireError } from "../errors.js";

/** Node's timers take no more than this. It is almost 25 days. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

const MS_PER_UNIT: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const TIME_PART = /(\d{1,15}(?:\.\d{1,15})?)(ms|s|m|h)/gy;

/** Reads a time as Terraform's `timeouts` have it, such as `500ms` or `1m30s`, in milliseconds. */
export function parseTime(text: string): number {
  const parts = [...text.matchAll(TIME_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text) {
    throw new TfwireError(`${JSON.stringify(text)} is not a time`, "Write it like 500ms, 30s or 1m30s.");
  }
  const milliseconds = sum(parts.map(([, amount, unit = ""]) => Number(amount) * (MS_PER_UNIT[unit] ?? 0)));
  if (milliseconds > MAX_DELAY_MS) throw new TfwireError(`${text} is longer than the limit of ${MAX_DELAY_MS}ms`);
  return milliseconds;
}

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

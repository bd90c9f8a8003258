import { hash } from "node:crypto";

/** Choices that depend only on a seed. A provider can make the same ones again when core repeats a call. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  /** Choices of their own, which do not depend on how many this has made. */
  fork(name: string) {
    return new Random(`${this.seed}/${name}`);
  }

  below(limit: number) {
    return hash("sha1", `${this.seed} ${this.drawn++}`, "buffer").readUInt32BE() % limit;
  }

  chance(percent: number) {
    return this.below(100) < percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** From `min` to `max` results of `make`. */
  several<T>(min: number, max: number, make: (index: number) => T): T[] {
    return Array.from({ length: min + this.below(max - min + 1) }, (_, index) => make(index));
  }
}

import { hash } from "node:crypto";

/** Random choices that are the same for the same seed. */
export class Random {
  private count = 0;

  constructor(private readonly seed: number) {}

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return hash("sha1", `${this.seed} ${this.count++}`, "buffer").readUInt32BE() % limit;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const keyed = items.map((item) => ({ item, key: this.below(2 ** 32) }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}

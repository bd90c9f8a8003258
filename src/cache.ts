import { LRUCache } from "lru-cache";

/** Remembers the `capacity` most recently used results of a computation. A result may be undefined. */
export class Cache<K extends string | number, V> {
  private readonly results: LRUCache<K, { readonly value: V }>;

  constructor(capacity: number) {
    this.results = new LRUCache({ max: capacity });
  }

  /** The remembered result for `key`, or else the result of `compute`. */
  get(key: K, compute: () => V): V {
    const known = this.results.get(key);
    if (known) return known.value;
    const value = compute();
    this.results.set(key, { value });
    return value;
  }

  clear(): void {
    this.results.clear();
  }
}

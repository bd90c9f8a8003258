/** The entry for `key`, which `create` makes on first use. */
export function ensure<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}

export function append<K, V>(map: Map<K, V[]>, key: K, item: V): void {
  ensure(map, key, (): V[] => []).push(item);
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The only item, if there is exactly one. */
export function only<T>(items: readonly T[] | undefined): T | undefined {
  return items?.length === 1 ? items[0] : undefined;
}

/** The first item with the lowest score. */
export function minBy<T>(items: Iterable<T>, score: (item: T) => number): T | undefined {
  let best: T | undefined;
  let lowest = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const value = score(item);
    if (value < lowest) {
      best = item;
      lowest = value;
    }
  }
  return best;
}

export function sum(numbers: Iterable<number>): number {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

/** Orders text by code unit, so that output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The nearest number from `lowest` to `highest`. If those two cross, `lowest` wins. */
export function clamp(number: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(number, highest));
}

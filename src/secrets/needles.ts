import { append } from "../collections.js";

/** Shorter text turns up by chance, so it is not searched for. */
export const MIN_SEARCH_LENGTH = 6;

export interface Hit<T> {
  readonly start: number;
  readonly end: number;
  readonly found: T;
}

const BASE = 257;
const OUTGOING_WEIGHT = Array.from({ length: MIN_SEARCH_LENGTH }).reduce<number>((power) => Math.imul(power, BASE), 1);
const FILTER_MASK = 2 ** 18 - 1;

/** How far back from the end of a hit another one may start. */
const MAX_OVERLAP = 4096;

/** The hash of the window that ends before `end`. */
function windowHash(text: string, end: number): number {
  let hash = 0;
  for (let at = Math.max(0, end - MIN_SEARCH_LENGTH); at < end; at++)
    hash = (Math.imul(hash, BASE) + text.charCodeAt(at)) | 0;
  return hash;
}

/** Finds any of many strings in one pass, by a rolling hash of their first characters. */
export class Needles<T> {
  private readonly byPrefix = new Map<number, { text: string; found: T }[]>();
  private readonly texts = new Set<string>();
  /** Rules out most positions without a Map lookup. */
  private readonly filter = new Uint8Array(FILTER_MASK + 1);

  /** The first addition of a text wins. */
  add(text: string, found: T): void {
    if (text.length < MIN_SEARCH_LENGTH || this.texts.has(text)) return;
    const hash = windowHash(text, MIN_SEARCH_LENGTH);
    this.texts.add(text);
    this.filter[hash & FILTER_MASK] = 1;
    append(this.byPrefix, hash, { text, found });
  }

  /** Occurrences in order. They may overlap, but none lies wholly inside another. */
  find(haystack: string): Hit<T>[] {
    const hits: Hit<T>[] = [];
    let [hash, covered] = [0, 0];
    for (let at = 0; this.texts.size > 0 && at < haystack.length && covered < haystack.length; at++) {
      const start = at - MIN_SEARCH_LENGTH + 1;
      const outgoing = start > 0 ? Math.imul(haystack.charCodeAt(start - 1), OUTGOING_WEIGHT) : 0;
      hash = (Math.imul(hash, BASE) + haystack.charCodeAt(at) - outgoing) | 0;
      if (start < 0 || this.filter[hash & FILTER_MASK] === 0) continue;

      let longest: Hit<T> | undefined;
      for (const { text, found } of this.byPrefix.get(hash) ?? []) {
        const end = start + text.length;
        // The last character first: keys share long prefixes.
        if (end > covered && haystack[end - 1] === text.at(-1) && haystack.startsWith(text, start)) {
          [longest, covered] = [{ start, end, found }, end];
        }
      }
      if (!longest) continue;
      hits.push(longest);
      // A long needle that repeats itself would otherwise be compared again at every period.
      if (longest.end - start > MAX_OVERLAP)
        [at, hash] = [longest.end - MAX_OVERLAP - 1, windowHash(haystack, longest.end - MAX_OVERLAP)];
    }
    return hits;
  }
}

/** Searching one text (the haystack) for many strings (the needles) at once, by the Rabin-Karp method. */
import { ensure } from "../collections.js";

/** Shorter text turns up by chance, so it is not searched for. This is also the width of the rolling hash's window. */
export const MIN_SEARCH_LENGTH = 6;

/** A range of a text, and what was found there. */
export interface Hit<T> {
  readonly start: number;
  readonly end: number;
  readonly found: T;
}

const HASH_BASE = 257;
/** The factor that a character has in the hash when it leaves the window: the base to the power of the width. */
const LEAVING_FACTOR = Number(BigInt.asIntN(32, BigInt(HASH_BASE) ** BigInt(MIN_SEARCH_LENGTH)));
const HASH_FILTER_MASK = 2 ** 18 - 1;

/** How far before the end of one hit the next one may start. */
const MAX_OVERLAP_LENGTH = 4096;

/** Up to this many needles are compared with the haystack one by one, which is quicker than a Map lookup. */
const MAX_NEEDLES_COMPARED = 8;

/** The hash of the window that ends just before `end`. */
function windowHash(text: string, end: number): number {
  let hash = 0;
  for (let at = Math.max(0, end - MIN_SEARCH_LENGTH); at < end; at++) {
    hash = (Math.imul(hash, HASH_BASE) + text.charCodeAt(at)) | 0;
  }
  return hash;
}

/** Needles of one length whose first window has one hash, by their text. */
type NeedleGroup<T> = Map<string, { readonly found: T }>;

function needleBetween<T>(
  group: NeedleGroup<T>,
  haystack: string,
  start: number,
  end: number,
): { found: T } | undefined {
  if (group.size > MAX_NEEDLES_COMPARED) return group.get(haystack.slice(start, end));
  for (const [text, needle] of group) {
    // The last character is compared first, because keys and tokens often share a long prefix.
    if (haystack[end - 1] === text.at(-1) && haystack.startsWith(text, start)) return needle;
  }
  return undefined;
}

/** Finds any of many strings in one pass, by a rolling hash of their first characters. */
export class Needles<T> {
  private readonly groupsByHashAndLength = new Map<number, Map<number, NeedleGroup<T>>>();
  /** Has a 1 at the low bits of each needle's hash. It rules out most positions without a Map lookup. */
  private readonly hashFilter = new Uint8Array(HASH_FILTER_MASK + 1);

  get isEmpty(): boolean {
    return this.groupsByHashAndLength.size === 0;
  }

  /** Adds a needle, and what its hits report. Text that is too short, or was added before, is ignored. */
  add(text: string, found: T): void {
    if (text.length < MIN_SEARCH_LENGTH) return;
    const hash = windowHash(text, MIN_SEARCH_LENGTH);
    this.hashFilter[hash & HASH_FILTER_MASK] = 1;
    const groupsByLength = ensure(this.groupsByHashAndLength, hash, () => new Map<number, NeedleGroup<T>>());
    const group = ensure(groupsByLength, text.length, (): NeedleGroup<T> => new Map());
    if (!group.has(text)) group.set(text, { found });
  }

  /** The occurrences of the needles, in order. They may overlap, but none lies wholly inside another. */
  find(haystack: string): Hit<T>[] {
    const hits: Hit<T>[] = [];
    if (this.isEmpty) return hits;
    let hash = 0;
    let coveredTo = 0;
    for (let at = 0; at < haystack.length && coveredTo < haystack.length; at++) {
      const start = at - MIN_SEARCH_LENGTH + 1;
      const leaving = start > 0 ? Math.imul(haystack.charCodeAt(start - 1), LEAVING_FACTOR) : 0;
      hash = (Math.imul(hash, HASH_BASE) + haystack.charCodeAt(at) - leaving) | 0;
      if (start < 0 || this.hashFilter[hash & HASH_FILTER_MASK] === 0) continue;

      const hit = this.longestHitAt(haystack, start, hash, coveredTo);
      if (!hit) continue;
      hits.push(hit);
      coveredTo = hit.end;
      // Skip most of a long hit. A needle that repeats itself would otherwise be compared again at each repetition.
      if (hit.end - start > MAX_OVERLAP_LENGTH) {
        const resumeAt = hit.end - MAX_OVERLAP_LENGTH;
        hash = windowHash(haystack, resumeAt);
        at = resumeAt - 1;
      }
    }
    return hits;
  }

  /** The longest needle that starts at `start` and ends after `coveredTo`. */
  private longestHitAt(haystack: string, start: number, hash: number, coveredTo: number): Hit<T> | undefined {
    let longest: Hit<T> | undefined;
    for (const [length, group] of this.groupsByHashAndLength.get(hash) ?? []) {
      const end = start + length;
      if (end <= (longest?.end ?? coveredTo) || end > haystack.length) continue;
      const needle = needleBetween(group, haystack, start, end);
      if (needle) longest = { start, end, found: needle.found };
    }
    return longest;
  }
}

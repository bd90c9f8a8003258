/** Finds known secrets, and text with the shape of a secret, inside other text. */
import { Cache } from "../cache.js";
import { hasInvalidBytes, replaceInvalidBytes, textOfBytes } from "../values/text.js";
import type { Part } from "../values/value.js";
import { countLeading } from "./binary-search.js";
import { fromBinary, toBinary } from "./encodings.js";
import { type Hit, Needles } from "./needles.js";
import { findSecrets, type KnownSecrets } from "./scanner.js";
import { findShapes, type Shape } from "./shapes.js";

/** Gives the template for text that the search has found to be secret. */
export type NewSecret = (text: string, reason: string) => readonly Part[] | undefined;

/** The reason for text that is masked whole, because it cannot be rebuilt from the secret in it. */
export const HOLDS_SECRET = "holds a secret";

const CACHED_SHORT_TEXTS = 20_000;
/** Only a few long texts are cached, to save memory. That is enough for one call, which repeats its values. */
const CACHED_LONG_TEXTS = 4;
const MAX_SHORT_TEXT_LENGTH = 4096;

/** Whether a range lies inside one of `hits`, whose starts and ends must both be in ascending order. */
function isInsideAny(range: Hit<unknown>, hits: readonly Hit<unknown>[]): boolean {
  const startedBefore = countLeading(hits, ({ start }) => start <= range.start);
  const nearest = hits[startedBefore - 1];
  return nearest !== undefined && nearest.end >= range.end;
}

export class SecretSearch implements KnownSecrets {
  private readonly needles = new Needles<readonly Part[]>();
  private readonly shortTemplates = new Cache<string, Part[] | undefined>(CACHED_SHORT_TEXTS);
  private readonly longTemplates = new Cache<string, Part[] | undefined>(CACHED_LONG_TEXTS);

  constructor(
    private readonly shapes: readonly Shape[],
    private readonly newSecret: NewSecret,
  ) {}

  get isEmpty(): boolean {
    return this.needles.isEmpty;
  }

  /** Adds a binary string to search for. Its first template is the one that counts. Do not call this after `find`. */
  add(binary: string, template: readonly Part[]): void {
    this.needles.add(binary, template);
  }

  /** The template of text that holds secrets, or undefined if it holds none. */
  find(text: string): Part[] | undefined {
    const cache = text.length > MAX_SHORT_TEXT_LENGTH ? this.longTemplates : this.shortTemplates;
    return cache.get(text, () => this.findInBinary(toBinary(text)) ?? this.findAsInState(text));
  }

  /** Like `find`, for a binary string. It remembers nothing. */
  findInBinary(binary: string): Part[] | undefined {
    return findSecrets(binary, this);
  }

  searchPlain(binary: string, isText: boolean): Hit<readonly Part[]>[] {
    const knownHits = this.needles.find(binary);
    if (!isText) return knownHits;
    const newHits = findShapes(binary, this.shapes)
      .filter((hit) => !isInsideAny(hit, knownHits))
      .flatMap(({ start, end, found: reason }) => {
        const found = this.newSecret(textOfBytes(fromBinary(binary.slice(start, end))), reason);
        return found ? [{ start, end, found }] : [];
      });
    return [...knownHits, ...newHits];
  }

  maskWhole(binary: string): readonly Part[] {
    const text = textOfBytes(fromBinary(binary));
    return this.newSecret(text, HOLDS_SECRET) ?? [text];
  }

  /** A secret that is known only from state has lost its invalid bytes. Text that holds it with them is masked whole. */
  private findAsInState(text: string): Part[] | undefined {
    const holdsSecret = hasInvalidBytes(text) && this.find(replaceInvalidBytes(text)) !== undefined;
    return holdsSecret ? [...this.maskWhole(toBinary(text))] : undefined;
  }
}

/** The words, such as names and ids, by which a log line can be told to be about one call and not about another. */
import type { LogEntry } from "../protocol/log-lines.js";
import { forEachLeaf } from "../values/value.js";
import type { DecodedCall } from "./records.js";

const WORD = /[\p{L}\p{N}_-]{3,}/gu;
/** A shorter number is too likely to be a size, a duration or a status that is the same by chance. */
const SHORT_NUMBER = /^[\d_-]{1,7}$/;
/** The fields that the logging libraries fill in. Those about HTTP hold the provider's traffic, and are not among them. */
const LIBRARY_FIELD = /^(?:@|tf_(?!http_))/;

export function wordsIn(text: string): string[] {
  return (text.match(WORD) ?? []).filter((word) => !SHORT_NUMBER.test(word));
}

export function wordsOfLine({ message, fields }: LogEntry): string[] {
  const values = Object.entries(fields).flatMap(([name, value]) => (LIBRARY_FIELD.test(name) ? [] : [value]));
  const texts = values.map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  return wordsIn([message, ...texts].join(" "));
}

/** The words in the strings of a call's request and response. */
export function wordsOfCall({ request, response }: DecodedCall): string[] {
  const texts: string[] = [];
  for (const message of [...request, ...response]) {
    forEachLeaf(message, (leaf) => {
      if (leaf.kind === "string") texts.push(leaf.value);
    });
  }
  return wordsIn(texts.join(" "));
}

/** For each word that only one of `owners` has, that owner. */
export function soleOwners<Owner>(
  owners: readonly Owner[],
  wordsOf: (owner: Owner) => readonly string[],
): Map<string, Owner> {
  const sole = new Map<string, Owner>();
  const seen = new Set<string>();
  for (const owner of owners) {
    for (const word of new Set(wordsOf(owner))) {
      if (seen.has(word)) sole.delete(word);
      else sole.set(word, owner);
      seen.add(word);
    }
  }
  return sole;
}

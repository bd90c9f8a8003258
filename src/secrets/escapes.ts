/** Undoing the escape sequences in a binary string, while keeping track of where each character came from. */
import { countLeading } from "./binary-search.js";
import { toBinary } from "./encodings.js";

/** A way of escaping characters in text. */
export interface Escaping {
  /** The family of `ENCODINGS` that may have produced it. */
  readonly family: string;
  /** Matches one escape sequence. */
  readonly pattern: RegExp;
  readonly unescape: (sequence: string) => string;
}

const CONTROL_ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

function byteFromHex(digits: string): string {
  return String.fromCharCode(Number.parseInt(digits, 16));
}

function unescapeBackslash(sequence: string): string {
  const letter = sequence.charAt(1);
  if (letter === "u") return toBinary(String(JSON.parse(`"${sequence}"`)));
  if (letter === "x") return byteFromHex(sequence.slice(2));
  return CONTROL_ESCAPES[letter] ?? letter;
}

function unescapeUrl(sequence: string): string {
  return sequence === "+" ? " " : byteFromHex(sequence.slice(1));
}

export const ESCAPINGS: readonly Escaping[] = [
  // JSON's escapes, with a surrogate pair taken as one, and also the `\x41` and `\'` of other languages.
  {
    family: "json",
    pattern: /\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\["'\\/bfnrt]/g,
    unescape: unescapeBackslash,
  },
  // A plus sign is literal in a URL's path and means a space in its query, so both are tried.
  { family: "url", pattern: /%[\da-fA-F]{2}/g, unescape: unescapeUrl },
  { family: "url", pattern: /%[\da-fA-F]{2}|\+/g, unescape: unescapeUrl },
  // The line breaks in base64 that is wrapped.
  { family: "wrap", pattern: /\r?\n(?<=[A-Za-z0-9+/]{60}\r?\n)(?=[A-Za-z0-9+/])/g, unescape: () => "" },
];

export interface Unescaped {
  readonly text: string;
  /** Converts an offset in `text` to the offset in the escaped text that it came from. */
  readonly origin: (offset: number) => number;
}

/** `source` with its escapes undone, or undefined if it has none. */
export function undoEscapes(source: string, escaping: Escaping): Unescaped | undefined {
  // For each escape: where its replacement ends in the result, and how much shorter the result is by then.
  const ends: number[] = [];
  const shifts: number[] = [];
  const text = source.replace(escaping.pattern, (sequence: string, offset: number) => {
    const plain = escaping.unescape(sequence);
    const shift = (shifts.at(-1) ?? 0) + sequence.length - plain.length;
    ends.push(offset + sequence.length - shift);
    shifts.push(shift);
    return plain;
  });
  if (ends.length === 0) return undefined;

  const origin = (offset: number): number => {
    const escapesBefore = countLeading(ends, (end) => end <= offset);
    return offset + (shifts[escapesBefore - 1] ?? 0);
  };
  return { text, origin };
}

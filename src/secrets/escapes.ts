import { toBinary } from "./encodings.js";

/** A way of escaping characters in text. */
export interface Escaping {
  /** The prefix of the encodings that may have produced it. */
  readonly family: string;
  readonly pattern: RegExp;
  readonly unescape: (sequence: string) => string;
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

const hexByte = (digits: string): string => String.fromCharCode(Number.parseInt(digits, 16));

function unescapeBackslash(sequence: string): string {
  const letter = sequence.charAt(1);
  if (letter === "u") return toBinary(String(JSON.parse(`"${sequence}"`)));
  return letter === "x" ? hexByte(sequence.slice(2)) : (SHORT_ESCAPES[letter] ?? letter);
}

export const ESCAPINGS: readonly Escaping[] = [
  {
    family: "json",
    pattern: /\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\["'\\/bfnrt]/g,
    unescape: unescapeBackslash,
  },
  { family: "url", pattern: /%[\da-fA-F]{2}/g, unescape: (sequence) => hexByte(sequence.slice(1)) },
  {
    family: "url",
    pattern: /%[\da-fA-F]{2}|\+/g,
    unescape: (sequence) => (sequence === "+" ? " " : hexByte(sequence.slice(1))),
  },
  // Base64 broken into lines.
  { family: "wrap", pattern: /\r?\n(?<=[A-Za-z0-9+/]{60}\r?\n)(?=[A-Za-z0-9+/])/g, unescape: () => "" },
];

export interface Unescaped {
  readonly text: string;
  /** The offset in the escaped text that an offset in `text` came from. */
  readonly origin: (offset: number) => number;
}

/** `source` with its escapes undone, or undefined if it has none. */
export function undoEscapes(source: string, { pattern, unescape: undo }: Escaping): Unescaped | undefined {
  const ends: number[] = [];
  const shifts: number[] = [];
  const text = source.replace(pattern, (sequence: string, offset: number) => {
    const plain = undo(sequence);
    const shift = (shifts.at(-1) ?? 0) + sequence.length - plain.length;
    ends.push(offset + sequence.length - shift);
    shifts.push(shift);
    return plain;
  });
  const origin = (offset: number): number => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((ends[middle] as number) <= offset) low = middle + 1;
      else high = middle;
    }
    return offset + (shifts[low - 1] ?? 0);
  };
  return ends.length > 0 ? { text, origin } : undefined;
}

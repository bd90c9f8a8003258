/**
 * The JSON parser builds a string by appending a piece for each escape, which takes many times its size in memory. So long
 * strings are taken out of the text first, and read by `JSON.parse`.
 */
import { attempt } from "../errors.js";

const MIN_LONG_LITERAL_LENGTH = 64 * 1024;

export interface ShortenedJson {
  /** The text with `""` in place of each long string. Its lines are those of the original. */
  readonly text: string;
  /** By the offset of their `""`. */
  readonly longStrings: ReadonlyMap<number, string>;
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === "\\") start--;
  return (at - start) % 2 === 1;
}

/** The offset after the string or comment that `opening` starts, or the end of the text if it is not closed. */
function endOf(text: string, start: number, opening: string): number {
  const closing = { '"': '"', "//": "\n" }[opening] ?? "*/";
  let at = text.indexOf(closing, start + opening.length);
  while (closing === '"' && at >= 0 && isEscaped(text, at)) at = text.indexOf(closing, at + 1);
  return at < 0 ? text.length : at + closing.length;
}

export function withoutLongStrings(source: string): ShortenedJson {
  const longStrings = new Map<number, string>();
  if (source.length < MIN_LONG_LITERAL_LENGTH) return { text: source, longStrings };
  let text = "";
  let copiedUpTo = 0;
  const openings = /"|\/[/*]/g;
  for (let match = openings.exec(source); match; match = openings.exec(source)) {
    const start = match.index;
    const end = endOf(source, start, match[0]);
    openings.lastIndex = end;
    if (match[0] !== '"' || end - start < MIN_LONG_LITERAL_LENGTH) continue;
    // A string that is not valid stays, so that the parser reports it.
    const content = attempt([SyntaxError], (): string => JSON.parse(source.slice(start, end)));
    if (content === undefined) continue;
    text += source.slice(copiedUpTo, start);
    longStrings.set(text.length, content);
    text += '""';
    copiedUpTo = end;
  }
  return { text: text + source.slice(copiedUpTo), longStrings };
}

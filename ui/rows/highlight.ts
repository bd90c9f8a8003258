import { type Line, plainText, type Span } from "../../src/render/styled.js";

/** Finds `text` anywhere, in upper or lower case. */
export function searchPattern(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
}

export function hasMatch(line: Line, pattern: RegExp): boolean {
  return plainText(line).search(pattern) >= 0;
}

/** The same text, with the style `match` where the pattern matches. A match can run across several spans. */
export function highlight(line: Line, pattern: RegExp): Line {
  const matches = [...plainText(line).matchAll(pattern)];
  const highlighted: Span[] = [];
  let spanStart = 0;
  for (const { text, style } of line) {
    let done = 0;
    for (const { index, 0: match } of matches) {
      const from = Math.max(done, index - spanStart);
      const to = Math.min(text.length, index + match.length - spanStart);
      if (from >= to) continue;
      highlighted.push({ text: text.slice(done, from), style }, { text: text.slice(from, to), style: "match" });
      done = to;
    }
    highlighted.push({ text: text.slice(done), style });
    spanStart += text.length;
  }
  return highlighted.filter(({ text }) => text !== "");
}

/** How the text of a filter is split into terms, and how a term's value is matched against text. */

/** One condition of a filter, such as `!method:plan`. */
export interface Term {
  /** The term as it was typed, without its negation. */
  readonly source: string;
  readonly isNegated: boolean;
  /** Undefined for a bare word. */
  readonly field: string | undefined;
  readonly operator: string;
  /** What follows the operator, with any quotes still in place. */
  readonly operand: string;
}

/** A run of characters with no white space outside double quotes. A quote that is not closed runs to the end. */
const WORD = /(?:"[^"]*"?|[^\s"])+/g;
const NEGATION_PREFIX = /^[!-](?=.)/;
/** A colon before `<` or `>` is optional, as in `duration:>1s`. */
const FIELD_TERM = /^([a-z]+)(?::(?=[<>]))?(>=|<=|!=|[:=<>])(.*)$/is;

/** The terms of a filter, in the groups that the word `or` separates. At either end, `or` is an ordinary word. */
export function parseAlternatives(text: string): Term[][] {
  const words = text.match(WORD) ?? [];
  const groups: string[][] = [[]];
  for (const [index, word] of words.entries()) {
    const group = groups.at(-1) ?? [];
    const isSeparator = word.toLowerCase() === "or" && group.length > 0 && index < words.length - 1;
    if (isSeparator) groups.push([]);
    else group.push(word);
  }
  return groups.map(parseTerms);
}

/** `!`, `-` or the word `not` before a term negates it. */
function parseTerms(words: readonly string[]): Term[] {
  const terms: Term[] = [];
  let followsNot = false;
  for (const [index, word] of words.entries()) {
    const isLast = index === words.length - 1;
    if (word.toLowerCase() === "not" && !isLast) {
      followsNot = !followsNot;
      continue;
    }
    const source = word.replace(NEGATION_PREFIX, "");
    const hasNegationPrefix = source !== word;
    const [, field, operator = ":", operand = source] = FIELD_TERM.exec(source) ?? [];
    terms.push({ source, isNegated: followsNot !== hasNegationPrefix, field, operator, operand });
    followsNot = false;
  }
  return terms;
}

/** Removes the quotes around text. Quotes that open later, as in `module.a["x"]`, are part of the text. */
export function unquote(text: string): string {
  if (!text.startsWith('"')) return text;
  return text.endsWith('"') ? text.slice(1, -1) : text.slice(1);
}

export function splitOutsideQuotes(text: string, separator: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') {
      isQuoted = !isQuoted;
    } else if (text[at] === separator && !isQuoted) {
      pieces.push(text.slice(start, at));
      start = at + 1;
    }
  }
  pieces.push(text.slice(start));
  return pieces;
}

/** Text in one case. Lower case would not do, because a Greek sigma's lower case depends on its place in a word. */
export function foldCase(text: string): string {
  return text.toUpperCase();
}

/** Whether `text` is `pieces` in order, with anything between them. There must be at least two pieces. */
function matchesWildcards(text: string, pieces: readonly string[]): boolean {
  const first = pieces[0] ?? "";
  const last = pieces.at(-1) ?? "";
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let matchedTo = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const start = text.indexOf(piece, matchedTo);
    if (start < 0) return false;
    matchedTo = start + piece.length;
  }
  return matchedTo <= text.length - last.length;
}

/**
 * Compiles the operand of a text field into a test that ignores case. Commas separate alternatives, and `*` stands for
 * any text. Inside quotes, both are ordinary characters. An alternative with `*` always has to match the whole text.
 */
export function compileTextPattern(operand: string, extent: "whole" | "part"): (text: string) => boolean {
  const tests = splitOutsideQuotes(foldCase(operand), ",").map((alternative): ((text: string) => boolean) => {
    const pieces = splitOutsideQuotes(alternative, "*").map(unquote);
    if (pieces.length > 1) return (text) => matchesWildcards(text, pieces);
    const literal = unquote(alternative);
    return extent === "whole" ? (text) => text === literal : (text) => text.includes(literal);
  });
  return (text) => {
    const folded = foldCase(text);
    return tests.some((test) => test(folded));
  };
}

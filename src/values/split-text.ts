/** Cutting a text at the literal parts of a template, to find what stands between them. */

export interface Split {
  /** What stands between each two literals. */
  readonly gaps: readonly string[];
  /** False if a literal also occurs inside a gap, so that the text could be cut in another way too. */
  readonly isCertain: boolean;
}

/** Where each of the literals starts, if each is taken as early as it can be. */
function earliestStarts(text: string, literals: readonly string[]): number[] | undefined {
  const starts: number[] = [];
  let position = 0;
  for (const literal of literals) {
    const start = text.indexOf(literal, position);
    if (start < 0) return undefined;
    starts.push(start);
    position = start + literal.length;
  }
  return starts;
}

/**
 * There must be two literals or more. The first and the last are the two ends of the text, and any may be empty.
 * Returns undefined if the text does not have them all.
 */
export function splitAtLiterals(text: string, literals: readonly string[]): Split | undefined {
  const first = literals[0] ?? "";
  const last = literals.at(-1) ?? "";
  if (!text.startsWith(first) || !text.endsWith(last) || text.length < first.length + last.length) return undefined;
  const middle = text.slice(first.length, text.length - last.length);
  const inner = literals.slice(1, -1);
  const starts = earliestStarts(middle, inner);
  if (!starts) return undefined;

  const ends = starts.map((start, index) => start + (inner[index]?.length ?? 0));
  const gaps = [0, ...ends].map((from, index) => middle.slice(from, starts[index]));
  // There is another way to cut exactly if some literal can move to the right without reaching the next one.
  const canMove = (literal: string, index: number): boolean => {
    const room = middle.slice(starts[index], starts[index + 1]);
    return room.lastIndexOf(literal) > 0;
  };
  return { gaps, isCertain: !inner.some(canMove) };
}

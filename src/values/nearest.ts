/** Finds the name that a user most likely meant by a misspelt one. */

/** The most edits that still count as a slip, however long the word is. With more, the user meant something else. */
const MAX_EDITS = 3;

/** A word may have one edit for each this many characters, so that a short word is not taken for any other. */
const CHARACTERS_PER_EDIT = 3;

/** How many characters must be added, removed, replaced or swapped with a neighbour to turn `from` into `to`. */
function editDistance(from: string, to: string): number {
  let beforePrevious: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const isSame = from[row - 1] === to[column - 1];
      const isSwap = row > 1 && column > 1 && from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      current[column] = Math.min(
        (previous[column] ?? Infinity) + 1,
        (current[column - 1] ?? Infinity) + 1,
        (previous[column - 1] ?? Infinity) + (isSame ? 0 : 1),
        isSwap ? (beforePrevious[column - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    beforePrevious = previous;
    previous = current;
  }
  return previous[to.length] ?? Infinity;
}

/**
 * The candidate that is the fewest edits away from `word`, or undefined if none is close enough to be what was meant.
 * Case does not count. Of candidates that are equally close, the first wins.
 */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let allowedEdits = Math.min(MAX_EDITS, Math.floor(wanted.length / CHARACTERS_PER_EDIT));
  let best: string | undefined;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) > allowedEdits) continue;
    const edits = editDistance(wanted, candidate.toLowerCase());
    if (edits > allowedEdits) continue;
    best = candidate;
    allowedEdits = edits - 1;
  }
  return best;
}

/** Finding the sensitive pieces of a string that a template of the configuration has made. */
import { unique } from "../collections.js";
import { splitAtLiterals } from "../values/split-text.js";

/** A string template with at least one sensitive interpolation. */
export interface TextTemplate {
  /** The text before, between and after the interpolations. */
  readonly literals: readonly string[];
  /** For each interpolation, whether it is sensitive. */
  readonly isSensitive: readonly boolean[];
}

/** As in `SecretRecord.pieces`, or undefined if the text is not of this template. */
function piecesOf(text: string, { literals, isSensitive }: TextTemplate): string[] | undefined {
  const split = splitAtLiterals(text, literals);
  if (!split) return undefined;
  if (!split.isCertain) return ["", text, ""];
  const pieces = [literals[0] ?? ""];
  for (const [index, gap] of split.gaps.entries()) {
    if (isSensitive[index]) pieces.push(gap, "");
    else pieces[pieces.length - 1] += gap;
    pieces[pieces.length - 1] += literals[index + 1] ?? "";
  }
  return pieces;
}

/** The pieces, if all of `splits` that have any have the same. */
export function commonSplit(splits: readonly (readonly string[] | undefined)[]): readonly string[] | undefined {
  const given = splits.filter((pieces) => pieces !== undefined);
  const distinct = unique(given.map((pieces) => JSON.stringify(pieces)));
  return distinct.length === 1 ? given[0] : undefined;
}

/**
 * `templates` has one entry for each block that the text may come from, which is undefined if that block does not use a
 * template. The text is one secret piece, unless all that can have made it cut it in the same way.
 */
export function agreedPieces(text: string, templates: readonly (TextTemplate | undefined)[]): readonly string[] {
  const whole = ["", text, ""];
  if (templates.includes(undefined)) return whole;
  return commonSplit(templates.map((template) => template && piecesOf(text, template))) ?? whole;
}

/** Whether the known start of an unknown string can reach past the first literal of the template that made it. */
export function mayStartSecret(prefix: string, template: TextTemplate | undefined): boolean {
  const first = template?.literals[0] ?? "";
  return prefix.length > first.length && prefix.startsWith(first);
}

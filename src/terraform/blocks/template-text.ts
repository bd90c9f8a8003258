/** The text between the interpolations of a heredoc, as HCL reads it. */

const LEADING_SPACE = /^[^\S\n]*/;

/** A heredoc has no backslash escapes, but it has these two. */
export function unescapeHeredoc(written: string): string {
  return written.replace(/\$\$\{|%%\{/g, (sequence) => sequence.slice(1));
}

/**
 * Removes the indentation that the lines of a `<<-` heredoc share, as HCL's `flushHeredocTemplateParts` does. An
 * interpolation stands between each two of `literals`. A blank line neither counts nor is changed.
 */
export function withoutIndentation(literals: readonly string[]): string[] {
  const linesByLiteral = literals.map((literal, literalIndex) => {
    const lines = literal.split("\n");
    return lines.map((text, lineIndex) => {
      const followsInterpolation = literalIndex > 0 && lineIndex === 0;
      const precedesInterpolation = literalIndex < literals.length - 1 && lineIndex === lines.length - 1;
      const isBlank = text.trim() === "" && !precedesInterpolation;
      return { text, isIndented: !followsInterpolation && !isBlank };
    });
  });
  let shared = Number.POSITIVE_INFINITY;
  for (const { text, isIndented } of linesByLiteral.flat()) {
    if (isIndented) shared = Math.min(shared, LEADING_SPACE.exec(text)?.[0].length ?? 0);
  }
  return linesByLiteral.map((lines) =>
    lines.map(({ text, isIndented }) => (isIndented ? text.slice(shared) : text)).join("\n"),
  );
}

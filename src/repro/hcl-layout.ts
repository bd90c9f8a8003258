/** Lays out HCL as `terraform fmt` does. The texts that come in are already HCL. */

/** A name and the expression for it. */
export type Assignment = readonly [name: string, expression: string];

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

function isOneLine([, expression]: Assignment): boolean {
  return !expression.includes("\n");
}

/** The `=` signs of neighbours line up, unless an expression takes several lines. */
function assignmentLines(assignments: readonly Assignment[]): string {
  const runs: Assignment[][] = [];
  for (const assignment of assignments) {
    const run = runs.at(-1);
    if (run?.[0] && isOneLine(run[0]) && isOneLine(assignment)) run.push(assignment);
    else runs.push([assignment]);
  }
  const lines = runs.flatMap((run) => {
    const width = run.reduce((widest, [name]) => Math.max(widest, name.length), 0);
    return run.map(([name, expression]) => `${name.padEnd(width)} = ${expression}`);
  });
  return lines.join("\n");
}

/** The body of a block or an object, in its braces. `blocks` come after the assignments. */
export function braces(assignments: readonly Assignment[], blocks: readonly string[] = []): string {
  const body = [assignmentLines(assignments), ...blocks].filter((part) => part !== "").join("\n\n");
  return body === "" ? "{}" : `{\n${indented(body)}\n}`;
}

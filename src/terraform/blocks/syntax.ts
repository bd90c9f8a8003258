/** A configuration file as native-syntax.ts and json-syntax.ts read it. */

/** An expression, as far as tfwire can work out its value without core. */
export type Expression =
  /** A string, a whole number or a bool, as the text that it converts to. */
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "template"; readonly parts: readonly Expression[] }
  /** Names with dots between them, such as `var.size`, and nothing else. */
  | { readonly kind: "reference"; readonly name: string }
  /** A reference with a whole number added, such as `count.index + 1`. */
  | { readonly kind: "sum"; readonly name: string; readonly plus: number }
  | { readonly kind: "tuple"; readonly items: readonly Expression[] }
  /** Members whose key is not plain text are left out. */
  | { readonly kind: "object"; readonly members: ReadonlyMap<string, Expression> }
  | { readonly kind: "call"; readonly name: string }
  | { readonly kind: "other" };

export const OTHER: Expression = { kind: "other" };

export interface Argument {
  readonly value: Expression;
  /** The expression on one line, without comments. */
  readonly written: () => string;
  /** The names of each traversal in it, up to the first index: `["var", "a", "b"]` for `var.a.b[0].c`. */
  readonly traversals: () => string[][];
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly line: number;
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly blocks: readonly Block[];
}

export interface ParsedFile {
  readonly blocks: readonly Block[];
  /** Whether some of the file could not be read. The blocks that this touches are left out. */
  readonly hasErrors: boolean;
}

/** Other numbers have several spellings, so the text that they convert to is not known from how they are written. */
export function numberExpression(written: string): Expression {
  return /^(?:0|[1-9]\d*)$/.test(written) ? { kind: "text", text: written } : OTHER;
}

/** Works out the text that a block's arguments must have, so that calls can be matched with the right instance. */
import type { Literal, TextPattern } from "../../model/configuration.js";
import { type Block, type Expression, META_NAMES } from "./syntax.js";

export const ANY_TEXT: TextPattern = [null];

/** A longer pattern, such as that of a policy document, is not kept. This also bounds locals that repeat one another. */
const MAX_PATTERN_LENGTH = 400;

/** The text of a reference such as `var.name` or `count.index`, in the block that holds it. */
export type Resolver = (name: string) => TextPattern;

export function patternOf(expression: Expression | undefined, resolve: Resolver): TextPattern {
  const pattern = unboundedPatternOf(expression, resolve);
  return JSON.stringify(pattern).length > MAX_PATTERN_LENGTH ? ANY_TEXT : pattern;
}

function unboundedPatternOf(expression: Expression | undefined, resolve: Resolver): TextPattern {
  switch (expression?.kind) {
    case "text":
      return [expression.text];
    case "template":
      return expression.parts.flatMap((part) => patternOf(part, resolve)).filter((piece) => piece !== "");
    case "reference":
      return resolve(expression.name);
    case "sum": {
      const [piece] = expression.name === "count.index" ? resolve(expression.name) : [];
      return piece && typeof piece === "object" ? [{ ...piece, plus: expression.plus }] : ANY_TEXT;
    }
    default:
      return ANY_TEXT;
  }
}

/** Adds `count.index`, `each.key` and `each.value` for a resource or a module call. `depth` is as in `KeyPart`. */
export function withInstanceKey(block: Block, depth: number, resolve: Resolver): Resolver {
  const forEach = block.arguments.get("for_each")?.value;
  const isOverSet = forEach?.kind === "call" && forEach.name === "toset";
  return (name) => {
    const isKey = name === "count.index" || name === "each.key" || (name === "each.value" && isOverSet);
    return isKey ? [{ depth }] : resolve(name);
  };
}

function literalsIn(expression: Expression, path: readonly string[], resolve: Resolver): Literal[] {
  if (expression.kind === "tuple") return expression.items.flatMap((item) => literalsIn(item, path, resolve));
  if (expression.kind === "object") {
    return [...expression.members].flatMap(([key, member]) => literalsIn(member, [...path, key], resolve));
  }
  const text = patternOf(expression, resolve);
  return text.some((piece) => piece !== null) ? [{ path, text }] : [];
}

/** The values that a resource's block sets, at any depth, as far as they are known. */
export function literalsOf(block: Block, resolve: Resolver, path: readonly string[] = []): Literal[] {
  const isForProvider = (name: string): boolean => path.length > 0 || !META_NAMES.has(name);
  const args = [...block.arguments].filter(([name]) => isForProvider(name));
  // A `dynamic` block has a label, and so does a block that is one key of a map.
  const nested = block.blocks.filter(({ type, labels }) => isForProvider(type) && labels.length === 0);
  return [
    ...args.flatMap(([name, { value }]) => literalsIn(value, [...path, name], resolve)),
    ...nested.flatMap((each) => literalsOf(each, resolve, [...path, each.type])),
  ];
}

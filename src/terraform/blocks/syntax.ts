/** A configuration file as native-syntax.ts and json-syntax.ts read it. */

/** A `for` expression. A splat and a `dynamic` block are read as one too. */
export interface Loop {
  readonly kind: "loop";
  readonly collection: Expression;
  /** The names that stand for each element's key and value. */
  readonly keyName?: string;
  readonly valueName?: string;
  /** The name of an object with the members `key` and `value`, as a `dynamic` block has it. */
  readonly iteratorName?: string;
  /** Set if the result is an object. */
  readonly key?: Expression;
  readonly value: Expression;
  readonly condition?: Expression;
}

/** An expression, as far as tfwire can work out its value, or where that comes from, without core. */
export type Expression =
  /** A string, a whole number or a bool, as the text that it converts to. */
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "null" }
  | { readonly kind: "template"; readonly parts: readonly Expression[] }
  /** Names with dots between them, such as `var.size`, and nothing else. */
  | { readonly kind: "reference"; readonly name: string }
  /** A reference with a whole number added, such as `count.index + 1`. */
  | { readonly kind: "sum"; readonly name: string; readonly plus: number }
  /** Any other access to an attribute or an element. */
  | { readonly kind: "member"; readonly of: Expression; readonly key: Expression }
  | { readonly kind: "tuple"; readonly items: readonly Expression[] }
  /** `members` are those whose key is plain text, and `computed` has the others. */
  | {
      readonly kind: "object";
      readonly members: ReadonlyMap<string, Expression>;
      readonly computed: readonly (readonly [key: Expression, value: Expression])[];
    }
  /** With `isExpanded`, the last argument is followed by `...`. */
  | { readonly kind: "call"; readonly name: string; readonly args: readonly Expression[]; readonly isExpanded: boolean }
  | { readonly kind: "conditional"; readonly condition: Expression; readonly results: readonly Expression[] }
  | Loop
  /** Something that is computed from its operands in another way, such as arithmetic. */
  | { readonly kind: "other"; readonly operands: readonly Expression[] };

export const OTHER: Expression = { kind: "other", operands: [] };

export interface Argument {
  readonly value: Expression;
  /** The expression on one line, without comments. */
  readonly written: () => string;
  /** The names of each traversal in it, up to the first index: `["var", "a", "b"]` for `var.a.b[0].c`. */
  readonly traversals: () => string[][];
}

/** What is inside a block or a file. */
export interface Body {
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly blocks: readonly Block[];
}

export interface Block extends Body {
  readonly type: string;
  readonly labels: readonly string[];
  readonly line: number;
}

export interface ParsedFile extends Body {
  /** Whether some of the file could not be read. The blocks and arguments that this touches are left out. */
  readonly hasErrors: boolean;
}

/** The arguments and nested blocks of a resource that are for core, and never reach the provider as they are. */
export const META_NAMES: ReadonlySet<string> = new Set([
  "count",
  "for_each",
  "provider",
  "depends_on",
  "lifecycle",
  "provisioner",
  "connection",
]);

/** Terraform keeps every string in this normal form. */
export function textExpression(text: string): Expression {
  return { kind: "text", text: text.normalize("NFC") };
}

/** Other numbers have several spellings, so the text that they convert to is not known from how they are written. */
export function numberExpression(written: string): Expression {
  return /^(?:0|[1-9]\d*)$/.test(written) ? { kind: "text", text: written } : OTHER;
}

export function objectExpression(entries: readonly (readonly [key: Expression, value: Expression])[]): Expression {
  const members = new Map<string, Expression>();
  for (const [key, value] of entries) if (key.kind === "text") members.set(key.text, value);
  return { kind: "object", members, computed: entries.filter(([key]) => key.kind !== "text") };
}

/** The blocks that a `dynamic` block with this label makes. `body` has its `for_each`, `iterator` and `content`. */
export function dynamicBlocks(label: string, body: ReadonlyMap<string, Expression>): Expression {
  const iterator = body.get("iterator");
  const content = body.get("content") ?? OTHER;
  let iteratorName = label;
  if (iterator?.kind === "reference") iteratorName = iterator.name;
  if (iterator?.kind === "text") iteratorName = iterator.text;
  const value = content.kind === "tuple" ? (content.items[0] ?? OTHER) : content;
  return { kind: "loop", collection: body.get("for_each") ?? OTHER, iteratorName, value };
}

export function blocksOfType<Each extends Block>(blocks: readonly Each[], type: string): Each[] {
  return blocks.filter((block) => block.type === type);
}

/** Whether an argument is set to the literal `true`. */
export function isSwitchedOn({ arguments: args }: Body, name: string): boolean {
  const value = args.get(name)?.value;
  return value?.kind === "text" && value.text === "true";
}

/** The types of the blocks that declare a resource. */
export const RESOURCE_TYPES: ReadonlySet<string> = new Set(["resource", "data", "ephemeral"]);

export function isRepeated({ arguments: args }: Block): boolean {
  return args.has("count") || args.has("for_each");
}

/** A resource's address within its module. */
export function localAddress({ type, labels }: Block): string {
  return (type === "resource" ? labels : [type, ...labels]).join(".");
}

/** The `type` of a variable. There are several declarations if one is overridden, and the last type counts. */
export function declaredType(declarations: readonly Block[]): Argument | undefined {
  return declarations.findLast((block) => block.arguments.has("type"))?.arguments.get("type");
}

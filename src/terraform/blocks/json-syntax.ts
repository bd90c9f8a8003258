/** Reads a file in HCL's JSON syntax into the same blocks and arguments as one in native syntax. */
import jsonc, { type Node, type ParseError } from "jsonc-parser";
import type { NativeSyntax } from "./native-syntax.js";
import {
  type Argument,
  type Block,
  dynamicBlocks,
  type Expression,
  numberExpression,
  OTHER,
  objectExpression,
  type ParsedFile,
  textExpression,
} from "./syntax.js";

/** The blocks that tfwire reads, with their numbers of labels. Each label is one more level of keys. */
const TOP_LEVEL_BLOCKS = new Map([
  ["resource", 2],
  ["data", 2],
  ["ephemeral", 2],
  ["action", 2],
  ["check", 1],
  ["module", 1],
  ["provider", 1],
  ["variable", 1],
  ["output", 1],
  ["locals", 0],
  ["terraform", 0],
  // These are in test files.
  ["mock_provider", 1],
  ["override_resource", 0],
  ["override_data", 0],
  ["run", 1],
  ["variables", 0],
]);

/** Without a schema, other nested blocks cannot be told from objects. They are read as arguments. */
const RESOURCE_BLOCKS = new Map([
  ["lifecycle", 0],
  ["dynamic", 1],
]);
const NESTED_BLOCKS = new Map([
  ["resource", RESOURCE_BLOCKS],
  ["data", RESOURCE_BLOCKS],
  ["ephemeral", RESOURCE_BLOCKS],
  ["check", new Map([["data", 2]])],
  ["action", new Map([["config", 0]])],
  ["terraform", new Map([["required_providers", 0]])],
  [
    "run",
    new Map([
      ["variables", 0],
      ["override_resource", 0],
      ["override_data", 0],
    ]),
  ],
]);

/** In these arguments a string holds an expression, and not a template. */
const EXPRESSION_ARGUMENTS = new Set(["depends_on", "ignore_changes", "replace_triggered_by"]);

function isTemplate(text: string): boolean {
  return text.includes("${") || text.includes("%{");
}

function membersOf(node: Node): [name: string, value: Node][] {
  const properties = node.type === "object" ? (node.children ?? []) : [];
  return properties.flatMap(({ children: [key, value] = [] }) => (key && value ? [[String(key.value), value]] : []));
}

function stringsIn(node: Node): string[] {
  return node.type === "string" ? [String(node.value)] : (node.children ?? []).flatMap(stringsIn);
}

/** Whether a string is a template, or plain data in which `${` means nothing. */
type Strings = "templates" | "data";

/** In a block that was read as an object, turns the member `dynamic` into the blocks that it makes. */
function withDynamicBlocks(object: Expression): Expression {
  const dynamic = object.kind === "object" ? object.members.get("dynamic") : undefined;
  if (object.kind !== "object" || dynamic?.kind !== "object") return object;
  const members = new Map(object.members);
  for (const [label, body] of dynamic.members) {
    if (body.kind !== "object" || !body.members.has("for_each")) return object;
    members.set(label, dynamicBlocks(label, body.members));
  }
  members.delete("dynamic");
  return { ...object, members };
}

class JsonFile {
  hasErrors = false;
  /** The offset of each newline. */
  private readonly newlines: number[];

  constructor(
    private readonly source: string,
    private readonly native: NativeSyntax,
  ) {
    this.newlines = Array.from(source.matchAll(/\n/g), ({ index }) => index);
  }

  blocksIn(body: Node, labelCounts: ReadonlyMap<string, number>): Block[] {
    return membersOf(body).flatMap(([type, value]) => {
      const labelCount = labelCounts.get(type);
      return labelCount === undefined ? [] : this.blocksOf(type, [], labelCount, value);
    });
  }

  /** At any level, an array stands for several blocks. */
  private blocksOf(type: string, labels: readonly string[], labelCount: number, node: Node): Block[] {
    if (node.type === "array") {
      return (node.children ?? []).flatMap((item) => this.blocksOf(type, labels, labelCount, item));
    }
    if (labels.length < labelCount) {
      return membersOf(node).flatMap(([label, inner]) => this.blocksOf(type, [...labels, label], labelCount, inner));
    }
    if (node.type !== "object") return [];

    const nested = NESTED_BLOCKS.get(type) ?? new Map<string, number>();
    const strings = type === "variable" ? "data" : "templates";
    const members = membersOf(node).filter(([name]) => name !== "//" && !nested.has(name));
    const args = new Map(members.map(([name, value]) => [name, this.argumentOf(name, value, strings)]));
    const line = this.newlines.findLastIndex((offset) => offset < node.offset) + 2;
    return [{ type, labels, line, arguments: args, blocks: this.blocksIn(node, nested) }];
  }

  argumentOf(name: string, node: Node, strings: Strings): Argument {
    const texts = stringsIn(node);
    const parsedTexts = (): (Pick<Argument, "traversals"> | undefined)[] =>
      EXPRESSION_ARGUMENTS.has(name)
        ? texts.map((text) => this.native.parseExpression(text))
        : texts.filter(isTemplate).map((text) => this.native.parseTemplate(text));
    return {
      value: this.expressionOf(node, strings),
      written: () => (node.type === "array" ? `[${texts.join(", ")}]` : String(node.value)),
      traversals: () => parsedTexts().flatMap((parsed) => parsed?.traversals() ?? []),
    };
  }

  private expressionOf(node: Node, strings: Strings): Expression {
    switch (node.type) {
      case "string":
        return this.stringOf(String(node.value), strings);
      case "number":
        return numberExpression(this.source.slice(node.offset, node.offset + node.length));
      case "boolean":
        return { kind: "text", text: String(node.value) };
      case "array":
        return { kind: "tuple", items: (node.children ?? []).map((item) => this.expressionOf(item, strings)) };
      case "object": {
        const entries = membersOf(node).map(
          ([key, value]) => [this.stringOf(key, strings), this.expressionOf(value, strings)] as const,
        );
        return strings === "data" ? objectExpression(entries) : withDynamicBlocks(objectExpression(entries));
      }
      default:
        return { kind: "null" };
    }
  }

  private stringOf(text: string, strings: Strings): Expression {
    if (strings === "data" || !isTemplate(text)) return textExpression(text);
    const parsed = this.native.parseTemplate(text);
    if (!parsed) this.hasErrors = true;
    return parsed?.value ?? OTHER;
  }
}

const UNREADABLE: ParsedFile = { arguments: new Map(), blocks: [], hasErrors: true };

function parseTree(source: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = jsonc.parseTree(source, errors);
  return errors.length > 0 ? undefined : root;
}

/** Reads a configuration file or a test file. `native` reads the templates in its strings. */
export function parseJsonFile(source: string, native: NativeSyntax): ParsedFile {
  const root = parseTree(source);
  if (!root) return UNREADABLE;
  const file = new JsonFile(source, native);
  const blocks = file.blocksIn(root, TOP_LEVEL_BLOCKS);
  return { arguments: new Map(), blocks, hasErrors: file.hasErrors };
}

/** Reads a `.tfvars.json` file, which has an argument for each variable. */
export function parseJsonVariables(source: string, native: NativeSyntax): ParsedFile {
  const root = parseTree(source);
  if (!root) return UNREADABLE;
  const file = new JsonFile(source, native);
  const args = new Map(membersOf(root).map(([name, value]) => [name, file.argumentOf(name, value, "data")]));
  return { arguments: args, blocks: [], hasErrors: false };
}

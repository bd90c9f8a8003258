/** Reads a `.tf.json` file into the same blocks as a `.tf` file. */
import jsonc, { type Node, type ParseError } from "jsonc-parser";
import type { NativeSyntax } from "./native-syntax.js";
import { type Argument, type Block, type Expression, numberExpression, OTHER, type ParsedFile } from "./syntax.js";

/** The blocks that tfwire reads, with their numbers of labels. Each label is one more level of keys. */
const TOP_LEVEL_BLOCKS = new Map([
  ["resource", 2],
  ["data", 2],
  ["ephemeral", 2],
  ["check", 1],
  ["module", 1],
  ["variable", 1],
  ["locals", 0],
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

class JsonFile {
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
    const members = membersOf(node).filter(([name]) => name !== "//" && !nested.has(name));
    const args = new Map(members.map(([name, value]) => [name, this.argumentOf(type, name, value)]));
    const line = this.newlines.findLastIndex((offset) => offset < node.offset) + 2;
    return [{ type, labels, line, arguments: args, blocks: this.blocksIn(node, nested) }];
  }

  private argumentOf(blockType: string, name: string, node: Node): Argument {
    const strings = stringsIn(node);
    const holdsExpressions = EXPRESSION_ARGUMENTS.has(name);
    const sources = holdsExpressions ? strings : strings.filter(isTemplate).map((text) => `"${text}"`);
    // A variable's default is plain data, in which `${` means nothing.
    const isPlainData = blockType === "variable" && sources.length > 0;
    return {
      value: isPlainData ? OTHER : this.expressionOf(node),
      written: () => (node.type === "array" ? `[${strings.join(", ")}]` : String(node.value)),
      traversals: () => sources.flatMap((source) => this.native.parseExpression(source)?.traversals() ?? []),
    };
  }

  private expressionOf(node: Node): Expression {
    switch (node.type) {
      case "string":
        return this.stringOf(String(node.value));
      case "number":
        return numberExpression(this.source.slice(node.offset, node.offset + node.length));
      case "boolean":
        return { kind: "text", text: String(node.value) };
      case "array":
        return { kind: "tuple", items: (node.children ?? []).map((item) => this.expressionOf(item)) };
      case "object": {
        const plain = membersOf(node).filter(([key]) => !isTemplate(key));
        const members = plain.map(([key, value]) => [key.normalize("NFC"), this.expressionOf(value)] as const);
        return { kind: "object", members: new Map(members) };
      }
      default:
        return OTHER;
    }
  }

  private stringOf(text: string): Expression {
    if (!isTemplate(text)) return { kind: "text", text: text.normalize("NFC") };
    // Between quotes, a backslash would be taken for an escape a second time.
    if (text.includes("\\")) return OTHER;
    const parsed = this.native.parseExpression(`"${text}"`)?.value;
    return parsed?.kind === "template" ? parsed : OTHER;
  }
}

/** `native` reads the templates in the file's strings. */
export function parseJsonFile(source: string, native: NativeSyntax): ParsedFile {
  const errors: ParseError[] = [];
  const root = jsonc.parseTree(source, errors);
  if (!root || errors.length > 0) return { blocks: [], hasErrors: true };
  return { blocks: new JsonFile(source, native).blocksIn(root, TOP_LEVEL_BLOCKS), hasErrors: false };
}

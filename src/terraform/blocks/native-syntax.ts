/** Reads HCL's native syntax with tree-sitter. */
import { Language, type Node, Parser } from "web-tree-sitter";
import { attempt } from "../../errors.js";
import { type Argument, type Block, type Expression, numberExpression, OTHER, type ParsedFile } from "./syntax.js";

/** A sum is worked out in JavaScript numbers, which is exact only for small ones. */
const SUM = /^([\w.]+) ?([+-]) ?(\d{1,9})$/;

function childrenOf(node: Node | null | undefined, ...types: string[]): Node[] {
  const children = node?.namedChildren ?? [];
  return children.filter(({ type }) => (types.length > 0 ? types.includes(type) : type !== "comment"));
}

/** The text between a template's interpolations. Escapes that JSON does not share make it unknown. */
function literalText(written: string): Expression {
  if (written.includes("$${") || written.includes("%%{")) return OTHER;
  const text = attempt([SyntaxError], (): string => JSON.parse(`"${written}"`));
  // Terraform keeps every string in this normal form.
  return text === undefined ? OTHER : { kind: "text", text: text.normalize("NFC") };
}

/** The grammar leaves white space out of a template's literal nodes, so their text is cut from the source. */
function quotedTemplate(node: Node): Expression {
  if (node.descendantsOfType(["template_directive", "strip_marker"]).length > 0) return OTHER;
  const { text, startIndex } = node;
  const parts: Expression[] = [];
  // A node can start with the white space before its quote.
  let position = text.indexOf('"') + 1;
  for (const interpolation of childrenOf(node, "template_interpolation")) {
    const start = text.indexOf("${", interpolation.startIndex - startIndex);
    parts.push(literalText(text.slice(position, start)), expressionOf(childrenOf(interpolation, "expression")[0]));
    position = interpolation.endIndex - startIndex;
  }
  const last = literalText(text.slice(position, -1));
  return parts.length === 0 ? last : { kind: "template", parts: [...parts, last] };
}

function objectOf(node: Node): Expression {
  const members = new Map<string, Expression>();
  for (const element of childrenOf(node, "object_elem")) {
    const [keyNode, valueNode] = childrenOf(element, "expression");
    const key = expressionOf(keyNode);
    // A bare name is the key itself. In brackets it would be a reference.
    const isBareName = key.kind === "reference" && !key.name.includes(".") && !keyNode?.text.includes("(");
    if (isBareName) members.set(key.name, expressionOf(valueNode));
    if (key.kind === "text") members.set(key.text, expressionOf(valueNode));
  }
  return { kind: "object", members };
}

function operationOf(node: Node): Expression {
  const [, name, sign, digits] = SUM.exec(node.text.trim()) ?? [];
  return name ? { kind: "sum", name, plus: Number(`${sign}${digits}`) } : OTHER;
}

/** The grammar puts the steps of a traversal beside its variable, and not inside one node with it. */
function traversalFrom(variable: Node): string[] {
  const names = [variable.text.trim()];
  for (let next = variable.nextNamedSibling; next?.type === "get_attr"; next = next.nextNamedSibling) {
    names.push(next.lastNamedChild?.text ?? "");
  }
  return names;
}

function expressionOf(node: Node | undefined): Expression {
  switch (node?.type) {
    case "expression":
    case "literal_value":
    case "template_expr":
    case "collection_value": {
      const [first, ...rest] = childrenOf(node);
      const isReference = first?.type === "variable_expr" && rest.every(({ type }) => type === "get_attr");
      if (isReference) return { kind: "reference", name: traversalFrom(first).join(".") };
      return rest.length === 0 ? expressionOf(first) : OTHER;
    }
    case "string_lit":
    case "quoted_template":
      return quotedTemplate(node);
    case "numeric_lit":
      return numberExpression(node.text.trim());
    case "bool_lit":
      return { kind: "text", text: node.text.trim() };
    case "tuple":
      return { kind: "tuple", items: childrenOf(node, "expression").map(expressionOf) };
    case "object":
      return objectOf(node);
    case "operation":
      return operationOf(node);
    case "function_call":
      return { kind: "call", name: node.firstNamedChild?.text ?? "" };
    default:
      return OTHER;
  }
}

function writtenText(node: Node): string {
  let { text } = node;
  for (const comment of node.descendantsOfType("comment")) text = text.replace(comment.text, "");
  const items = text.split(/\s+/).join(" ").trim();
  return items.replace(/^\[ /, "[").replace(/,? \]$/, "]");
}

function argumentOf(node: Node): Argument {
  return {
    value: expressionOf(node),
    written: () => writtenText(node),
    traversals: () => node.descendantsOfType("variable_expr").map(traversalFrom),
  };
}

function labelOf(node: Node): string {
  const label = expressionOf(node);
  return label.kind === "text" ? label.text : node.text;
}

function blockOf(node: Node): Block {
  const [type = "", ...labels] = childrenOf(node, "identifier", "string_lit").map(labelOf);
  const [body] = childrenOf(node, "body");
  const args = new Map<string, Argument>();
  for (const attribute of childrenOf(body, "attribute")) {
    const [name, value] = childrenOf(attribute);
    if (name && value) args.set(name.text, argumentOf(value));
  }
  const line = node.startPosition.row + 1;
  return { type, labels, line, arguments: args, blocks: childrenOf(body, "block").map(blockOf) };
}

/** The trees that it makes are never freed, so use it in a short-lived process. */
export class NativeSyntax {
  private constructor(private readonly parser: Parser) {}

  /** `grammar` is the path of the WebAssembly of tree-sitter-hcl. */
  static async load(grammar: string): Promise<NativeSyntax> {
    await Parser.init();
    const parser = new Parser();
    parser.setLanguage(await Language.load(grammar));
    return new NativeSyntax(parser);
  }

  parseFile(source: string): ParsedFile {
    const root = this.parser.parse(`${source}\n`)?.rootNode;
    const blocks = childrenOf(root, "body").flatMap((body) => childrenOf(body, "block"));
    return { blocks: blocks.filter(({ hasError }) => !hasError).map(blockOf), hasErrors: root?.hasError ?? true };
  }

  /** Undefined if the text is not one expression. */
  parseExpression(source: string): Argument | undefined {
    return this.parseFile(`block {\nvalue = ${source}\n}`).blocks[0]?.arguments.get("value");
  }
}

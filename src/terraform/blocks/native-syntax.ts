/** Reads HCL's native syntax with tree-sitter. */

import { Language, type Node, Parser } from "web-tree-sitter";
import { tokenize } from "../configuration-tokens.js";
import { childrenOf, expressionOf } from "./native-expressions.js";
import type { Argument, Block, Body, Expression, ParsedFile } from "./syntax.js";

/** Ends the heredoc in which `parseTemplate` reads a text. */
const HEREDOC_MARKER = "TFWIRE_END_OF_TEMPLATE";

/** The grammar puts the steps of a traversal beside its variable, and not inside one node with it. */
function traversalFrom(variable: Node): string[] {
  const names = [variable.text.trim()];
  for (let next = variable.nextNamedSibling; next?.type === "get_attr"; next = next.nextNamedSibling) {
    names.push(next.lastNamedChild?.text ?? "");
  }
  return names;
}

function writtenText(node: Node): string {
  let { text } = node;
  for (const comment of node.descendantsOfType("comment")) text = text.replace(comment.text, "");
  const items = text.split(/\s+/).join(" ").trim();
  return items.replace(/^\[ /, "[").replace(/,? \]$/, "]");
}

/** Many arguments, such as descriptions, are never looked at. So a value is converted when it is first asked for. */
function argumentOf(node: Node): Argument {
  let value: Expression | undefined;
  return {
    get value() {
      value ??= expressionOf(node);
      return value;
    },
    written: () => writtenText(node),
    traversals: () => node.descendantsOfType("variable_expr").map(traversalFrom),
  };
}

function labelOf(node: Node): string {
  const label = expressionOf(node);
  return label.kind === "text" ? label.text : node.text;
}

function bodyOf(node: Node | undefined): Body {
  const items = childrenOf(node, "attribute", "block").filter(({ hasError }) => !hasError);
  const args = new Map<string, Argument>();
  for (const attribute of items.filter(({ type }) => type === "attribute")) {
    const [name, value] = childrenOf(attribute);
    if (name && value) args.set(name.text, argumentOf(value));
  }
  return { arguments: args, blocks: items.filter(({ type }) => type === "block").map(blockOf) };
}

function blockOf(node: Node): Block {
  const [type = "", ...labels] = childrenOf(node, "identifier", "string_lit").map(labelOf);
  return { type, labels, line: node.startPosition.row + 1, ...bodyOf(childrenOf(node, "body")[0]) };
}

function withoutLastNewline(template: Expression): Expression {
  if (template.kind === "text") return { kind: "text", text: template.text.slice(0, -1) };
  if (template.kind !== "template") return template;
  const lastIndex = template.parts.length - 1;
  const parts = template.parts.map((part, index) => (index === lastIndex ? withoutLastNewline(part) : part));
  return { kind: "template", parts };
}

/** The grammar knows an exponent only after a fraction, so this writes `1e9` as `1.0e9`. */
function withFractions(source: string): string {
  const numbers = tokenize(source).filter(({ text }) => /^-?\d+e/i.test(text));
  const cuts = numbers.map(({ start, text }) => start + text.search(/e/i));
  return [0, ...cuts].map((from, index) => source.slice(from, cuts[index])).join(".0");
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
    let root = this.parser.parse(`${source}\n`)?.rootNode;
    if (root?.hasError) root = this.parser.parse(`${withFractions(source)}\n`)?.rootNode;
    return { ...bodyOf(childrenOf(root, "body")[0]), hasErrors: root?.hasError ?? true };
  }

  /** Undefined if the text is not one expression. */
  parseExpression(source: string): Argument | undefined {
    const { arguments: args, hasErrors } = this.parseFile(`value = ${source}`);
    return hasErrors ? undefined : args.get("value");
  }

  /** Reads a template as a string of a JSON file holds it: with no quotes around it, and no backslash escapes. */
  parseTemplate(text: string): Pick<Argument, "value" | "traversals"> | undefined {
    const heredoc = this.parseExpression(`<<${HEREDOC_MARKER}\n${text}\n${HEREDOC_MARKER}`);
    return heredoc && { value: withoutLastNewline(heredoc.value), traversals: heredoc.traversals };
  }
}

/** Turns the nodes that tree-sitter makes of an expression into an `Expression`. */
import type { Node } from "web-tree-sitter";
import { unescapeHcl } from "../../model/address.js";
import { type Expression, type Loop, numberExpression, OTHER, objectExpression, textExpression } from "./syntax.js";
import { unescapeHeredoc, withoutIndentation } from "./template-text.js";

/** A sum is worked out in JavaScript numbers, which is exact only for small ones. */
const SUM = /^([\w.]+) ?([+-]) ?(\d{1,9})$/;

/** The grammar puts these beside the term that they apply to, and not inside one node with it. */
const STEP_TYPES = new Set(["get_attr", "index", "splat"]);

/** What stands for each element in the loop of a splat. No name in a configuration can be the same. */
const SPLAT_ELEMENT = "*";

/** The children of these types, or with none given all but comments. */
export function childrenOf(node: Node | null | undefined, ...types: string[]): Node[] {
  const children = node?.namedChildren ?? [];
  return children.filter(({ type }) => (types.length > 0 ? types.includes(type) : type !== "comment"));
}

function expressionsIn(node: Node | undefined): Expression[] {
  return childrenOf(node, "expression").map(expressionOf);
}

/** The source before, between and after a template's interpolations. The grammar's own nodes lack its white space. */
function literalsBetween(node: Node, interpolations: readonly Node[], from: number, to: number): string[] {
  const { text, startIndex } = node;
  const literals: string[] = [];
  let position = from;
  for (const interpolation of interpolations) {
    literals.push(text.slice(position, text.indexOf("${", interpolation.startIndex - startIndex)));
    position = interpolation.endIndex - startIndex;
  }
  return [...literals, text.slice(position, to)];
}

function quotedLiterals(node: Node, interpolations: readonly Node[]): string[] {
  // A node can start with the white space before its quote.
  return literalsBetween(node, interpolations, node.text.indexOf('"') + 1, -1).map(unescapeHcl);
}

function heredocLiterals(node: Node, interpolations: readonly Node[]): string[] {
  const { text } = node;
  const start = text.indexOf("<<");
  const written = literalsBetween(node, interpolations, text.indexOf("\n", start) + 1, text.lastIndexOf("\n") + 1);
  return (text.startsWith("<<-", start) ? withoutIndentation(written) : written).map(unescapeHeredoc);
}

function templateOf(node: Node): Expression {
  const interpolations = childrenOf(node, "template_interpolation");
  const stripsSpace = interpolations.some((each) => childrenOf(each, "strip_marker").length > 0);
  if (stripsSpace || childrenOf(node, "template_directive").length > 0) return directivesOf(node);

  const readLiterals = node.type === "heredoc_template" ? heredocLiterals : quotedLiterals;
  const parts = readLiterals(node, interpolations).flatMap((literal, index) => [
    textExpression(literal),
    ...expressionsIn(interpolations[index]),
  ]);
  return parts.length === 1 ? (parts[0] ?? OTHER) : { kind: "template", parts };
}

/** The text of a template with `%{ if }` or `%{ for }` is not worked out. Only what goes into it is. */
function directivesOf(node: Node): Expression {
  if (node.type === "expression") return expressionOf(node);
  const [start, ...content] = childrenOf(node);
  if (start?.type !== "template_for_start") return { kind: "other", operands: childrenOf(node).map(directivesOf) };
  return { ...loopHeaderOf(start), value: { kind: "other", operands: content.map(directivesOf) } };
}

/** Reads `for KEY, VALUE in COLLECTION`. */
function loopHeaderOf(node: Node | undefined): Omit<Loop, "value"> {
  const names = childrenOf(node, "identifier").map(({ text }) => text.trim());
  return { kind: "loop", collection: expressionsIn(node)[0] ?? OTHER, keyName: names.at(-2), valueName: names.at(-1) };
}

function loopOf(node: Node): Expression {
  const results = expressionsIn(node);
  const value = results.at(-1) ?? OTHER;
  const isGrouped = childrenOf(node, "ellipsis").length > 0;
  return {
    ...loopHeaderOf(childrenOf(node, "for_intro")[0]),
    key: results.at(-2),
    value: isGrouped ? { kind: "loop", collection: OTHER, value } : value,
    condition: expressionsIn(childrenOf(node, "for_cond")[0])[0],
  };
}

function objectOf(node: Node): Expression {
  const entries = childrenOf(node, "object_elem").map((element): [Expression, Expression] => {
    const [keyNode, valueNode] = childrenOf(element, "expression");
    const key = expressionOf(keyNode);
    // A bare name is the key itself. In brackets it would be a reference.
    const isBareName = key.kind === "reference" && !key.name.includes(".") && !keyNode?.text.includes("(");
    return [isBareName ? textExpression(key.name) : key, expressionOf(valueNode)];
  });
  return objectExpression(entries);
}

/** The grammar reads `a ? b : c ? d : e` as `(a ? b : c) ? d : e`, but HCL reads it as `a ? b : (c ? d : e)`. */
function conditionalOf(node: Node): Expression {
  const [first, ...results] = childrenOf(node, "expression");
  const [inner] = childrenOf(first, "conditional");
  const before = inner && conditionalOf(inner);
  if (before?.kind !== "conditional")
    return { kind: "conditional", condition: expressionOf(first), results: results.map(expressionOf) };
  const condition: Expression = { kind: "other", operands: [before.condition, before.results.at(-1) ?? OTHER] };
  return { kind: "conditional", condition, results: [...before.results.slice(0, -1), ...results.map(expressionOf)] };
}

function callOf(node: Node): Expression {
  const [list] = childrenOf(node, "function_arguments");
  const name = node.firstNamedChild?.text.trim() ?? "";
  return { kind: "call", name, args: expressionsIn(list), isExpanded: childrenOf(list, "ellipsis").length > 0 };
}

function operationOf(node: Node): Expression {
  const [, name, sign, digits] = SUM.exec(node.text.trim()) ?? [];
  if (name) return { kind: "sum", name, plus: Number(`${sign}${digits}`) };
  return { kind: "other", operands: childrenOf(node).flatMap(termsOf) };
}

/** Applies `.name`, `[key]` or `[*]` to what stands before it. */
function withStep(of: Expression, step: Node): Expression {
  const [inner] = childrenOf(step);
  if (step.type === "get_attr") {
    const name = inner?.text.trim() ?? "";
    if (of.kind === "reference") return { kind: "reference", name: `${of.name}.${name}` };
    return { kind: "member", of, key: textExpression(name) };
  }
  if (step.type === "index") {
    // The old form of an index is `.0`.
    const key = expressionsIn(inner)[0] ?? numberExpression(step.text.trim().slice(1));
    return { kind: "member", of, key };
  }
  return splatOf(of, inner);
}

function splatOf(collection: Expression, node: Node | undefined): Expression {
  const steps = childrenOf(node);
  // In the old form `a.*.b[0]`, an index in brackets applies to the whole result.
  const firstIndex = steps.findIndex((step) => childrenOf(step, "new_index").length > 0);
  const innerCount = node?.type === "attr_splat" && firstIndex >= 0 ? firstIndex : steps.length;
  const value = steps.slice(0, innerCount).reduce(withStep, { kind: "reference", name: SPLAT_ELEMENT });
  // A splat takes anything but a list for a list of one element, so an element is either of the two.
  const listed: Expression = {
    kind: "call",
    name: "flatten",
    args: [{ kind: "tuple", items: [collection] }],
    isExpanded: false,
  };
  const loop: Expression = { kind: "loop", collection: listed, valueName: SPLAT_ELEMENT, value };
  return steps.slice(innerCount).reduce(withStep, loop);
}

/** The terms among a node's children, each with the steps that follow it. */
function termsOf(node: Node): Expression[] {
  const terms: Expression[] = [];
  for (const child of childrenOf(node)) {
    terms.push(STEP_TYPES.has(child.type) ? withStep(terms.pop() ?? OTHER, child) : expressionOf(child));
  }
  return terms;
}

export function expressionOf(node: Node | undefined): Expression {
  switch (node?.type) {
    case "expression":
    case "literal_value":
    case "template_expr":
    case "collection_value":
    case "for_expr":
      return termsOf(node)[0] ?? OTHER;
    case "variable_expr":
      return { kind: "reference", name: node.text.trim() };
    case "string_lit":
    case "quoted_template":
    case "heredoc_template":
      return templateOf(node);
    case "numeric_lit":
      return numberExpression(node.text.trim());
    case "bool_lit":
      return { kind: "text", text: node.text.trim() };
    case "null_lit":
      return { kind: "null" };
    case "tuple":
      return { kind: "tuple", items: expressionsIn(node) };
    case "object":
      return objectOf(node);
    case "for_tuple_expr":
    case "for_object_expr":
      return loopOf(node);
    case "conditional":
      return conditionalOf(node);
    case "operation":
      return operationOf(node);
    case "function_call":
      return callOf(node);
    default:
      return OTHER;
  }
}

/** A block's body as one expression, in the shape of the value that its provider gets. */
import { append, groupBy } from "../../collections.js";
import { type Block, type Body, dynamicBlocks, type Expression, META_NAMES } from "../blocks/syntax.js";

function objectOf(members: ReadonlyMap<string, Expression>): Expression {
  return { kind: "object", members, computed: [] };
}

/** A block with a label is one key of a map. */
function withLabels({ labels }: Block, value: Expression): Expression {
  return labels.reduceRight((inner, label) => objectOf(new Map([[label, inner]])), value);
}

function membersOf({ arguments: args, blocks }: Body, leftOut: ReadonlySet<string>): Map<string, Expression> {
  const listsByName = new Map<string, Expression[]>();
  for (const [type, ofType] of groupBy(blocks, (block) => block.type)) {
    if (leftOut.has(type)) continue;
    if (type !== "dynamic") {
      append(listsByName, type, { kind: "tuple", items: ofType.map((block) => withLabels(block, nestedValue(block))) });
      continue;
    }
    for (const block of ofType) {
      const [label = ""] = block.labels;
      append(listsByName, label, dynamicBlocks(label, membersOf(block, new Set())));
    }
  }

  const members = new Map<string, Expression>();
  for (const [name, argument] of args) if (!leftOut.has(name)) members.set(name, argument.value);
  for (const [name, lists] of listsByName) {
    const joined: Expression = { kind: "call", name: "concat", args: lists, isExpanded: false };
    members.set(name, lists.length === 1 ? (lists[0] ?? joined) : joined);
  }
  return members;
}

function nestedValue(block: Body): Expression {
  return objectOf(membersOf(block, new Set()));
}

/** Nested blocks are always read as lists, since only the schema says which of them are single. */
export function blockValue(block: Body): Expression {
  return objectOf(membersOf(block, META_NAMES));
}

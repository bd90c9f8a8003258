/** Writes a configuration as the body of a block. Its schema says which members are arguments, and which are blocks. */
import { type Block, isSingle, type Member, nestedObjects } from "../protocol/block.js";
import { hclString } from "../terraform/hcl.js";
import { stepName } from "../values/path.js";
import { get, isContainer, isNull, mapChildren, NULL, type Value, withMembers } from "../values/value.js";
import { isLate, type LateValue, late } from "./arguments.js";
import type { Expressions, Position } from "./expressions.js";
import { type Assignment, braces } from "./hcl-layout.js";
import { checkedName } from "./reproduction.js";

type Nested = NonNullable<Member["nested"]>;

/** The value of a nested attribute without the arguments that are not set, which core fills in again. */
function withoutUnset({ nested }: Member, value: Value): Value {
  if (!nested) return value;
  const ofObject = (each: Value): Value => {
    if (isLate(each)) return late(ofObject(each.becomes));
    if (!isContainer(each)) return each;
    const members = [...nested.block.members.values()].map((member) => {
      const inner = get(each, member.name);
      return [member.name, isNull(inner) && !member.required ? undefined : withoutUnset(member, inner)];
    });
    return withMembers(NULL, Object.fromEntries(members));
  };
  if (isSingle(nested.nesting)) return ofObject(value);
  return isLate(value) ? late(mapChildren(value.becomes, ofObject)) : mapChildren(value, ofObject);
}

/** Each block of a nested member, with its label if the blocks form a map. */
function blocksIn({ nesting }: Nested, value: Value): { label: string | undefined; content: Value }[] {
  return nestedObjects(nesting, value)
    .filter(([, content]) => !isNull(content))
    .map(([[step], content]) => ({
      label: nesting === "map" && step !== undefined ? stepName(step) : undefined,
      content,
    }));
}

export class BlockWriter {
  constructor(
    private readonly expressions: Expressions,
    private readonly isSetting: boolean,
  ) {}

  /** `metaArguments`, such as `depends_on`, and `metaBlocks` come after the resource's own. */
  body(
    block: Block,
    config: Value,
    metaArguments: readonly Assignment[] = [],
    metaBlocks: readonly string[] = [],
  ): string {
    const assignments: Assignment[] = [];
    const blocks: string[] = [];
    for (const member of block.members.values()) {
      const value = get(config, member.name);
      if (member.isBlock && member.nested) {
        blocks.push(...this.nestedBlocks(member.name, member.nested, value));
      } else if (!isNull(value) || member.required) {
        const position = this.positionOf(member.name);
        assignments.push([position.attribute, this.expressions.of(withoutUnset(member, value), position)]);
      }
    }
    return braces([...assignments, ...metaArguments], [...blocks, ...metaBlocks]);
  }

  private positionOf(name: string): Position {
    return { attribute: checkedName(name), isSetting: this.isSetting };
  }

  private nestedBlocks(name: string, nested: Nested, value: Value): string[] {
    if (isLate(value)) return this.dynamicBlocks(name, nested, value);
    const written = blocksIn(nested, value).map(({ label, content }) => {
      const labelText = label === undefined ? "" : ` ${hclString(label)}`;
      return `${checkedName(name)}${labelText} ${this.body(nested.block, content)}`;
    });
    // Core makes a group whether or not it is written.
    return nested.nesting === "group" ? written.filter((text) => !text.endsWith(" {}")) : written;
  }

  /** Core makes all blocks of a type unknown if the `for_each` of one of them is. */
  private dynamicBlocks(name: string, nested: Nested, { becomes }: LateValue): string[] {
    const position = this.positionOf(name);
    const blocks = blocksIn(nested, becomes);
    const forEach = this.expressions.later(blocks.length > 0 ? "[true]" : "[]", position);
    const written = blocks.length > 0 ? blocks : [{ label: nested.nesting === "map" ? "" : undefined, content: NULL }];
    return written.map(({ label, content }) => {
      const labels: Assignment[] = label === undefined ? [] : [["labels", `[${hclString(label)}]`]];
      const body = braces([["for_each", forEach], ...labels], [`content ${this.body(nested.block, content)}`]);
      return `dynamic "${position.attribute}" ${body}`;
    });
  }
}

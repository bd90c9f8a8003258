/** A schema block: its attributes and nested blocks, and the type that they imply. Core's is `configschema.Block`. */
import { plainJson } from "../values/json-value.js";
import { type Path, stepName } from "../values/path.js";
import { DYNAMIC, hasDynamic, objectType, type Type, typeFromJson } from "../values/type.js";
import { childrenOf, isNull, mapChildren, NULL, object, type Value } from "../values/value.js";
import { SchemaAttributeMessage, SchemaBlockMessage, type SchemaNestedBlockMessage } from "./messages.generated.js";

/** How a nested block or attribute holds its objects. A `group` is like `single`, but is never null. */
export type Nesting = "single" | "group" | "list" | "set" | "map";

/** An attribute or a nested block. */
export interface Member {
  readonly name: string;
  readonly type: Type;
  readonly isBlock: boolean;
  readonly required: boolean;
  readonly optional: boolean;
  readonly computed: boolean;
  readonly sensitive: boolean;
  readonly writeOnly: boolean;
  readonly deprecated: boolean;
  readonly description: string;
  /** Set for blocks and for protocol 6's nested attributes. */
  readonly nested?: { readonly nesting: Nesting; readonly block: Block };
  /** How often a block must, and may, be written. Core checks that itself. A `max` of zero means no limit. */
  readonly items?: { readonly min: number; readonly max: number };
}

export interface Block {
  readonly members: ReadonlyMap<string, Member>;
  /** The object type of the block's values, as core's `Block.ImpliedType` gives it. */
  readonly type: Type;
}

const NESTINGS: readonly Nesting[] = ["single", "group", "list", "set", "map"];

/** Reads a decoded `Schema.Block` message, or a `Schema.Object`, which has attributes only. */
export function blockFrom(value: Value): Block {
  const message = new SchemaBlockMessage(value);
  const members = [...message.attributes.map(attributeFrom), ...message.block_types.map(nestedBlockFrom)];
  return {
    members: new Map(members.map((member) => [member.name, member])),
    type: objectType(members.map(({ name, type }) => [name, type])),
  };
}

/**
 * The type constraint of an attribute, a function's parameter or its result. Throws a ValueError if it is malformed.
 */
export function typeIn(value: Value): Type {
  // Parameters and results have the same `name` and `type` fields as attributes.
  const message = new SchemaAttributeMessage(value);
  return typeFromJson(plainJson(message.type), [message.name || "type"]);
}

/** The type and the inner block of a nested block or attribute. An unknown nesting mode counts as `single`. */
function nestedShape(mode: string, blockMessage: Value): Required<Pick<Member, "type" | "nested">> {
  const nesting = NESTINGS.find((each) => each === mode.toLowerCase()) ?? "single";
  const block = blockFrom(blockMessage);
  const type: Type = isSingle(nesting) ? block.type : { kind: nesting, element: block.type };
  return { nested: { nesting, block }, type };
}

function attributeFrom(message: SchemaAttributeMessage): Member {
  const nestedType = message.nested_type;
  const shape = nestedType.isPresent
    ? nestedShape(nestedType.nesting, nestedType.asValue)
    : { type: typeIn(message.asValue) };
  return {
    name: message.name,
    isBlock: false,
    required: message.required,
    optional: message.optional,
    computed: message.computed,
    sensitive: message.sensitive,
    writeOnly: message.write_only,
    deprecated: message.deprecated,
    description: message.description,
    ...shape,
  };
}

function nestedBlockFrom(message: SchemaNestedBlockMessage): Member {
  const { block } = message;
  const { nested, type } = nestedShape(message.nesting, block.asValue);
  // Elements with dynamic parts may differ in type, so core sends a tuple or an object in place of a collection.
  const isDynamic = (type.kind === "list" || type.kind === "map") && hasDynamic(type);
  return {
    name: message.type_name,
    isBlock: true,
    required: false,
    optional: false,
    computed: block.computed,
    sensitive: false,
    writeOnly: false,
    deprecated: block.deprecated,
    description: block.description,
    nested,
    items: { min: Number(message.min_items), max: Number(message.max_items) },
    type: isDynamic ? DYNAMIC : type,
  };
}

/** Whether a nested member holds one object, as opposed to a collection of them. */
export function isSingle(nesting: Nesting): nesting is "single" | "group" {
  return nesting === "single" || nesting === "group";
}

/** The members that a path passes through, outermost first. `depth` is the length of the path up to the member. */
export function membersAlong(block: Block | undefined, path: Path): { member: Member; depth: number }[] {
  const chain: { member: Member; depth: number }[] = [];
  let current = block;
  let position = 0;
  while (current && position < path.length) {
    const name = stepName(path[position] ?? 0) ?? "";
    const member: Member | undefined = current.members.get(name);
    if (!member) break;
    position += 1;
    chain.push({ member, depth: position });
    // In a collection, the next step is an index or a key, and not a member's name.
    if (member.nested && !isSingle(member.nested.nesting)) position += 1;
    current = member.nested?.block;
  }
  return chain;
}

/** The innermost attribute or block that holds `path`. */
export function memberAt(block: Block | undefined, path: Path): Member | undefined {
  return membersAlong(block, path).at(-1)?.member;
}

/** Whether any member, at any depth, passes `test`. */
export function someMember(block: Block, test: (member: Member) => boolean): boolean {
  for (const member of block.members.values()) {
    if (test(member)) return true;
    if (member.nested && someMember(member.nested.block, test)) return true;
  }
  return false;
}

/** The objects inside a nested member's value, each with its path from that value. */
export function nestedObjects(nesting: Nesting, value: Value): [Path, Value][] {
  if (isSingle(nesting)) return [[[], value]];
  return childrenOf(value).map(([step, child]) => [[step], child]);
}

/** The value of a member that the configuration leaves out, as in core's `NestedBlock.EmptyValue`. */
function emptyMember({ isBlock, nested, type }: Member): Value {
  if (!isBlock || !nested || nested.nesting === "single") return NULL;
  if (nested.nesting === "group") return completeBlock(nested.block, object({}));
  const isDynamic = type.kind === "dynamic";
  if (nested.nesting === "map") return { kind: isDynamic ? "object" : "map", entries: new Map() };
  return { kind: isDynamic ? "tuple" : nested.nesting, items: [] };
}

function completeMember(member: Member, given: Value): Value {
  if (isNull(given)) return emptyMember(member);
  if (!member.nested) return given;
  const { nesting, block } = member.nested;
  if (isSingle(nesting)) return completeBlock(block, given);
  return mapChildren(given, (element) => completeBlock(block, element));
}

/** Fills in what an object leaves out, as core does for a configuration: attributes become null, and blocks empty. */
export function completeBlock(block: Block, value: Value): Value {
  if (!("entries" in value)) return value;
  const entries = new Map(value.entries);
  for (const member of block.members.values()) {
    entries.set(member.name, completeMember(member, entries.get(member.name) ?? NULL));
  }
  return { kind: "object", entries };
}

import { plainJson } from "../values/json-value.js";
import { type Path, stepName } from "../values/path.js";
import { DYNAMIC, hasDynamic, objectType, type Type, typeFromJson } from "../values/type.js";
import { childrenOf, flagOf, get, isNull, itemsOf, mapChildren, NULL, textOf, type Value } from "../values/value.js";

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
}

export interface Block {
  readonly members: ReadonlyMap<string, Member>;
  readonly type: Type;
}

const NESTINGS: readonly Nesting[] = ["single", "group", "list", "set", "map"];

/** Reads a decoded `Schema.Block` or `Schema.Object` message. */
export function blockFrom(message: Value): Block {
  const members = [
    ...itemsOf(get(message, "attributes")).map(attributeFrom),
    ...itemsOf(get(message, "block_types")).map(nestedBlockFrom),
  ];
  return {
    members: new Map(members.map((member) => [member.name, member])),
    type: objectType(members.map(({ name, type }) => [name, type])),
  };
}

/** The type constraint in a message's `type` field. */
export function typeIn(message: Value): Type {
  return typeFromJson(plainJson(get(message, "type")), [textOf(message, "name") || "type"]);
}

function flagsFrom(message: Value): Omit<Member, "name" | "type" | "isBlock"> {
  return {
    required: flagOf(message, "required"),
    optional: flagOf(message, "optional"),
    computed: flagOf(message, "computed"),
    sensitive: flagOf(message, "sensitive"),
    writeOnly: flagOf(message, "write_only"),
    deprecated: flagOf(message, "deprecated"),
    description: textOf(message, "description"),
  };
}

function nestedFrom(holder: Value, block: Value): Required<Pick<Member, "type" | "nested">> {
  const nesting = NESTINGS.find((mode) => mode === textOf(holder, "nesting").toLowerCase()) ?? "single";
  const nested = { nesting, block: blockFrom(block) };
  const element = nested.block.type;
  return { nested, type: nesting === "single" || nesting === "group" ? element : { kind: nesting, element } };
}

function attributeFrom(message: Value): Member {
  const object = get(message, "nested_type");
  const shape = isNull(object) ? { type: typeIn(message) } : nestedFrom(object, object);
  return { ...flagsFrom(message), ...shape, name: textOf(message, "name"), isBlock: false };
}

function nestedBlockFrom(message: Value): Member {
  const { nested, type } = nestedFrom(message, get(message, "block"));
  // Elements with dynamic parts may differ in type, so core sends a tuple or an object in place of a collection.
  const isDynamic = (type.kind === "list" || type.kind === "map") && hasDynamic(type);
  const name = textOf(message, "type_name");
  return { ...flagsFrom(get(message, "block")), name, isBlock: true, nested, type: isDynamic ? DYNAMIC : type };
}

export function isSingle(nesting: Nesting): boolean {
  return nesting === "single" || nesting === "group";
}

/** The members that a path passes through, outermost first, each with the length of the path up to it. */
export function membersAlong(block: Block | undefined, path: Path): { member: Member; depth: number }[] {
  const chain: { member: Member; depth: number }[] = [];
  let current = block;
  for (let depth = 0; current && depth < path.length; ) {
    const member: Member | undefined = current.members.get(stepName(path[depth] ?? 0) ?? "");
    if (!member) break;
    chain.push({ member, depth: depth + 1 });
    depth += member.nested && !isSingle(member.nested.nesting) ? 2 : 1;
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
  return [...block.members.values()].some(
    (member) => test(member) || (member.nested && someMember(member.nested.block, test)),
  );
}

/** The objects inside a nested member's value, each with its path from that value. */
export function nestedObjects(nesting: Nesting, value: Value): [Path, Value][] {
  return isSingle(nesting) ? [[[], value]] : childrenOf(value).map(([step, child]) => [[step], child]);
}

/** What a member is when the configuration leaves it out. */
export function emptyMember({ isBlock, nested, type }: Member): Value {
  if (!isBlock || !nested || nested.nesting === "single") return NULL;
  if (nested.nesting === "group") return completeBlock(nested.block, { kind: "object", entries: new Map() });
  const isDynamic = type.kind === "dynamic";
  if (nested.nesting === "map") return { kind: isDynamic ? "object" : "map", entries: new Map() };
  return { kind: isDynamic ? "tuple" : nested.nesting, items: [] };
}

/** An object with what it lacks filled in as core does for a configuration: null attributes and empty blocks. */
export function completeBlock(block: Block, value: Value): Value {
  if (!("entries" in value)) return value;
  const entries = new Map(value.entries);
  for (const member of block.members.values()) {
    const given = entries.get(member.name) ?? NULL;
    const { nested } = member;
    if (isNull(given)) entries.set(member.name, emptyMember(member));
    else if (nested && isSingle(nested.nesting)) entries.set(member.name, completeBlock(nested.block, given));
    else if (nested)
      entries.set(
        member.name,
        mapChildren(given, (child) => completeBlock(nested.block, child)),
      );
  }
  return { kind: "object", entries };
}

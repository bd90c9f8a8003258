/** Random schemas in the notation of fixtures, and configurations that fit them. */
import type { Block, Member } from "../../../src/protocol/block.js";
import { printJson } from "../../../src/values/json.js";
import { DYNAMIC, formatType, typeToJson } from "../../../src/values/type.js";
import type { Random } from "./random.js";
import { hclOf, KEYS, randomType, randomValue } from "./values.js";

interface Allowed {
  readonly depth: number;
  readonly dynamic: boolean;
  readonly writeOnly: boolean;
  readonly nestedTypes: boolean;
}

const FLAGS = [
  { required: true },
  { optional: true },
  { optional: true },
  { computed: true },
  { optional: true, computed: true },
];

function allowedInside(allowed: Allowed, nesting: string): Allowed {
  const isSingle = nesting === "SINGLE" || nesting === "GROUP";
  return {
    ...allowed,
    depth: allowed.depth - 1,
    dynamic: allowed.dynamic && isSingle,
    writeOnly: allowed.writeOnly && nesting !== "SET",
  };
}

function randomAttributes(random: Random, allowed: Allowed) {
  return random.several(1, 3, (index) => {
    const name = `a${index}`;
    if (allowed.nestedTypes && allowed.depth > 0 && random.chance(20)) {
      const nesting = random.pick(["SINGLE", "LIST", "SET", "MAP"]);
      const flags = random.pick(FLAGS);
      const inside = allowedInside({ ...allowed, writeOnly: allowed.writeOnly && !flags.computed }, nesting);
      return { name, ...flags, nested_type: { nesting, attributes: randomAttributes(random, inside) } };
    }
    const type = allowed.dynamic && random.chance(25) ? DYNAMIC : randomType(random, 2, allowed.dynamic);
    const flags = allowed.writeOnly && random.chance(8) ? { optional: true, write_only: true } : random.pick(FLAGS);
    return { name, ...flags, type: JSON.parse(printJson(typeToJson(type))) };
  });
}

/** A valid `Schema.Block` message. */
export function randomBlock(random: Random, allowed: Allowed) {
  const blockTypes = random.several(0, allowed.depth > 0 ? 1 : 0, (index) => {
    const nesting = random.pick(["SINGLE", "GROUP", "LIST", "SET", "MAP"]);
    return { type_name: `b${index}`, nesting, block: randomBlock(random, allowedInside(allowed, nesting)) };
  });
  return { attributes: randomAttributes(random, allowed), block_types: blockTypes };
}

/** Each changes one attribute or block. Some of the results are valid, and some only in some releases of core. */
const ATTRIBUTE_CHANGES = [
  (random) => ({ required: random.chance(40), optional: random.chance(50), computed: random.chance(40) }),
  (random) => ({ name: random.pick(["Upper", "with-dash", "b0"]) }),
  (random) => ({ deprecation_message: "Old.", deprecated: random.chance(30) }),
  () => ({ type: "dynamic", nested_type: undefined }),
  () => ({ write_only: true }),
  (random) => ({
    type: random.pick(["string", undefined, undefined]),
    nested_type: {
      nesting: random.pick(["SINGLE", "SET", "SET", "INVALID"]),
      attributes: [
        { name: "x", optional: true, type: random.pick(["string", "dynamic"]), write_only: random.chance(30) },
      ],
    },
  }),
];
const BLOCK_CHANGES = [
  (random) => ({ type_name: random.pick(["Upper", "with-dash", "a0", "0_ok"]) }),
  (random) => ({ min_items: random.pick([0, 0, 1, 2, -1]), max_items: random.pick([0, 1, 1, 2]) }),
  (random) => ({ min_items: random.below(3), max_items: random.below(3) }),
  (random) => ({ nesting: random.pick(["INVALID", "SET"]) }),
  (random, { block }) => ({ block: { ...block, deprecation_message: "Old.", deprecated: random.chance(30) } }),
  (_random, { block }) => ({ block: { ...block, computed: true } }),
];

/** Changes one attribute or nested block of a `Schema.Block` message, in place. */
export function mutateBlock(random: Random, block) {
  const attributes = [];
  const blocks = [];
  const visit = (each) => {
    attributes.push(...each.attributes);
    blocks.push(...(each.block_types ?? []));
    for (const { nested_type } of each.attributes) if (nested_type) visit(nested_type);
    for (const nested of each.block_types ?? []) visit(nested.block);
  };
  visit(block);
  const changesBlock = blocks.length > 0 && random.chance(80);
  const target = random.pick(changesBlock ? blocks : attributes);
  Object.assign(target, random.pick(changesBlock ? BLOCK_CHANGES : ATTRIBUTE_CHANGES)(random, target));
}

/** The resource whose `id` makes an expression unknown until the apply. */
export const LATE = 'resource "terraform_data" "late" {}\n';

/** The body of a block. `late` is the chance that an attribute is unknown in the plan. */
export function randomBody(random: Random, block: Block, late: number): string {
  const lines = [...block.members.values()].flatMap((member) => {
    if (member.isBlock) return randomBlocks(random, member, late);
    const isSet = member.required || (member.optional && random.chance(65));
    if (!isSet) return [];
    const expression = randomExpression(random, member, late);
    // The wire does not show the types inside an unknown that is only partly dynamic, though core compares them.
    // And core crashes when it converts some unknowns to a type with a tuple in it.
    const isLate =
      random.chance(late) && (member.type.kind === "dynamic" || !/dynamic|tuple/.test(formatType(member.type)));
    return `${member.name} = ${isLate ? `terraform_data.late.id == "" ? ${expression} : ${expression}` : expression}`;
  });
  return `{\n${lines.join("\n")}\n}`;
}

function randomBlocks(random: Random, { name, nested }: Member, late: number): string[] {
  const { nesting, block } = nested;
  const label = (index: number) => (nesting === "map" ? `"${KEYS[index]}"` : "");
  const max = nesting === "single" || nesting === "group" ? 1 : 2;
  return random.several(
    nesting === "group" ? 1 : 0,
    max,
    (at) => `${name} ${label(at)} ${randomBody(random, block, late)}`,
  );
}

function randomExpression(random: Random, { type, nested, required }: Member, late: number): string {
  if (!nested) return hclOf(randomValue(random, type, { odd: required ? 0 : 10 }));
  const body = () => randomBody(random, nested.block, late);
  if (nested.nesting === "single") return body();
  if (nested.nesting === "map") return `{ ${random.several(0, 2, (at) => `"${KEYS[at]}" = ${body()}`).join(", ")} }`;
  return `[${random.several(0, 2, body).join(", ")}]`;
}

/**
 * Whether the attributes and blocks of one schema are consistent. Imitates `configschema.Block.InternalValidate`. It
 * reads the schema's message, because a `Block` leaves out what decoding does not need.
 */
import { ALL_RELEASES, type Releases } from "../../model/core.js";
import { type Block, someMember } from "../../protocol/block.js";
import type {
  SchemaAttributeMessage,
  SchemaBlockMessage,
  SchemaNestedBlockMessage,
} from "../../protocol/messages.generated.js";
import type { Path } from "../../values/path.js";
import { hasDynamic } from "../../values/type.js";
import { RELEASES } from "./releases.js";

export interface BlockFault {
  readonly path: Path;
  /** The rest of a sentence whose subject is the schema, the attribute or the block. */
  readonly problem: string;
  readonly refusedBy: Releases;
}

/** Whether the schema has the problem, the problem, and the releases that refuse it if not all do. */
type Check = readonly [isFound: boolean, problem: string, refusedBy?: Releases];

const BLOCK_NAME = /^[a-z0-9_]+$/;
const ATTRIBUTE_NESTINGS: readonly string[] = ["SINGLE", "LIST", "SET", "MAP"];
const BLOCK_NESTINGS: readonly string[] = [...ATTRIBUTE_NESTINGS, "GROUP"];

function faultsAt(path: Path, checks: readonly Check[]): BlockFault[] {
  return checks.flatMap(([isFound, problem, refusedBy = ALL_RELEASES]) =>
    isFound ? { path, problem, refusedBy } : [],
  );
}

/** `parsed` is the `Block` of the same message, which has its types. */
export function checkBlock(block: SchemaBlockMessage, parsed: Block | undefined, path: Path = []): BlockFault[] {
  const attributeNames = new Set(block.attributes.map(({ name }) => name));
  const inAttributes = block.attributes.flatMap((attribute) => {
    const attributePath = [...path, attribute.name];
    return [
      ...faultsAt(attributePath, [computedCheck(block, attribute)]),
      ...checkAttribute(attribute, innerBlock(parsed, attribute.name), attributePath),
    ];
  });
  const inBlocks = block.block_types.flatMap((nested) => {
    const blockPath = [...path, nested.type_name];
    const inner = innerBlock(parsed, nested.type_name);
    const checks: Check[] = [
      [attributeNames.has(nested.type_name), "is both an attribute and a block"],
      computedCheck(block, nested.block),
      ...nestedBlockChecks(nested, inner),
    ];
    return [...faultsAt(blockPath, checks), ...checkBlock(nested.block, inner, blockPath)];
  });
  return [...faultsAt(path, [deprecationCheck(block)]), ...inAttributes, ...inBlocks];
}

function innerBlock(parsed: Block | undefined, name: string): Block | undefined {
  return parsed?.members.get(name)?.nested?.block;
}

function checkAttribute(attribute: SchemaAttributeMessage, parsed: Block | undefined, path: Path): BlockFault[] {
  const { required, optional, computed, nested_type: nested } = attribute;
  const own = faultsAt(path, [
    [!required && !optional && !computed, "is neither required, optional nor computed"],
    [required && optional, "is both required and optional"],
    [required && computed, "is both required and computed"],
    deprecationCheck(attribute),
    [nested.isPresent && attribute.hasField("type"), "has both a type and a nested_type"],
    [nested.isPresent && !ATTRIBUTE_NESTINGS.includes(nested.nesting), "has no valid nesting mode"],
    ...(nested.nesting === "SET" ? setChecks(parsed) : []),
  ]);
  return [
    ...own,
    ...nested.attributes.flatMap((inner) =>
      checkAttribute(inner, innerBlock(parsed, inner.name), [...path, inner.name]),
    ),
  ];
}

function nestedBlockChecks(nested: SchemaNestedBlockMessage, parsed: Block | undefined): Check[] {
  const { type_name: name, nesting, min_items: min, max_items: max, block } = nested;
  const hasLimits = min !== 0n || max !== 0n;
  const isListOrSet = nesting === "LIST" || nesting === "SET";
  return [
    [!BLOCK_NAME.test(name), "is a block, whose name may have only lower-case letters, digits and underscores"],
    [!BLOCK_NESTINGS.includes(nesting), "has no valid nesting mode"],
    [min < 0n || max < 0n, "has a negative min_items or max_items"],
    [
      nesting === "SINGLE" && (min !== max || min > 1n),
      "is a single block, so its item limits must be both 0 or both 1",
    ],
    [isListOrSet && max !== 0n && min > max, "has a min_items above its max_items"],
    [(nesting === "MAP" || nesting === "GROUP") && hasLimits, `has item limits, which a ${nesting} block may not have`],
    [block.computed && nesting === "GROUP", "is a computed GROUP block", RELEASES.haveComputedBlocks],
    [block.computed && isListOrSet && min > 0n, "is computed, but has a min_items", RELEASES.haveComputedBlocks],
    ...(nesting === "SET" ? setChecks(parsed) : []),
  ];
}

/** `block` is that of a set's elements. */
function setChecks(block: Block | undefined): Check[] {
  if (!block) return [];
  return [
    [hasDynamic(block.type), "is a set that holds a dynamic type"],
    [
      someMember(block, ({ writeOnly }) => writeOnly),
      "is a set that holds a write-only attribute",
      RELEASES.checkWriteOnlyEverywhere,
    ],
  ];
}

function deprecationCheck(member: SchemaBlockMessage | SchemaAttributeMessage): Check {
  const isFound = !member.deprecated && member.deprecation_message !== "";
  return [isFound, "has a deprecation message, but is not deprecated", RELEASES.checkDeprecationMessages];
}

function computedCheck(parent: SchemaBlockMessage, member: SchemaBlockMessage | SchemaAttributeMessage): Check {
  return [
    parent.computed && !member.computed,
    "is in a computed block, but is not computed",
    RELEASES.haveComputedBlocks,
  ];
}

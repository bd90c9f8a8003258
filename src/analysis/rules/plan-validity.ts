/** Whether a plan is one that the configuration allows. Imitates `objchange.AssertPlanValid`. */

import { type Block, isSingle, type Member } from "../../protocol/block.js";
import { asCoreReads } from "../../values/as-core-reads.js";
import { sameWithTypes } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { DYNAMIC, memberType } from "../../values/type.js";
import { childrenOf, get, isNull, NULL, sizeOf, UNKNOWN, type Value, valueAt } from "../../values/value.js";
import { type Mismatch, mismatch, mismatchesAtLeaves, onlyIn } from "./mismatch.js";
import { isWithinRefinements, smallestSizeOf } from "./refinements.js";
import { RELEASES } from "./releases.js";

/** The three values of an object, or of one part of it, as `asCoreReads` gives them. */
interface PlanValues {
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
  /** Whether core is known to let a provider plan a computed block that is not configured. */
  readonly hasComputedBlocks?: boolean;
}

type Nested = NonNullable<Member["nested"]>;

const NOT_CONFIGURED = "is not configured, but was planned";
const PLANNED_AS_KNOWN = "is unknown in the configuration, but was planned as known";
const NEITHER_CONFIG_NOR_PRIOR = "was planned as neither its configured nor its prior value";
const NULL_BLOCKS = "is a collection of blocks, which must be empty rather than null";
const UNKNOWN_BLOCK = "is a block, which may not be planned as unknown";

function invalid(path: Path, { config, planned }: PlanValues, description: string): Mismatch[] {
  return [mismatch(path, config, planned, description)];
}

/** Every attribute of an unknown object is unknown, and every attribute of a null one is null. */
function attributeOf(object: Value, { name, type }: Member): Value {
  if ("entries" in object) return get(object, name);
  const absent = object.kind === "unknown" ? UNKNOWN : NULL;
  return asCoreReads(absent, memberType(object.type ?? DYNAMIC, name) ?? type, object.type !== undefined);
}

/** Checks a whole resource, or one nested block. */
export function checkPlan(block: Block, values: PlanValues, path: Path = []): Mismatch[] {
  const { config, planned } = values;
  if (isNull(planned)) return isNull(config) ? [] : invalid(path, values, "is configured, but was planned as absent");
  if (isNull(config)) return invalid(path, values, NOT_CONFIGURED);
  return checkMembers(block, values, path);
}

/** Checks the members of a block, or of one object of a nested attribute. */
function checkMembers(block: Block, values: PlanValues, path: Path): Mismatch[] {
  return [...block.members.values()].flatMap((member) => {
    const { name, nested } = member;
    const config = attributeOf(values.config, member);
    const planned = attributeOf(values.planned, member);
    const inner = { ...values, prior: get(values.prior, name), config, planned };
    const innerPath = [...path, name];
    if (member.isBlock && nested && member.computed && isNull(config)) return checkComputed(nested, inner, innerPath);
    if (sameWithTypes(planned, config)) return [];
    return member.isBlock && nested ? checkBlocks(nested, inner, innerPath) : checkAttribute(member, inner, innerPath);
  });
}

/** Checks a computed block that is not configured. Only a core that knows such blocks sends a null collection. */
function checkComputed({ nesting }: Nested, values: PlanValues, path: Path): Mismatch[] {
  const { planned, hasComputedBlocks } = values;
  if (nesting !== "single") {
    return isNull(planned) ? onlyIn(RELEASES.haveComputedBlocks, invalid(path, values, NULL_BLOCKS)) : [];
  }
  if (isNull(planned) || hasComputedBlocks) return [];
  return onlyIn(RELEASES.lackComputedBlocks, invalid(path, values, NOT_CONFIGURED));
}

/** Checks an attribute whose plan differs from its configuration. Imitates `objchange.assertPlannedValueValid`. */
function checkAttribute(member: Member, values: PlanValues, path: Path): Mismatch[] {
  const { prior, config, planned } = values;
  const differences = (): Mismatch[] => mismatchesAtLeaves(path, config, planned, NEITHER_CONFIG_NOR_PRIOR);
  // Write-only attributes are checked separately, because the legacy SDK is not excused from that check. But OpenTofu
  // does compare two nulls, which differ if they have different types.
  if (member.writeOnly) return isNull(config) && isNull(planned) ? onlyIn(RELEASES.opentofu, differences()) : [];
  const keepsPriorValue = !isNull(prior) && !isNull(config) && sameWithTypes(planned, prior);
  const isLeftToProvider = member.computed && (!member.optional || isNull(config));
  if (keepsPriorValue || isLeftToProvider) return [];

  if (isNull(config) && !isNull(planned))
    return invalid(path, values, "is neither configured nor computed, but was given a value");
  if (member.nested && !isNull(planned) && planned.kind !== "unknown") return checkNested(member.nested, values, path);
  if (config.kind === "unknown" && planned.kind !== "unknown") return invalid(path, values, PLANNED_AS_KNOWN);
  return differences();
}

/** Checks a nested attribute that is planned as a known value. Imitates `objchange.assertPlannedObjectValid`. */
function checkNested(nested: Nested, values: PlanValues, path: Path): Mismatch[] {
  const { config, planned } = values;
  if (isSingle(nested.nesting)) return checkMembers(nested.block, values, path);
  if (nested.nesting !== "set") {
    if (config.kind === "unknown") return invalid(path, values, PLANNED_AS_KNOWN);
    return checkElements(values, path, (inner, elementPath) => checkMembers(nested.block, inner, elementPath));
  }
  // The elements of two sets cannot be paired, so core checks only that their sizes can be equal.
  const canBeSameSize =
    config.kind === "unknown"
      ? isWithinRefinements(planned, config.refinements)
      : sizeOf(planned) >= smallestSizeOf(config) && sizeOf(config) >= smallestSizeOf(planned);
  const otherSize = invalid(path, values, "was planned with a different number of elements");
  if (!canBeSameSize) return otherSize;
  return config.kind === "set" && sizeOf(config) !== sizeOf(planned) ? onlyIn(RELEASES.compareSetSizes, otherSize) : [];
}

/** Checks the nested blocks of one type, whose plan differs from their configuration. */
function checkBlocks(nested: Nested, values: PlanValues, path: Path): Mismatch[] {
  const { config, planned } = values;
  if (config.kind === "unknown") return invalid(path, values, "is an unknown dynamic block, but was planned as known");
  if (planned.kind === "unknown") return invalid(path, values, UNKNOWN_BLOCK);
  if (isSingle(nested.nesting)) return checkPlan(nested.block, values, path);
  if (isNull(planned)) return invalid(path, values, NULL_BLOCKS);
  if (nested.nesting !== "set") {
    return checkElements(values, path, (inner, elementPath) =>
      inner.planned.kind === "unknown"
        ? invalid(elementPath, inner, UNKNOWN_BLOCK)
        : checkPlan(nested.block, inner, elementPath),
    );
  }

  // Terraform checks neither the size nor the contents of a set of blocks.
  const hasUnknownBlock = childrenOf(planned).some(([, element]) => element.kind === "unknown");
  return hasUnknownBlock ? invalid(path, values, "holds a block that was planned as unknown") : [];
}

/** Pairs the objects of a list or a map by their indexes or keys, and calls `check` for each pair. */
function checkElements(
  values: PlanValues,
  path: Path,
  check: (inner: PlanValues, path: Path) => Mismatch[],
): Mismatch[] {
  const { prior, config, planned } = values;
  if (sizeOf(config) !== sizeOf(planned)) {
    const description = `has ${sizeOf(config)} elements in the configuration, but ${sizeOf(planned)} in the plan`;
    return invalid(path, values, description);
  }
  return childrenOf(planned).flatMap(([step, element]) => {
    const elementPath = [...path, step];
    const configured = valueAt(config, [step]);
    if (!configured) return [mismatch(elementPath, undefined, element, NOT_CONFIGURED, path)];
    return check(
      { ...values, prior: valueAt(prior, [step]) ?? NULL, config: configured, planned: element },
      elementPath,
    );
  });
}

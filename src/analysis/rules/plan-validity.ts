/** Whether a plan is one that the configuration allows. Imitates `objchange.AssertPlanValid`. */
import { type Block, isSingle, type Member } from "../../protocol/block.js";
import { same } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { childrenOf, get, isNull, isWhollyKnown, NULL, sizeOf, type Value, valueAt } from "../../values/value.js";
import { type Mismatch, mismatch, mismatchesAtLeaves } from "./mismatch.js";

/** The three values of an object, or of one part of it. */
interface PlanValues {
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

type Nested = NonNullable<Member["nested"]>;

const NOT_CONFIGURED = "is not configured, but was planned";
const UNKNOWN_BLOCK = "is a block, which may not be planned as unknown";

function invalid(path: Path, { config, planned }: PlanValues, description: string): Mismatch[] {
  return [mismatch(path, config, planned, description)];
}

/** Every attribute of an unknown object is unknown. */
function attributeOf(object: Value, name: string): Value {
  return object.kind === "unknown" ? object : get(object, name);
}

/** Checks an object: a whole resource, one nested block or one object of a nested attribute. */
export function checkPlan(block: Block, values: PlanValues, path: Path = []): Mismatch[] {
  const { prior, config, planned } = values;
  if (isNull(planned)) return isNull(config) ? [] : invalid(path, values, "is configured, but was planned as absent");
  if (isNull(config)) return invalid(path, values, NOT_CONFIGURED);

  return [...block.members.values()].flatMap((member) => {
    const { name, nested } = member;
    const inner = { prior: get(prior, name), config: attributeOf(config, name), planned: attributeOf(planned, name) };
    if (same(inner.planned, inner.config)) return [];
    if (!member.isBlock || !nested) return checkAttribute(member, inner, [...path, name]);
    if (member.computed && isNull(inner.config)) return [];
    return checkBlocks(nested, inner, [...path, name]);
  });
}

/** Checks an attribute whose plan differs from its configuration. Imitates `objchange.assertPlannedValueValid`. */
function checkAttribute(member: Member, values: PlanValues, path: Path): Mismatch[] {
  const { prior, config, planned } = values;
  // Write-only attributes are checked separately, because the legacy SDK is not excused from that check.
  if (member.writeOnly) return [];
  const keepsPriorValue = !isNull(prior) && !isNull(config) && same(planned, prior);
  const isLeftToProvider = member.computed && (!member.optional || isNull(config));
  if (keepsPriorValue || isLeftToProvider) return [];

  if (isNull(config)) return invalid(path, values, "is neither configured nor computed, but was given a value");
  if (config.kind === "unknown") {
    return invalid(path, values, "is unknown in the configuration, but was planned as known");
  }
  if (!member.nested || isNull(planned) || planned.kind === "unknown") {
    return mismatchesAtLeaves(path, config, planned, "was planned as neither its configured nor its prior value");
  }
  if (member.nested.nesting !== "set") return checkElements(member.nested, values, path, "attribute");

  // The elements of two sets cannot be paired, so Terraform checks only that their sizes can be equal.
  const canBeSameSize = sizeOf(planned) >= smallestSizeOf(config) && sizeOf(config) >= smallestSizeOf(planned);
  return canBeSameSize ? [] : invalid(path, values, "was planned with a different number of elements");
}

/** Elements with unknowns may turn out to be equal, so a set that has them can shrink to one element. */
function smallestSizeOf(set: Value): number {
  return isWhollyKnown(set) ? sizeOf(set) : Math.min(1, sizeOf(set));
}

/** Checks the nested blocks of one type, whose plan differs from their configuration. */
function checkBlocks(nested: Nested, values: PlanValues, path: Path): Mismatch[] {
  const { config, planned } = values;
  if (config.kind === "unknown") return invalid(path, values, "is an unknown dynamic block, but was planned as known");
  if (planned.kind === "unknown") return invalid(path, values, UNKNOWN_BLOCK);
  if (isSingle(nested.nesting)) return checkPlan(nested.block, values, path);
  if (isNull(planned)) return invalid(path, values, "is a collection of blocks, which must be empty rather than null");
  if (nested.nesting !== "set") return checkElements(nested, values, path, "block");

  // Terraform checks neither the size nor the contents of a set of blocks.
  const hasUnknownBlock = childrenOf(planned).some(([, element]) => element.kind === "unknown");
  return hasUnknownBlock ? invalid(path, values, "holds a block that was planned as unknown") : [];
}

/** Checks each object of a nested attribute or block that is not a set. */
function checkElements(nested: Nested, values: PlanValues, path: Path, kind: "attribute" | "block"): Mismatch[] {
  const { prior, config, planned } = values;
  if (isSingle(nested.nesting)) return checkPlan(nested.block, values, path);
  if (sizeOf(config) !== sizeOf(planned)) {
    const description = `has ${sizeOf(config)} elements in the configuration, but ${sizeOf(planned)} in the plan`;
    return invalid(path, values, description);
  }
  return childrenOf(planned).flatMap(([step, element]) => {
    const elementPath = [...path, step];
    const configured = valueAt(config, [step]);
    if (!configured) return [mismatch(elementPath, undefined, element, NOT_CONFIGURED, path)];
    const inner = { prior: valueAt(prior, [step]) ?? NULL, config: configured, planned: element };
    if (kind === "block" && element.kind === "unknown") return invalid(elementPath, inner, UNKNOWN_BLOCK);
    return checkPlan(nested.block, inner, elementPath);
  });
}

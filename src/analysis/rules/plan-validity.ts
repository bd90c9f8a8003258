/** Whether a plan is one that the configuration allows. */
import { type Block, isSingle, type Member } from "../../protocol/block.js";
import { same } from "../../values/equality.js";
import type { Path } from "../../values/path.js";
import { childrenOf, get, isNull, isWhollyKnown, NULL, sizeOf, type Value, valueAt } from "../../values/value.js";
import { type Breach, breach, breachesAtLeaves } from "./breach.js";

interface Values {
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

type Nested = NonNullable<Member["nested"]>;

export function checkPlan(block: Block, { prior, config, planned }: Values, path: Path = []): Breach[] {
  if (isNull(planned) !== isNull(config)) {
    return breach(
      path,
      config,
      planned,
      isNull(planned) ? "is configured, but was planned as absent" : "is not configured, but was planned",
    );
  }
  if (isNull(planned)) return [];
  return [...block.members.values()].flatMap((member) => {
    const { name, nested } = member;
    const configured = config.kind === "unknown" ? config : get(config, name);
    const values = {
      prior: get(prior, name),
      config: configured,
      planned: planned.kind === "unknown" ? planned : get(planned, name),
    };
    if (same(values.planned, values.config)) return [];
    if (!member.isBlock || !nested) return checkAttribute(member, values, [...path, name]);
    return member.computed && isNull(configured) ? [] : checkBlocks(nested, values, [...path, name]);
  });
}

function checkAttribute(member: Member, values: Values, path: Path): Breach[] {
  const { prior, config, planned } = values;
  // Write-only attributes have a rule of their own, which the legacy SDK cannot waive.
  if (member.writeOnly || (same(planned, prior) && !isNull(prior) && !isNull(config))) return [];
  if (member.computed && (!member.optional || isNull(config))) return [];
  if (isNull(config)) return breach(path, config, planned, "is neither configured nor computed, but was given a value");
  if (config.kind === "unknown")
    return breach(path, config, planned, "is unknown in the configuration, but was planned as known");
  if (!member.nested || isNull(planned) || planned.kind === "unknown") {
    return breachesAtLeaves(path, config, planned, "was planned as neither its configured nor its prior value");
  }
  if (member.nested.nesting !== "set") return checkElements(member.nested, values, path);
  // Unknown elements may turn out equal, so a set that has them may shrink.
  const range = (set: Value): [number, number] => [
    isWhollyKnown(set) ? sizeOf(set) : Math.min(1, sizeOf(set)),
    sizeOf(set),
  ];
  const [[configMin, configMax], [plannedMin, plannedMax]] = [range(config), range(planned)];
  return plannedMax < configMin || plannedMin > configMax
    ? breach(path, config, planned, "was planned with another number of elements")
    : [];
}

function checkBlocks(nested: Nested, values: Values, path: Path): Breach[] {
  const { config, planned } = values;
  if (config.kind === "unknown")
    return breach(path, config, planned, "is an unknown dynamic block, but was planned as known");
  if (planned.kind === "unknown")
    return breach(path, config, planned, "is a block, which may not be planned as unknown");
  if (isSingle(nested.nesting)) return checkPlan(nested.block, values, path);
  if (isNull(planned))
    return breach(path, config, planned, "is a collection of blocks, which must be empty rather than null");
  if (nested.nesting !== "set") return checkElements(nested, values, path, true);
  const hasUnknownBlock = childrenOf(planned).some(([, element]) => element.kind === "unknown");
  return hasUnknownBlock ? breach(path, config, planned, "holds a block that was planned as unknown") : [];
}

function checkElements({ nesting, block }: Nested, values: Values, path: Path, isBlock = false): Breach[] {
  const { prior, config, planned } = values;
  if (isSingle(nesting)) return checkPlan(block, values, path);
  if (sizeOf(config) !== sizeOf(planned)) {
    return breach(
      path,
      config,
      planned,
      `has ${sizeOf(config)} elements in the configuration, but ${sizeOf(planned)} in the plan`,
    );
  }
  return childrenOf(planned).flatMap(([step, element]) => {
    const [here, configured] = [[...path, step], valueAt(config, [step])];
    if (!configured) return breach(here, undefined, element, "is not configured, but was planned", path);
    if (isBlock && element.kind === "unknown")
      return breach(here, configured, element, "is a block, which may not be planned as unknown");
    return checkPlan(block, { prior: valueAt(prior, [step]) ?? NULL, config: configured, planned: element }, here);
  });
}

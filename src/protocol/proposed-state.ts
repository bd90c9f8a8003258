/** The proposed new state, which core computes from the prior state and the configuration before it asks for a plan. */
import { stepName } from "../values/path.js";
import { entriesOf, get, isNull, itemsOf, mapChildren, type Value } from "../values/value.js";
import { type Block, isSingle, type Member, nestedObjects } from "./block.js";
import { PriorSetElements } from "./set-pairing.js";

/**
 * The configuration, with the prior value of each computed attribute that it leaves null. It imitates core's
 * `objchange.ProposedNew`.
 */
export function proposedNewState(block: Block, prior: Value, config: Value): Value {
  if (!("entries" in config)) return config;
  return mapChildren(config, (configured, step) => {
    const member = block.members.get(stepName(step) ?? "");
    return member ? proposedMember(member, get(prior, member.name), configured) : configured;
  });
}

function proposedMember(member: Member, prior: Value, config: Value): Value {
  if (member.computed && isNull(config)) {
    const wasRemovedFromConfig = member.optional && wasConfigured(member, prior);
    return wasRemovedFromConfig ? config : prior;
  }
  if (!member.nested) return config;

  const { nesting, block } = member.nested;
  if (isSingle(nesting)) return proposedNewState(block, prior, config);

  const propose = (priorElement: Value | undefined, element: Value): Value =>
    priorElement ? proposedNewState(block, priorElement, element) : element;
  if (nesting === "set") {
    const priorElements = new PriorSetElements(block, itemsOf(prior));
    return mapChildren(config, (element) => propose(priorElements.takeMatch(element), element));
  }
  // Lists are paired by index, and maps by key.
  return mapChildren(config, (element, step) => {
    const priorElement = typeof step === "number" ? itemsOf(prior)[step] : entriesOf(prior).get(stepName(step) ?? "");
    return propose(priorElement, element);
  });
}

/**
 * Whether a nested value must once have been in the configuration, because it holds something that the provider cannot
 * have computed. It imitates core's `optionalValueNotComputable`.
 */
function wasConfigured({ nested }: Member, prior: Value): boolean {
  if (!nested) return false;
  for (const [, element] of nestedObjects(nested.nesting, prior)) {
    for (const inner of nested.block.members.values()) {
      const value = get(element, inner.name);
      if (isNull(value)) continue;
      if (!inner.computed || wasConfigured(inner, value)) return true;
    }
  }
  return false;
}

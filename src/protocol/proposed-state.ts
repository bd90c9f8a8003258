/** The proposed new state, computed as core does before it asks for a plan. */
import { same } from "../values/equality.js";
import { stepName } from "../values/path.js";
import { entriesOf, get, isNull, itemsOf, mapChildren, type Value } from "../values/value.js";
import { type Block, isSingle, type Member, nestedObjects } from "./block.js";

export function proposedNewState(block: Block, prior: Value, config: Value): Value {
  if (!("entries" in config)) return config;
  return mapChildren(config, (configured, step) => {
    const member = block.members.get(stepName(step) ?? "");
    return member ? proposedMember(member, get(prior, member.name), configured) : configured;
  });
}

function proposedMember(member: Member, prior: Value, config: Value): Value {
  if (member.computed && isNull(config)) return member.optional && wasConfigured(member, prior) ? config : prior;
  if (!member.nested) return config;

  const { nesting, block } = member.nested;
  if (isSingle(nesting)) return proposedNewState(block, prior, config);
  const unpaired = new Set(itemsOf(prior));
  return mapChildren(config, (element, step) => {
    let partner = typeof step === "number" ? itemsOf(prior)[step] : entriesOf(prior).get(stepName(step) ?? "");
    if (nesting === "set") partner = [...unpaired].find((candidate) => couldComeFrom(block, candidate, element));
    if (partner) unpaired.delete(partner);
    return partner ? proposedNewState(block, partner, element) : element;
  });
}

/** A nested value that holds anything not computed must once have been in the configuration. */
function wasConfigured({ nested }: Member, prior: Value): boolean {
  if (!nested) return false;
  return nestedObjects(nested.nesting, prior).some(([, element]) =>
    [...nested.block.members.values()].some((inner) => {
      const value = get(element, inner.name);
      return !isNull(value) && (!inner.computed || wasConfigured(inner, value));
    }),
  );
}

/** Whether a set element differs from a configured one only in computed attributes that are not configured. */
function couldComeFrom(block: Block, prior: Value, config: Value): boolean {
  return [...block.members.values()].every(({ name, computed, nested }) => {
    const [before, after] = [get(prior, name), get(config, name)];
    if (same(before, after) || (computed && isNull(after))) return true;
    if (!nested || nested.nesting === "set" || isNull(before) || isNull(after)) return false;
    const [priors, configs] = [nestedObjects(nested.nesting, before), nestedObjects(nested.nesting, after)];
    return (
      priors.length === configs.length &&
      priors.every(([, element], index) => couldComeFrom(nested.block, element, configs[index]?.[1] ?? element))
    );
  });
}

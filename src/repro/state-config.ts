/** Guesses the configuration that an object was created with, from its state. */
import { isEmpty } from "../analysis/rules/legacy-sdk.js";
import { type Block, completeBlock, isSingle, type Member } from "../protocol/block.js";
import { get, isContainer, isNull, mapChildren, NULL, object, type Value, valueAt } from "../values/value.js";

function configuredPart(member: Member, stored: Value, config: Value): Value {
  if (member.writeOnly) return config;
  // The provider may have chosen it, and the legacy SDK stores an empty value for an argument that is not set.
  if (isNull(config) && !member.required && (member.computed || isEmpty(stored))) return NULL;
  if (!member.nested) return stored;
  const { nesting, block } = member.nested;
  if (isSingle(nesting)) return configOfState(block, stored, config);
  return mapChildren(stored, (element, step) => configOfState(block, element, valueAt(config, [step]) ?? NULL));
}

/** `config` is a later configuration of the object, which shows the computed arguments that its user sets. */
export function configOfState(block: Block, state: Value, config: Value = NULL): Value {
  if (!isContainer(state)) return state;
  const members = [...block.members.values()].map((member) => [
    member.name,
    configuredPart(member, get(state, member.name), get(config, member.name)),
  ]);
  return completeBlock(block, object(Object.fromEntries(members)));
}

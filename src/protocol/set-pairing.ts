/** Pairs the configured elements of a set with prior ones, as core's `proposedNewNestingSet` does. */
import { ensure, minBy } from "../collections.js";
import { exactKey, same } from "../values/equality.js";
import { get, isNull, type Value } from "../values/value.js";
import { type Block, type Member, nestedObjects } from "./block.js";

/**
 * The prior elements of a set that have not been paired yet. Comparing each configured element with all of them would
 * take quadratic time, so they are indexed by their attributes' values.
 */
export class PriorSetElements {
  /** For each index key, the unpaired elements that have it, in their original order. */
  private readonly elementsByKey = new Map<string, Set<Value>>();

  constructor(
    private readonly block: Block,
    elements: readonly Value[],
  ) {
    for (const element of elements) {
      for (const key of indexKeys(block, element)) ensure(this.elementsByKey, key, () => new Set()).add(element);
    }
  }

  /** Removes and returns the first prior element that could have come from `configured`. */
  takeMatch(configured: Value): Value | undefined {
    // A match has every key of the configured element, so it is enough to search the smallest group.
    const groups = indexKeys(this.block, configured).map((key) => this.elementsByKey.get(key) ?? new Set<Value>());
    const candidates = minBy(groups, (group) => group.size) ?? [];
    for (const candidate of candidates) {
      if (!couldComeFrom(this.block, candidate, configured)) continue;
      for (const key of indexKeys(this.block, candidate)) this.elementsByKey.get(key)?.delete(candidate);
      return candidate;
    }
    return undefined;
  }
}

/**
 * Keys such that, if `couldComeFrom(block, prior, config)`, then `prior` has all the keys of `config`. There is one key
 * for all the attributes that are not computed, one for each computed attribute that is set, and the keys of nested
 * objects.
 */
function indexKeys(block: Block, element: Value, prefix = ""): string[] {
  const keys: string[] = [];
  const notComputed: string[] = [];
  for (const { name, computed, nested } of block.members.values()) {
    const value = get(element, name);
    if (nested && nested.nesting !== "set") {
      const objects = isNull(value) ? [] : nestedObjects(nested.nesting, value);
      const nestedKeys = objects.flatMap(([, inner]) => indexKeys(nested.block, inner, `${prefix}.${name}`));
      for (const key of nestedKeys) keys.push(key);
    } else if (!computed) {
      notComputed.push(exactKey(value));
    } else if (!isNull(value)) {
      keys.push(`${prefix}.${name}=${exactKey(value)}`);
    }
  }
  keys.push(`${prefix}:${notComputed.join(",")}`);
  return keys;
}

/**
 * Whether `prior` differs from `config` only in computed attributes that `config` leaves null. It imitates core's
 * `validPriorFromConfig`.
 */
export function couldComeFrom(block: Block, prior: Value, config: Value): boolean {
  for (const member of block.members.values()) {
    if (!memberCouldComeFrom(member, get(prior, member.name), get(config, member.name))) return false;
  }
  return true;
}

function memberCouldComeFrom({ computed, nested }: Member, prior: Value, config: Value): boolean {
  if (computed && isNull(config)) return true;
  if (same(prior, config)) return true;
  // Core does not look inside a nested set: it has to be equal.
  if (!nested || nested.nesting === "set" || isNull(prior) || isNull(config)) return false;

  const priorObjects = nestedObjects(nested.nesting, prior);
  const configObjects = nestedObjects(nested.nesting, config);
  if (priorObjects.length !== configObjects.length) return false;
  return priorObjects.every(([, priorObject], index) => {
    const configObject = configObjects[index]?.[1];
    return configObject !== undefined && couldComeFrom(nested.block, priorObject, configObject);
  });
}

/**
 * Finds the arguments that name another object of the same provider. A maintainer's account does not have that object,
 * so the reproduction has to create it too, and refer to it. A fixture has no expressions, so this goes by values.
 */

import { append } from "../collections.js";
import { exactKey, same } from "../values/equality.js";
import { secretsOfValue } from "../values/template.js";
import { entriesOf, get, mapLeaves, textOf, type Value } from "../values/value.js";
import { atApply, isLate, type Reference } from "./arguments.js";
import type { RecordedResource } from "./recorded-resource.js";
import { addressOf } from "./reproduction.js";

/** An attribute that has a value in some state of a resource. */
interface Holder {
  readonly resource: RecordedResource;
  readonly attribute: string;
  readonly isConfigured: boolean;
  /** Whether the value is the object's id, or holds it, as an ARN does. */
  readonly identifies: boolean;
}

/** A configuration with references in it, and the resources that those are to. */
export interface Resolved {
  readonly config: Value;
  readonly sources: ReadonlySet<RecordedResource>;
}

/** A shorter value, such as `-`, is equal to another by chance. */
const MIN_LENGTH = 3;

/** Core plans a resource after all that it refers to. */
function firstPlanOf({ calls }: RecordedResource): number {
  return (calls.find(({ method }) => method.role !== "validate") ?? calls[0]).id;
}

export function comesBefore(one: RecordedResource, other: RecordedResource): boolean {
  return firstPlanOf(one) < firstPlanOf(other);
}

/** A value that was unknown in the plan came from a computed attribute. Any other counts if it is an id or a secret. */
function likelySource(holders: readonly Holder[], argument: Value): Holder | undefined {
  const computed = holders.filter(({ isConfigured }) => !isConfigured);
  if (isLate(argument)) return computed.find(({ attribute }) => attribute === "id") ?? computed[0];
  const identifying = holders.filter(({ identifies }) => identifies);
  const isSecret = secretsOfValue(argument).length > 0;
  return identifying.find(({ isConfigured }) => isConfigured) ?? identifying[0] ?? (isSecret ? computed[0] : undefined);
}

export class References {
  private readonly holders = new Map<string, Holder[]>();

  constructor(resources: readonly RecordedResource[]) {
    for (const resource of resources.filter(({ mode }) => mode === "managed")) {
      const configs = resource.episodes.map(({ key }) => atApply(resource.configIn(key)));
      for (const state of resource.states()) this.addState(resource, state, configs);
    }
  }

  /** Puts references into a configuration of `dependent`, to resources that are present in the same step. */
  resolve(dependent: RecordedResource, config: Value, isPresent: (resource: RecordedResource) => boolean): Resolved {
    const mayBeSource = ({ resource }: Holder): boolean => comesBefore(resource, dependent) && isPresent(resource);
    const sources = new Set<RecordedResource>();
    const ownIds = new Set(dependent.states().map((state) => exactKey(get(state, "id"))));
    const resolved = mapLeaves(config, (leaf): Value | Reference => {
      const value = isLate(leaf) ? leaf.becomes : leaf;
      const holders = ownIds.has(exactKey(value)) ? [] : (this.holders.get(exactKey(value)) ?? []);
      const holder = likelySource(holders.filter(mayBeSource), leaf);
      if (!holder) return leaf;
      sources.add(holder.resource);
      return { ...value, source: { address: addressOf(holder.resource), attribute: holder.attribute } };
    });
    return { config: resolved, sources };
  }

  private addState(resource: RecordedResource, state: Value, configs: readonly Value[]): void {
    const id = textOf(state, "id");
    for (const [attribute, value] of entriesOf(state)) {
      if (value.kind !== "string" || value.value.length < MIN_LENGTH) continue;
      const isConfigured = configs.some((config) => same(get(config, attribute), value));
      const identifies = id.length >= MIN_LENGTH && value.value.includes(id);
      append(this.holders, exactKey(value), { resource, attribute, isConfigured, identifies });
    }
  }
}

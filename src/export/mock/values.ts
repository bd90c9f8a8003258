/**
 * Chooses the values of one mock or override block. Both CLIs apply such a block to several objects alike: to every
 * element of a nested collection, and to every instance that it covers. They differ in what they refuse. See
 * `populateComputedValues` in Terraform, and `MockValueComposer.ComposeBySchema` in OpenTofu.
 */
import type { CoreName } from "../../model/records.js";
import { type Block, type Member, nestedObjects } from "../../protocol/block.js";
import { PriorSetElements } from "../../protocol/set-pairing.js";
import { diff } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import { isInfinite } from "../../values/number.js";
import { formatPath, type Path } from "../../values/path.js";
import { get, isContainer, isNull, itemsOf, mapLeaves, NULL, object, sizeOf, type Value } from "../../values/value.js";
import type { Observation } from "./sources.js";
import { acceptedByTerraform } from "./terraform-types.js";

type Nested = NonNullable<Member["nested"]>;

/** The objects in the value of a nested block or attribute. A null or an unknown has none. */
function objectsIn({ nesting }: Nested, value: Value | undefined): [Path, Value][] {
  return value ? nestedObjects(nesting, value).filter(([, inner]) => isContainer(inner)) : [];
}

/** A provider of the legacy SDK may return an element that fits no configured one. Such elements are taken in order. */
function pairSetElements(block: Block, configs: readonly Value[], states: readonly Value[]): Observation[] {
  const candidates = new PriorSetElements(block, states);
  const matches = configs.map((config) => candidates.takeMatch(config));
  const matched = new Set(matches);
  const others = states.filter((state) => !matched.has(state)).reverse();
  return configs.map((config, index) => ({ config, state: matches[index] ?? others.pop() }));
}

/** Each configured object of a nested block or attribute, with the state that it got. */
function innerObservations(nested: Nested, { config, state }: Observation): Observation[] {
  if (!config) return objectsIn(nested, state).map(([, inner]) => ({ config, state: inner }));
  const configured = objectsIn(nested, config);
  if (nested.nesting === "set") {
    const configs = configured.map(([, inner]) => inner);
    return pairSetElements(nested.block, configs, itemsOf(state));
  }
  const states = new Map(objectsIn(nested, state).map(([path, inner]) => [formatPath(path), inner]));
  return configured.map(([path, inner]) => ({ config: inner, state: states.get(formatPath(path)) }));
}

/** State cannot hold an unknown or an infinity, so those become null. */
function storable(value: Value): Value {
  const isStorable = (leaf: Value): boolean =>
    leaf.kind !== "unknown" && !(leaf.kind === "number" && isInfinite(leaf.value));
  return mapLeaves(value, (leaf) => (isStorable(leaf) ? leaf : NULL));
}

function isEmptyCollection(value: Value | undefined): boolean {
  return value !== undefined && isContainer(value) && value.kind !== "object" && sizeOf(value) === 0;
}

/** The values of one block, for all the objects that it applies to. The first that has a value supplies it. */
export class MockValues {
  readonly values: Value;
  /** The attributes and blocks that will not have their recorded value in each of the objects. */
  readonly lostPaths: Path[] = [];

  constructor(
    private readonly core: CoreName,
    schema: Block,
    observations: readonly Observation[],
  ) {
    this.values = this.ofObjects(schema, observations, []);
  }

  private ofObjects(block: Block, objects: readonly Observation[], path: Path): Value {
    const members = [...block.members].map(([name, member]) => {
      const observations = objects.map(({ config, state }) => ({
        config: config && get(config, name),
        state: state && get(state, name),
      }));
      return [name, this.ofMember(member, observations, [...path, name])];
    });
    return object(Object.fromEntries(members));
  }

  private ofMember(member: Member, observations: readonly Observation[], path: Path): Value | undefined {
    const { nested, isBlock, computed } = member;
    const isChosen = ({ config }: Observation): boolean => computed && !isBlock && isNull(config);
    const chosenStates = observations.filter(isChosen).flatMap(({ state }) => (state ? [state] : []));
    const whole = this.ofChosen(member, chosenStates, observations, path);
    if (!nested) return whole;

    const configured = observations.filter((each) => !isChosen(each));
    const inner = this.ofConfigured(member, nested, configured, path);
    if (whole && inner) this.lostPaths.push(path);
    return whole ?? inner;
  }

  /** The value of a computed attribute. `states` are its values in the objects that do not configure it. */
  private ofChosen(
    member: Member,
    states: readonly Value[],
    all: readonly Observation[],
    path: Path,
  ): Value | undefined {
    const [first] = states;
    if (!first) return undefined;
    // OpenTofu refuses a value for an attribute that any of the objects configures. Terraform skips those objects.
    const mayBeConfigured = all.some(({ config }) => (config ? !isNull(config) : member.optional));
    if (this.core === "opentofu" && mayBeConfigured) {
      this.lostPaths.push(path);
      return undefined;
    }

    const accepted = this.core === "terraform" ? acceptedByTerraform(storable(first), member) : storable(first);
    // A collection that is left out is empty in the test, which is right if it was recorded as empty.
    const changes = diff(first, accepted).filter(({ before, after }) => after || !isEmptyCollection(before));
    if (changes.length > 0 || states.some((state) => !same(state, first))) this.lostPaths.push(path);
    return accepted;
  }

  /** The computed attributes inside a nested block or attribute that the configuration has. */
  private ofConfigured(
    { isBlock }: Member,
    nested: Nested,
    observations: readonly Observation[],
    path: Path,
  ): Value | undefined {
    // A provider of the legacy SDK may add blocks to the configured ones. No mock can do that.
    const hasAddedBlocks = ({ config, state }: Observation): boolean =>
      isBlock && config !== undefined && objectsIn(nested, state).length > objectsIn(nested, config).length;
    if (observations.some(hasAddedBlocks)) this.lostPaths.push(path);

    const objects = observations.flatMap((each) => innerObservations(nested, each));
    const inner = this.ofObjects(nested.block, objects, path);
    if (sizeOf(inner) === 0) return undefined;
    // OpenTofu does not look inside a configured attribute, and refuses values for a block that any object lacks.
    const isBlockOfAll = isBlock && observations.every(({ config }) => objectsIn(nested, config).length > 0);
    if (this.core === "terraform" || isBlockOfAll) return inner;
    this.lostPaths.push(path);
    return undefined;
  }
}

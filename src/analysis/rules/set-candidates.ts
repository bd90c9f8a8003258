/**
 * Finds which elements of two sets can be compatible, without comparing every element with every other.
 *
 * Each element is described by features, such as "`.port` is 80" or "`.name` starts with web-". An earlier element
 * requires the features of its known parts, and a later element can only be compatible with it if it has all of them.
 * The earlier elements go into a trie by their sorted features, and each later element follows only the branches whose
 * features it has. No compatible pair is missed, but a pair that is found must still be compared in full.
 */
import { ensure } from "../../collections.js";
import { exactKey } from "../../values/equality.js";
import { isContainer, isNull, type Value } from "../../values/value.js";
import { knownPrefix } from "./refinements.js";

export interface Candidates {
  /** The later elements that may be compatible with an earlier one. */
  laterFor(earlier: Value): readonly Value[];
  /** The earlier elements that may be compatible with a later one, in groups that require the same features. */
  earlierFor(later: Value): readonly (readonly Value[])[];
}

/** `blockCollections` names the attributes that are not compared if they are null on either side. */
export function findCandidates(
  earlier: readonly Value[],
  later: readonly Value[],
  blockCollections: ReadonlySet<string>,
): Candidates {
  const features = new Features(later, blockCollections);
  const root = emptyNode();

  const nodeOfEarlier = new Map<Value, TrieNode>();
  for (const element of earlier) {
    let node = root;
    for (const feature of features.requiredBy(element)) node = ensure(node.children, feature, emptyNode);
    node.earlier.push(element);
    nodeOfEarlier.set(element, node);
  }

  const groupsOfLater = new Map<Value, Value[][]>();
  for (const element of later) {
    const nodes = reachableNodes(root, features.offeredBy(element)).filter((node) => node.earlier.length > 0);
    for (const node of nodes) node.later.push(element);
    const groups = nodes.map((node) => node.earlier);
    groupsOfLater.set(element, groups);
  }

  return {
    laterFor: (element) => nodeOfEarlier.get(element)?.later ?? [],
    earlierFor: (element) => groupsOfLater.get(element) ?? [],
  };
}

interface TrieNode {
  /** By feature. */
  readonly children: Map<string, TrieNode>;
  /** The earlier elements that require exactly the features on the way to this node. */
  readonly earlier: Value[];
  /** The later elements that have those features. */
  readonly later: Value[];
}

function emptyNode(): TrieNode {
  return { children: new Map(), earlier: [], later: [] };
}

/** The nodes that can be reached from the root by following only `features`. */
function reachableNodes(root: TrieNode, features: ReadonlySet<string>): TrieNode[] {
  const reached = [root];
  // The loop also visits the nodes that it appends.
  for (const { children } of reached) {
    // Either side can have thousands of entries, so go through the smaller one.
    const toTry = children.size < features.size ? children.keys() : features;
    for (const feature of toTry) {
      const child = children.get(feature);
      if (child && features.has(feature)) reached.push(child);
    }
  }
  return reached;
}

/** A value somewhere inside an element. */
interface Part {
  readonly value: Value;
  /** Its path from the element, as text. The elements of a nested set all have the same path. */
  readonly path: string;
  /** Its attribute name or map key, if it has one. */
  readonly name?: string;
  readonly isInNestedSet?: boolean;
}

/** Visits an element and the values in it. `visit` returns whether to go inside the value that it was given. */
function walk(part: Part, visit: (part: Part) => boolean): void {
  if (!visit(part)) return;
  const { value, path } = part;
  // Equality does not tell a list from a set with the same elements, and nested sets are first compared by equality.
  // So inside a nested set, the indexes of lists are left out as well.
  const isInNestedSet = part.isInNestedSet || value.kind === "set";
  if ("entries" in value) {
    for (const [name, child] of value.entries)
      walk({ value: child, path: `${path}.${name}`, name, isInNestedSet }, visit);
  } else if ("items" in value) {
    for (const [index, child] of value.items.entries()) {
      walk({ value: child, path: `${path}[${isInNestedSet ? "*" : index}]`, isInNestedSet }, visit);
    }
  }
}

const existsFeature = (path: string): string => `${path} exists`;
const equalsFeature = (path: string, leaf: Value): string => `${path} is ${exactKey(leaf)}`;
const prefixFeature = (path: string, prefix: string): string => `${path} starts with ${prefix}`;

/** Describes the elements of one pair of sets. Call `requiredBy` for all earlier elements before any `offeredBy`. */
class Features {
  /** Where some later element has a null or unknown collection of blocks, which is compatible with any earlier one. */
  private readonly uncomparedPaths = new Set<string>();
  /** Where some later element has a value that satisfies any prefix, such as an unknown or a masked string. */
  private readonly anyPrefixPaths = new Set<string>();
  /** The lengths of the prefixes that earlier elements require, by path. */
  private readonly prefixLengths = new Map<string, Set<number>>();

  constructor(
    later: readonly Value[],
    private readonly blockCollections: ReadonlySet<string>,
  ) {
    for (const element of later) {
      walk({ value: element, path: "" }, (part) => {
        const { value, path } = part;
        const isPlainString = value.kind === "string" && value.template === undefined;
        if (!isPlainString && !isNull(value)) this.anyPrefixPaths.add(path);
        const isUnknownBlockCollection = value.kind === "unknown" && blockCollections.has(part.name ?? "");
        if (this.isNullBlockCollection(part) || isUnknownBlockCollection) this.uncomparedPaths.add(path);
        return true;
      });
    }
  }

  /** The features that a later element needs in order to be compatible with this earlier one, sorted. */
  requiredBy(earlier: Value): string[] {
    const features = new Set<string>();
    walk({ value: earlier, path: "" }, (part) => {
      const { value, path } = part;
      if (this.uncomparedPaths.has(path) || this.isNullBlockCollection(part)) return false;
      if (value.kind === "unknown") {
        // An unknown that may turn out to be null is not required to have its prefix.
        const mustHavePrefix = value.refinements.nullable === false && !this.anyPrefixPaths.has(path);
        const prefix = mustHavePrefix ? knownPrefix(value.refinements) : "";
        if (prefix) ensure(this.prefixLengths, path, () => new Set()).add(prefix.length);
        features.add(prefix ? prefixFeature(path, prefix) : existsFeature(path));
      } else {
        features.add(isContainer(value) ? existsFeature(path) : equalsFeature(path, value));
      }
      return true;
    });
    return [...features].sort();
  }

  /** The features that a later element has. */
  offeredBy(later: Value): Set<string> {
    const features = new Set<string>();
    walk({ value: later, path: "" }, ({ value, path }) => {
      features.add(existsFeature(path));
      if (!isContainer(value)) features.add(equalsFeature(path, value));
      if (value.kind === "string") {
        for (const length of this.prefixLengths.get(path) ?? []) {
          features.add(prefixFeature(path, value.value.normalize().slice(0, length)));
        }
      }
      return true;
    });
    return features;
  }

  private isNullBlockCollection({ name, value }: Part): boolean {
    return name !== undefined && this.blockCollections.has(name) && isNull(value);
  }
}

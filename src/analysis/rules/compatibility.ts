/**
 * Whether a later value is compatible with an earlier one: it may fill in the earlier one's unknowns, and may change
 * nothing else. Imitates `objchange.AssertObjectCompatible` and `objchange.AssertValueCompatible`.
 */
import { unique } from "../../collections.js";
import { type Block, isSingle, type Member } from "../../protocol/block.js";
import { subtractValues } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import type { Path, Step } from "../../values/path.js";
import { isNull, type Value, valueAt } from "../../values/value.js";
import { type Mismatch, mismatch } from "./mismatch.js";
import { isWithinRefinements } from "./refinements.js";
import { findCandidates } from "./set-candidates.js";

export function isCompatible(earlier: Value, later: Value): boolean {
  return checkCompatible(earlier, later).length === 0;
}

/** `block` is the schema of `earlier`, or of its elements if it is a collection of blocks. */
export function checkCompatible(earlier: Value, later: Value, block?: Block, path: Path = []): Mismatch[] {
  const fail = (description: string): Mismatch[] => [mismatch(path, earlier, later, description)];
  if (earlier.kind === "unknown") {
    return isWithinRefinements(later, earlier.refinements) ? [] : fail("broke the refinements of its unknown value");
  }
  if (later.kind === "unknown") return fail("was known, and became unknown");
  if (isNull(later) && !isNull(earlier)) return fail("was present, and became null");
  if (isNull(earlier) && !isNull(later)) return fail("was null, and got a value");

  if ("entries" in earlier && "entries" in later) {
    const names = unique([...earlier.entries.keys(), ...later.entries.keys()]);
    const steps = names.map((name) => (earlier.kind === "map" ? { key: name } : name));
    return steps.flatMap((step) => checkChild(earlier, later, step, block, path));
  }
  if (earlier.kind === "set" && later.kind === "set") {
    const change = describeSetChange(earlier.items, later.items, block);
    return change ? fail(change) : [];
  }
  if ("items" in earlier && "items" in later) {
    const longer = earlier.items.length > later.items.length ? earlier.items : later.items;
    return longer.flatMap((_, index) => checkChild(earlier, later, index, block, path));
  }
  if (same(earlier, later)) return [];
  return fail(earlier.kind === later.kind ? "changed" : "changed its type");
}

/** Compares one attribute, key or index of two containers. */
function checkChild(earlier: Value, later: Value, step: Step, block: Block | undefined, path: Path): Mismatch[] {
  const before = valueAt(earlier, [step]);
  const after = valueAt(later, [step]);
  const childPath = [...path, step];
  if (!before || !after) return [mismatch(childPath, before, after, before ? "vanished" : "appeared", path)];

  const member = typeof step === "string" ? block?.members.get(step) : undefined;
  if (!member) return checkCompatible(before, after, block, childPath);
  // Terraform does not compare a collection of blocks that is null on either side.
  if (isBlockCollection(member) && (isNull(before) || isNull(after))) return [];
  return checkCompatible(before, after, member.isBlock ? member.nested?.block : undefined, childPath);
}

function isBlockCollection({ isBlock, nested }: Member): boolean {
  return isBlock && nested !== undefined && !isSingle(nested.nesting);
}

/** Some schemas have tens of thousands of nested blocks, so each is walked only once. */
const collectionNamesByBlock = new WeakMap<Block, ReadonlySet<string>>();

/** The names of the collections of blocks in a schema, at any depth. */
function blockCollectionNames(block: Block | undefined): ReadonlySet<string> {
  if (!block) return new Set();
  const cached = collectionNamesByBlock.get(block);
  if (cached) return cached;
  const names = new Set<string>();
  for (const member of block.members.values()) {
    if (isBlockCollection(member)) names.add(member.name);
    for (const name of blockCollectionNames(member.nested?.block)) names.add(name);
  }
  collectionNamesByBlock.set(block, names);
  return names;
}

/**
 * How a later set is incompatible with an earlier one, if it is. Every element of each must be compatible with some
 * element of the other. The set may shrink, because unknown elements can turn out to be equal, but it may not grow.
 * Imitates `objchange.assertSetValuesCompatible`.
 */
function describeSetChange(
  earlier: readonly Value[],
  later: readonly Value[],
  block: Block | undefined,
): string | undefined {
  // An element that is in both sets needs no search.
  const onlyEarlier = subtractValues(earlier, later);
  const onlyLater = new Set(subtractValues(later, earlier));
  if (onlyEarlier.length === 0 && onlyLater.size === 0) return undefined;

  const candidates = findCandidates(earlier, later, blockCollectionNames(block));
  const fits = (before: Value, after: Value): boolean => checkCompatible(before, after, block).length === 0;
  const hasLost = onlyEarlier.some((before) => {
    const partner = candidates.laterFor(before).find((after) => fits(before, after));
    if (partner) onlyLater.delete(partner);
    return partner === undefined;
  });
  const hasEarlierPartner = (after: Value): boolean =>
    candidates.earlierFor(after).some((group) => group.some((before) => fits(before, after)));
  const hasGained = ![...onlyLater].every(hasEarlierPartner);

  if (hasLost && hasGained) return "has elements that changed";
  if (hasLost) return "lost an element";
  if (hasGained) return "gained an element";
  return later.length > earlier.length ? "grew" : undefined;
}

/**
 * Whether a later value is compatible with an earlier one: it may fill in the earlier one's unknowns, and may change
 * nothing else. Imitates `objchange.AssertObjectCompatible` and `objchange.AssertValueCompatible`.
 */

import { unique } from "../../collections.js";
import { type Block, isSingle, type Member } from "../../protocol/block.js";
import { subtractValues } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import type { Path, Step } from "../../values/path.js";
import { conformsTo } from "../../values/type.js";
import { isNull, leavesWhere, sizeOf, type Value, valueAt } from "../../values/value.js";
import { describeTypeChange, type Mismatch, mismatch, onlyIn } from "./mismatch.js";
import { isWithinRefinements } from "./refinements.js";
import { RELEASES } from "./releases.js";
import { type Candidates, findCandidates } from "./set-candidates.js";

export function isCompatible(earlier: Value, later: Value): boolean {
  return checkCompatible(earlier, later).length === 0;
}

/**
 * `block` is the schema of `earlier`, or of its elements if it is a collection of blocks. The types of dynamic values
 * are compared in full only if both values come from `asCoreReads`.
 */
export function checkCompatible(earlier: Value, later: Value, block?: Block, path: Path = []): Mismatch[] {
  // Core compares the types of attributes, and not those of the blocks around them.
  if (block) return checkContents(earlier, later, block, path);
  if (isTypeless(earlier)) return [];
  const mismatches = checkContents(earlier, later, block, path);
  const hasOtherType = earlier.type && later.type && !conformsTo(later.type, earlier.type);
  const isRefusedAlready = mismatches.some(({ refusedBy }) => !refusedBy);
  if (isRefusedAlready || !hasOtherType) return mismatches;
  return [mismatch(path, earlier, later, `changed its type ${describeTypeChange(earlier, later)}`)];
}

/** A null or an unknown that has no type may become any value. */
function isTypeless({ type }: Value): boolean {
  return type?.kind === "dynamic";
}

function checkContents(earlier: Value, later: Value, block: Block | undefined, path: Path): Mismatch[] {
  const fail = (description: string): Mismatch[] => [mismatch(path, earlier, later, description)];
  if (earlier.kind === "unknown") {
    if (isWithinRefinements(later, earlier.refinements)) return [];
    return onlyIn(RELEASES.checkRefinements, fail("broke the refinements of its unknown value"));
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
  if (!member.isBlock || !member.nested) return checkCompatible(before, after, undefined, childPath);
  if (member.computed && member.nested.nesting !== "single" && isNull(after)) {
    return onlyIn(RELEASES.haveComputedBlocks, [
      mismatch(childPath, before, after, "is a computed block, and became null"),
    ]);
  }
  if (!isBlockCollection(member)) return checkCompatible(before, after, member.nested.block, childPath);
  return checkBlockCollection(before, after, member.nested.block, childPath);
}

function checkBlockCollection(earlier: Value, later: Value, block: Block, path: Path): Mismatch[] {
  // Core does not compare a collection of blocks that is null on either side, or that has become unknown.
  if (isNull(earlier) || isNull(later) || later.kind === "unknown") return [];
  const mismatches = checkCompatible(earlier, later, block, path);
  // Of two maps of the same size, it compares only the blocks under the keys that both have.
  const ignoresKeys = earlier.kind === "map" && sizeOf(earlier) === sizeOf(later);
  return ignoresKeys ? mismatches.filter(({ corePath }) => corePath.length > path.length) : mismatches;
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

  const candidates = candidatesOf(earlier, later, block);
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

function candidatesOf(earlier: readonly Value[], later: readonly Value[], block: Block | undefined): Candidates {
  // `findCandidates` takes it that a null stays null, which one without a type need not.
  const isTypelessNull = (leaf: Value): boolean => isNull(leaf) && isTypeless(leaf);
  const hasTypelessNull = earlier.some((element) => leavesWhere(element, isTypelessNull).length > 0);
  if (hasTypelessNull) return { laterFor: () => later, earlierFor: () => [earlier] };
  return findCandidates(earlier, later, blockCollectionNames(block));
}

/** Whether a later value keeps the promise of an earlier one, in which some parts were unknown. */
import { unique } from "../../collections.js";
import { type Block, isSingle } from "../../protocol/block.js";
import { without } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import { compareNumbers } from "../../values/number.js";
import type { Path } from "../../values/path.js";
import { parsePlaceholders } from "../../values/template.js";
import { type Bound, isContainer, isNull, type Refinements, sizeOf, type Value, valueAt } from "../../values/value.js";
import { type Breach, breach } from "./breach.js";

/** `block` is the schema of `earlier`, or of its elements if it is a collection of blocks. */
export function checkCompatible(earlier: Value, later: Value, block?: Block, path: Path = []): Breach[] {
  const fail = (problem: string): Breach[] => breach(path, earlier, later, problem);
  if (earlier.kind === "unknown")
    return isWithinRefinements(earlier.refinements, later) ? [] : fail("left the range that was promised for it");
  if (later.kind === "unknown") return fail("was known, and became unknown");
  if (isNull(earlier) !== isNull(later))
    return fail(isNull(later) ? "was present, and became null" : "was null, and got a value");

  if ("entries" in earlier && "entries" in later) {
    return unique([...earlier.entries.keys(), ...later.entries.keys()]).flatMap((name) =>
      checkMember(earlier, later, earlier.kind === "map" ? { key: name } : name, block, path),
    );
  }
  if (earlier.kind === "set" && later.kind === "set") return checkSet(earlier.items, later.items, block).flatMap(fail);
  if ("items" in earlier && "items" in later) {
    const longer = earlier.items.length > later.items.length ? earlier.items : later.items;
    return longer.flatMap((_, index) => checkMember(earlier, later, index, block, path));
  }
  if (same(earlier, later)) return [];
  return fail(earlier.kind === later.kind ? "changed" : "changed its type");
}

function checkMember(earlier: Value, later: Value, step: Path[number], block: Block | undefined, path: Path): Breach[] {
  const [before, after] = [valueAt(earlier, [step]), valueAt(later, [step])];
  const here = [...path, step];
  if (!before || !after) return breach(here, before, after, before ? "vanished" : "appeared", path);
  const member = typeof step === "string" ? block?.members.get(step) : undefined;
  if (!member) return checkCompatible(before, after, block, here);
  const nested = member.isBlock ? member.nested : undefined;
  // Core does not compare collections of blocks that are null on either side.
  if (nested && !isSingle(nested.nesting) && (isNull(before) || isNull(after))) return [];
  return checkCompatible(before, after, nested?.block, here);
}

function checkSet(earlier: readonly Value[], later: readonly Value[], block: Block | undefined): string[] {
  const fits = (before: Value, after: Value): boolean => checkCompatible(before, after, block).length === 0;
  // Equal elements account for each other, which spares comparing each with each.
  const lost = without(earlier, later).some((before) => !later.some((after) => fits(before, after)));
  const gained = without(later, earlier).some((after) => !earlier.some((before) => fits(before, after)));
  if (lost || gained)
    return [lost && gained ? "has elements that changed" : lost ? "lost an element" : "gained an element"];
  return later.length > earlier.length ? ["grew"] : [];
}

export function isCompatible(earlier: Value, later: Value): boolean {
  return checkCompatible(earlier, later).length === 0;
}

function isWithinRefinements(
  { nullable, prefix, min, max, minLength = 0, maxLength }: Refinements,
  value: Value,
): boolean {
  if (value.kind === "null") return nullable !== false;
  if (value.kind === "string")
    return value.template !== undefined || value.value.startsWith(prefix ?? "") || isMasked(prefix);
  if (isContainer(value)) return sizeOf(value) >= minLength && sizeOf(value) <= (maxLength ?? Number.POSITIVE_INFINITY);
  if (value.kind !== "number") return true;
  const respects = (bound: Bound | undefined, side: number): boolean =>
    !bound || compareNumbers(value.value, bound.value) * side >= (bound.inclusive ? 0 : 1);
  return respects(min, 1) && respects(max, -1);
}

function isMasked(prefix: string | undefined): boolean {
  return parsePlaceholders(prefix ?? "").some((part) => typeof part !== "string");
}

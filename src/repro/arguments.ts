/** The two things that a configuration can hold besides literal values. Each is a `Value` with one more member. */
import { minBy } from "../collections.js";
import { diff } from "../values/diff.js";
import { isWhollyKnown, itemsOf, mapChildren, mapLeaves, NULL, UNKNOWN, type Value, valueAt } from "../values/value.js";

/** A value that is unknown in the plan, and is `becomes` during the apply. */
export type LateValue = Value & { readonly kind: "unknown"; readonly becomes: Value };

/** A value that comes from an attribute of another resource. */
export type Reference = Value & { readonly source: { readonly address: string; readonly attribute: string } };

export function late(becomes: Value): LateValue {
  return { kind: "unknown", refinements: {}, type: becomes.type, becomes };
}

export function isLate(value: Value): value is LateValue {
  return "becomes" in value;
}

export function isReference(value: Value): value is Reference {
  return "source" in value;
}

/** A configuration as it is during the apply. */
export function atApply(config: Value): Value {
  return mapLeaves(config, (leaf) => (isLate(leaf) ? leaf.becomes : leaf));
}

/** A configuration as it is in the plan, with plain unknowns. */
export function inPlan(config: Value): Value {
  return mapLeaves(config, (leaf) => (isLate(leaf) ? { ...UNKNOWN, type: leaf.type } : leaf));
}

/** The element of a set that an element with unknowns turned into. No other element can then take it. */
function takeClosest(planned: Value, candidates: Value[]): Value | undefined {
  const knownDifferences = (candidate: Value): number =>
    diff(planned, candidate).filter(({ before }) => before?.kind !== "unknown").length;
  const closest = minBy(candidates, knownDifferences);
  if (closest) candidates.splice(candidates.indexOf(closest), 1);
  return closest;
}

/** Makes each unknown of `planned` a late value, which becomes what `known` has in its place, or else null. */
export function withLateValues(planned: Value, known: Value | undefined): Value {
  if (planned.kind === "unknown") return late(known && isWhollyKnown(known) ? known : { ...NULL, type: planned.type });
  if (isWhollyKnown(planned)) return planned;
  if (planned.kind !== "set") {
    return mapChildren(planned, (child, step) => withLateValues(child, valueAt(known, [step])));
  }
  const candidates = [...itemsOf(known)];
  // The known elements go first, since an element that is unknown as a whole is equally close to all.
  const inOrder = planned.items.toSorted((a, b) => Number(isWhollyKnown(b)) - Number(isWhollyKnown(a)));
  return { ...planned, items: inOrder.map((element) => withLateValues(element, takeClosest(element, candidates))) };
}

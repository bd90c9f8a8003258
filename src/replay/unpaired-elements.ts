/**
 * Finds the live element that is closest to a recorded one, without measuring the distance to each. The search starts
 * with the elements that meet the rarest condition. All others fail that condition, which gives a lower bound for their
 * distance. It ends as soon as no element that is left can be closer than the best so far.
 */
import { sum } from "../collections.js";
import { type Path, stepName } from "../values/path.js";
import type { Part, Value } from "../values/value.js";
import { type Condition, type ConditionRules, keyCondition, valueConditions } from "./element-conditions.js";
import { ElementIndex, type LiveElement, type Pool } from "./element-index.js";

/** The recorded element, or the recorded entry of a map, for which a live one is wanted. */
export interface Wanted {
  readonly value: Value;
  /** The template of an entry's masked key. */
  readonly key?: readonly Part[];
  /** Takes a path in `value`. */
  isIgnored(path: Path): boolean;
  /** It is infinite for an element that must not be taken. */
  distanceTo(element: LiveElement): number;
}

interface Measured {
  readonly element: LiveElement;
  readonly distance: number;
}

/** The least distance of an element that fails all the conditions that have been added. */
class LowerBound {
  value = 0;
  private total = 0;
  private readonly costsBySection = new Map<string, number>();

  add({ section, cost }: Condition): void {
    // One difference, such as a null in place of an object, can fail every condition of a section.
    if (section !== undefined) {
      const counted = this.costsBySection.get(section) ?? 0;
      this.costsBySection.set(section, Math.max(counted, cost));
      this.total += Math.max(cost - counted, 0);
    }
    this.value = Math.max(this.value, this.total, cost);
  }
}

function isBetter({ element, distance }: Measured, best: Measured | undefined): boolean {
  if (!best) return Number.isFinite(distance);
  return distance < best.distance || (distance === best.distance && element.position < best.element.position);
}

function sizeOf({ pools }: Condition): number {
  return sum(pools.map((pool) => pool.size));
}

/** The elements of a live set, or the entries of a live map, that have no recorded partner yet. */
export class UnpairedElements {
  readonly remaining: Pool;
  private readonly index: ElementIndex;
  /** One of these is a single difference from a recorded object, however many of its conditions it fails. */
  private readonly withoutAttributes: Pool;
  /** An ignore rule may hold for these entries alone, so the conditions say nothing about them. */
  private readonly namedByRules: Pool;
  private readonly byKey: ReadonlyMap<string | undefined, LiveElement>;

  constructor(
    live: readonly Omit<LiveElement, "position">[],
    private readonly rules: ConditionRules & { readonly ignored: readonly Path[] },
  ) {
    const elements = live.map((element, position) => ({ ...element, position }));
    const namesInRules = new Set(rules.ignored.flat().map(stepName));
    this.remaining = new Set(elements);
    this.index = new ElementIndex(elements, (text) => !rules.secrets.hasSeen(text));
    this.withoutAttributes = new Set(elements.filter(({ value }) => !("entries" in value)));
    this.namedByRules = new Set(elements.filter(({ key }) => key !== undefined && namesInRules.has(key)));
    this.byKey = new Map(elements.map((element) => [element.key, element]));
  }

  /** The entry with this key, if it is still unpaired. */
  withKey(key: string): LiveElement | undefined {
    const element = this.byKey.get(key);
    return element && this.remaining.has(element) ? element : undefined;
  }

  /** The first of the elements with the least distance. It stays unpaired until it is deleted from `remaining`. */
  closestTo(wanted: Wanted): LiveElement | undefined {
    const conditions = valueConditions(wanted.value, this.index, this.rules, wanted.isIgnored);
    if (wanted.key) conditions.push(keyCondition(wanted.key, this.index));
    conditions.sort((a, b) => sizeOf(a) - sizeOf(b));

    const bound = new LowerBound();
    const measured = new Set<LiveElement>();
    let best: Measured | undefined;
    const search = (pool: Pool): void => {
      for (const element of pool) {
        if (!isBetter({ element, distance: bound.value }, best)) return;
        if (!this.remaining.has(element)) {
          pool.delete(element);
        } else if (!measured.has(element)) {
          measured.add(element);
          const candidate = { element, distance: wanted.distanceTo(element) };
          if (isBetter(candidate, best)) best = candidate;
        }
      }
    };

    search(this.namedByRules);
    if ("entries" in wanted.value) search(this.withoutAttributes);
    for (const condition of conditions) {
      for (const pool of condition.pools) search(pool);
      bound.add(condition);
    }
    search(this.remaining);
    return best?.element;
  }
}

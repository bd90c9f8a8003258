/** Finding which of a configuration's paths lead to a place in a value on the wire. */
import { ensure } from "../collections.js";
import type { MarkStep } from "../model/marks.js";
import { isElement, type Step, stepName } from "../values/path.js";

/** A tree in which each path is a route from the root. Each node has the data of the paths that end there. */
export class PlaceTree<Data> {
  readonly data: Data[] = [];
  private readonly named = new Map<string, PlaceTree<Data>>();
  /** Under null is the child for any key or index. */
  private readonly indexed = new Map<number | null, PlaceTree<Data>>();

  add(path: readonly MarkStep[], data: Data): void {
    const [step, ...rest] = path;
    const create = (): PlaceTree<Data> => new PlaceTree<Data>();
    if (step === undefined) this.data.push(data);
    else if (typeof step === "string") ensure(this.named, step, create).add(rest, data);
    else ensure(this.indexed, step, create).add(rest, data);
  }

  /**
   * The nodes that one step of a value's path leads to. Without a schema, a configuration does not show whether a nested
   * block is single or one of a list. So either path may have an index that the other lacks.
   */
  follow(step: Step): PlaceTree<Data>[] {
    const name = stepName(step);
    if (name !== undefined) {
      const afterIndex = [...this.indexed.values()].map((child) => child.named.get(name));
      return [this.named.get(name), this.indexed.get(null), ...afterIndex].flatMap((node) => node ?? []);
    }
    if (this.indexed.size === 0) return this.named.size > 0 ? [this] : [];
    // The elements of a set are in no order.
    if (isElement(step)) return [...this.indexed.values()];
    return [this.indexed.get(Number(step)), this.indexed.get(null)].flatMap((node) => node ?? []);
  }
}

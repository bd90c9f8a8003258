import { groupBy, minBy, unique } from "../collections.js";
import { exactKey, same } from "./equality.js";
import { parseJsonDocument } from "./json.js";
import { untyped } from "./json-value.js";
import { ELEMENT, type Path } from "./path.js";
import { isContainer, type Value } from "./value.js";

/** One place where two values differ. A side is undefined where it has no such member. */
export interface Change {
  readonly path: Path;
  /** The place inside the JSON document that the string at `path` holds. */
  readonly inner?: Path;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** Pairing the changed elements of a set compares each with each, so it is left out above this many. */
const MAX_PAIRED_ELEMENTS = 20;

/** The leaves at which two values differ. Sets are compared without regard to order. */
export function diff(before: Value | undefined, after: Value | undefined, path: Path = []): Change[] {
  if (before && after) {
    if ("entries" in before && "entries" in after) {
      const isMap = before.kind === "map" || after.kind === "map";
      return unique([...before.entries.keys(), ...after.entries.keys()]).flatMap((name) =>
        diff(before.entries.get(name), after.entries.get(name), [...path, isMap ? { key: name } : name]),
      );
    }
    if ("items" in before && "items" in after) {
      if (before.kind === "set" || after.kind === "set") return diffSets(before.items, after.items, [...path, ELEMENT]);
      const longer = before.items.length > after.items.length ? before.items : after.items;
      return longer.flatMap((_, index) => diff(before.items[index], after.items[index], [...path, index]));
    }
    if (before.kind === "packed" && after.kind === "packed") return diff(before.content, after.content, path);
    if (same(before, after)) return [];
  }
  return before || after ? [{ path, before, after }] : [];
}

/** The items left when each of `others` has cancelled one equal item. */
export function without(items: readonly Value[], others: readonly Value[]): Value[] {
  const spare = groupBy(others, exactKey);
  return items.filter((item) => spare.get(exactKey(item))?.pop() === undefined);
}

function diffSets(before: readonly Value[], after: readonly Value[], path: Path): Change[] {
  const removed = without(before, after);
  const added = new Set(without(after, before));
  const canPair = Math.max(removed.length, added.size) <= MAX_PAIRED_ELEMENTS;
  const changes = removed.flatMap((item) => {
    const partner = canPair && isContainer(item) ? minBy(added, (other) => diff(item, other).length) : undefined;
    if (partner) added.delete(partner);
    return diff(item, partner, path);
  });
  return changes.concat([...added].flatMap((item) => diff(undefined, item, path)));
}

function documentIn(value: Value | undefined): Value | undefined {
  const json = value?.kind === "string" ? parseJsonDocument(value.value) : undefined;
  return json === undefined ? undefined : untyped(json);
}

/** A change between two strings of JSON as the changes inside them. Any other change stays whole. */
export function insideJson(change: Change): Change[] {
  const before = documentIn(change.before);
  const after = before && documentIn(change.after);
  const inner = after ? diff(before, after) : [];
  return inner.length > 0 ? inner.map((each) => ({ ...each, path: change.path, inner: each.path })) : [change];
}

/** Whether a change is between two spellings of the same JSON document. */
export function isJsonRespelling({ before, after }: Change): boolean {
  const [first, second] = [documentIn(before), documentIn(after)];
  return first !== undefined && second !== undefined && same(first, second);
}

/** `diff`, down to the keys inside JSON strings. */
export function deepDiff(before: Value | undefined, after: Value | undefined): Change[] {
  return diff(before, after).flatMap(insideJson);
}

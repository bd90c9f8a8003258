import { groupBy, minBy, unique } from "../collections.js";
import { exactKey, same } from "./equality.js";
import { parseJsonDocument } from "./json.js";
import { valueFromJson } from "./json-value.js";
import { ELEMENT, type Path } from "./path.js";
import { entryStep, isContainer, type Value } from "./value.js";

/** One place where two values differ. A side is undefined where it has no such member. */
export interface Change {
  readonly path: Path;
  /** The place inside the JSON document that the string at `path` holds. */
  readonly inner?: Path;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/**
 * Pairing the changed elements of a set compares every removed element with every added one. Above this many, they are
 * not paired, and are reported whole.
 */
const MAX_PAIRED_ELEMENTS = 20;

/** The leaves at which two values differ. Sets are compared without regard to order. */
export function diff(before: Value | undefined, after: Value | undefined, path: Path = []): Change[] {
  if (!before && !after) return [];
  if (!before || !after) return [{ path, before, after }];
  if ("entries" in before && "entries" in after) {
    const kind = before.kind === "map" ? "map" : after.kind;
    const names = unique([...before.entries.keys(), ...after.entries.keys()]);
    return names.flatMap((name) =>
      diff(before.entries.get(name), after.entries.get(name), [...path, entryStep(kind, name)]),
    );
  }
  if ("items" in before && "items" in after) {
    if (before.kind === "set" || after.kind === "set") return diffSets(before.items, after.items, [...path, ELEMENT]);
    const longer = before.items.length > after.items.length ? before.items : after.items;
    return longer.flatMap((_, index) => diff(before.items[index], after.items[index], [...path, index]));
  }
  if (before.kind === "packed" && after.kind === "packed") return diff(before.content, after.content, path);
  return same(before, after) ? [] : [{ path, before, after }];
}

/** The items that remain after removing, for each of `others`, one item that equals it. */
export function subtractValues(items: readonly Value[], others: readonly Value[]): Value[] {
  const unusedOthers = groupBy(others, exactKey);
  const remaining: Value[] = [];
  for (const item of items) {
    const equalOther = unusedOthers.get(exactKey(item))?.pop();
    if (!equalOther) remaining.push(item);
  }
  return remaining;
}

/** A removed element that is a container is paired with the added element that differs from it least. */
function diffSets(before: readonly Value[], after: readonly Value[], path: Path): Change[] {
  const removed = subtractValues(before, after);
  const added = subtractValues(after, before);
  const canPair = Math.max(removed.length, added.length) <= MAX_PAIRED_ELEMENTS;
  const changes: Change[] = [];
  for (const element of removed) {
    const candidates = canPair && isContainer(element) ? added : [];
    const pairings = candidates.map((candidate, index) => ({ index, changes: diff(element, candidate, path) }));
    const closest = minBy(pairings, (pairing) => pairing.changes.length);
    if (closest) {
      added.splice(closest.index, 1);
      for (const change of closest.changes) changes.push(change);
    } else {
      changes.push({ path, before: element, after: undefined });
    }
  }
  for (const element of added) changes.push({ path, before: undefined, after: element });
  return changes;
}

/** The JSON object or array that a string value holds, if it holds one. */
export function jsonDocumentIn(value: Value | undefined): Value | undefined {
  const json = value?.kind === "string" ? parseJsonDocument(value.value) : undefined;
  return json === undefined ? undefined : valueFromJson(json);
}

/** Splits a change between two strings of JSON into the changes inside them. Any other change is returned as it is. */
export function insideJson(change: Change): Change[] {
  const before = jsonDocumentIn(change.before);
  if (!before) return [change];
  const after = jsonDocumentIn(change.after);
  const innerChanges = after ? diff(before, after) : [];
  if (innerChanges.length === 0) return [change];
  return innerChanges.map((inner) => ({ ...inner, path: change.path, inner: inner.path }));
}

/** Whether both sides of a change are the same JSON document, written differently. */
export function isJsonRespelling(change: Change): boolean {
  const before = jsonDocumentIn(change.before);
  const after = jsonDocumentIn(change.after);
  return before !== undefined && after !== undefined && same(before, after);
}

/** Like `diff`, but it also goes inside strings that hold JSON. */
export function deepDiff(before: Value | undefined, after: Value | undefined): Change[] {
  return diff(before, after).flatMap(insideJson);
}

/** The causes that two values show by themselves: what was sent, and what came back in its place. */
import { unique } from "../../collections.js";
import type { CauseKind } from "../../model/cause.js";
import { type Change, deepDiff, jsonDocumentIn, subtractValues } from "../../values/diff.js";
import { fingerprint, same } from "../../values/equality.js";
import { formatPath } from "../../values/path.js";
import {
  childrenOf,
  entriesOf,
  isContainer,
  isNull,
  isWhollyKnown,
  itemsOf,
  mapChildren,
  NULL,
  sizeOf,
  type Value,
} from "../../values/value.js";
import { isEmpty } from "../rules/legacy-sdk.js";
import { spellingDifference } from "./spelling.js";

export type ValueCauseKind = Extract<
  CauseKind,
  "respelled" | "reordered" | "null-or-empty" | "not-returned" | "server-added"
>;

export interface ValueCause {
  readonly kind: ValueCauseKind;
  readonly message: string;
}

/** A value that is absent is undefined. */
export type ValuePair = Pick<Change, "before" | "after">;

/** Pairing the elements of two sets compares each with every other. */
const MAX_PAIRED_ELEMENTS = 50;

/** Unlike `isEmpty`, this counts zero and false as values. */
function isBlank(value: Value | undefined): boolean {
  if (value?.kind === "string") return value.value === "";
  return isNull(value) || (value !== undefined && isContainer(value) && sizeOf(value) === 0);
}

function isNullAgainstEmpty({ before, after }: ValuePair): boolean {
  const hasOnlyEmptyLeaves = (value: Value | undefined): boolean =>
    value && isContainer(value) ? childrenOf(value).every(([, child]) => hasOnlyEmptyLeaves(child)) : isEmpty(value);
  return (isBlank(before) || isBlank(after)) && hasOnlyEmptyLeaves(before) && hasOnlyEmptyLeaves(after);
}

/** The leaves that differ, also inside JSON. Filling in an unknown is no difference. */
function differences({ before, after }: ValuePair): Change[] {
  return deepDiff(before, after).filter((change) => change.before?.kind !== "unknown");
}

/** Those that are more than null against empty. Providers add the latter beside any other difference. */
function realDifferences(pair: ValuePair): Change[] {
  return differences(pair).filter((change) => !isNullAgainstEmpty(change));
}

function innerPlaces(changes: readonly Change[]): string {
  const [first, ...others] = changes.flatMap(({ inner }) => (inner ? [formatPath(inner)] : []));
  if (first === undefined) return "";
  return `, at ${first}${others.length > 0 ? ` and ${others.length} more` : ""} inside the JSON`;
}

export function nullOrEmpty(pair: ValuePair): ValueCause | undefined {
  const changes = differences(pair);
  if (changes.length === 0 || !changes.every(isNullAgainstEmpty)) return undefined;
  const message = `The two differ only in whether an unset value is null, empty or absent${innerPlaces(changes)}.`;
  return { kind: "null-or-empty", message };
}

/** An element's own members, without those that the provider fills in: they are unknown or empty in every element. */
function comparableItems(items: readonly Value[], sent: readonly Value[]): Value[] {
  const members = sent.flatMap((item) => [...entriesOf(item)]);
  const unknownNames = new Set(members.filter(([, member]) => !isWhollyKnown(member)).map(([name]) => name));
  const setNames = new Set(members.filter(([, member]) => !isEmpty(member)).map(([name]) => name));
  const isCompared = (name: string): boolean => setNames.has(name) && !unknownNames.has(name);
  return items.map((item) =>
    mapChildren(item, (member, step) =>
      typeof step !== "string" || (isCompared(step) && !isEmpty(member)) ? member : NULL,
    ),
  );
}

/** Whether two lists have the same elements, and not in the same order. */
export function isReorderedList({ before, after }: ValuePair): boolean {
  const sent = itemsOf(before);
  if (before?.kind === "set" || sent.length < 2 || sent.length !== itemsOf(after).length) return false;
  const sentKeys = comparableItems(sent, sent).map(fingerprint);
  const returnedKeys = comparableItems(itemsOf(after), sent).map(fingerprint);
  return String(sentKeys) !== String(returnedKeys) && String(sentKeys.sort()) === String(returnedKeys.sort());
}

/** The elements of a text such as `a, b, c`. */
function sortedWords(value: Value | undefined): string | undefined {
  if (value?.kind !== "string" || !value.value.includes(",")) return undefined;
  return String(
    value.value
      .split(",")
      .map((word) => word.trim())
      .sort(),
  );
}

export function reordered(pair: ValuePair): ValueCause | undefined {
  const before = jsonDocumentIn(pair.before) ?? pair.before ?? NULL;
  const after = jsonDocumentIn(pair.after) ?? pair.after ?? NULL;
  // A fingerprint ignores order at every depth.
  const isReorderedBelow =
    isContainer(before) && fingerprint(before) === fingerprint(after) && realDifferences({ before, after }).length > 0;
  const isReorderedText = sortedWords(before) !== undefined && sortedWords(before) === sortedWords(after);
  if (!isReorderedList({ before, after }) && !isReorderedBelow && !isReorderedText) return undefined;
  return { kind: "reordered", message: "The two have the same elements, in another order." };
}

function leafSpelling({ before, after }: ValuePair): string | undefined {
  if (!before || !after) return undefined;
  // An API may write a list of one element as that element.
  const isUnwrapped = (list: Value, element: Value): boolean =>
    itemsOf(list).length === 1 && same(itemsOf(list)[0] ?? NULL, element);
  if (isUnwrapped(before, after) || isUnwrapped(after, before)) return "whether a single element is in a list";
  if (!("value" in before) || !("value" in after)) return undefined;
  if (before.kind !== after.kind && String(before.value) === String(after.value)) return "type";
  return spellingDifference(String(before.value), String(after.value));
}

export function respelled(pair: ValuePair): ValueCause | undefined {
  const changes = realDifferences(pair);
  // An element of a set that is respelled shows as one that is removed and one that is added.
  const removed = changes.filter(({ after }) => !after);
  const added = changes.filter(({ before }) => !before);
  if (removed.length !== added.length || removed.length > MAX_PAIRED_ELEMENTS) return undefined;
  const spellings = [
    ...changes.filter(({ before, after }) => before && after).map(leafSpelling),
    ...removed.map(({ before }) => added.map(({ after }) => leafSpelling({ before, after })).find(Boolean)),
  ];
  if (spellings.length === 0 || spellings.includes(undefined)) return undefined;
  const message = `The two are spellings of one value, which differ in ${unique(spellings).join(" and ")}${innerPlaces(changes)}.`;
  return { kind: "respelled", message };
}

/** Whether `larger` has all that `smaller` has, and more. */
function isPartOf(smaller: Value | undefined, larger: Value | undefined): boolean {
  // An element in the middle of a list moves all that follow it, so the lists are compared as wholes first.
  const isShorterList = itemsOf(smaller).length > 0 && itemsOf(smaller).length < itemsOf(larger).length;
  if (isShorterList && subtractValues(itemsOf(smaller), itemsOf(larger)).length === 0) return true;
  const changes = realDifferences({ before: smaller, after: larger });
  const isAdded = ({ before, after }: Change): boolean => isBlank(before) && after?.kind !== "unknown";
  return changes.length > 0 && changes.every(isAdded);
}

export function notReturned(pair: ValuePair): ValueCause | undefined {
  if (!isPartOf(pair.after, pair.before)) return undefined;
  return { kind: "not-returned", message: `What was sent did not come back${innerPlaces(realDifferences(pair))}.` };
}

export function serverAdded(pair: ValuePair): ValueCause | undefined {
  if (!isPartOf(pair.before, pair.after)) return undefined;
  return {
    kind: "server-added",
    message: `It came back with more than was sent${innerPlaces(realDifferences(pair))}.`,
  };
}

/** A difference that leaves the meaning as it is. */
export function sameMeaning(pair: ValuePair): ValueCause | undefined {
  return nullOrEmpty(pair) ?? respelled(pair) ?? reordered(pair);
}

export function valueCause(pair: ValuePair): ValueCause | undefined {
  return sameMeaning(pair) ?? notReturned(pair) ?? serverAdded(pair);
}

/** For each kind: what the user can do in the configuration, and what the provider should do. */
const REMEDIES: Readonly<Record<ValueCauseKind, { user: string; provider: string }>> = {
  respelled: {
    user: "Write the value as the provider returns it",
    provider: "keep the given spelling when the two mean the same",
  },
  reordered: {
    user: "Write the elements in the order that comes back, if that is always the same",
    provider: "make it a set, or keep the given order",
  },
  "null-or-empty": { user: "Set the value explicitly", provider: "keep null as null and empty as empty" },
  "not-returned": {
    user: "Use an argument that does come back",
    provider: "keep the given value if the API never returns it",
  },
  "server-added": {
    user: "Add what came back to the configuration",
    provider: "leave out what the API adds, or make the attribute computed",
  },
};

/** For a result that core refuses. `ignore_changes` does not help against that. */
export function adviceOnResult(kind: ValueCauseKind): string {
  const { user, provider } = REMEDIES[kind];
  return `${user}. In the provider, ${provider}.`;
}

export function adviceOnChange(kind: ValueCauseKind): string {
  const { user, provider } = REMEDIES[kind];
  return `${user}, or list the attribute in \`ignore_changes\`. In the provider, ${provider}.`;
}

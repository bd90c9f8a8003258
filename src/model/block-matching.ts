/** Checks the configuration that a call carries against a block of the configuration's files. */

import { entriesOf, itemsOf, leavesWhere, textOf, type Value } from "../values/value.js";
import type { InstanceKey } from "./address.js";
import type { ResourceBlock, TextPattern } from "./configuration.js";

/** As in `ParsedAddress`. */
type Keys = readonly (InstanceKey | undefined)[];

const WHOLE_NUMBER = /^(?:0|-?[1-9]\d*)$/;

/** The runs of known text in a pattern. Any text may stand between two of them. */
function knownRuns(pattern: TextPattern, keys: Keys): string[] {
  const runs = [""];
  for (const piece of pattern) {
    const key = piece !== null && typeof piece === "object" ? keys[piece.depth] : undefined;
    if (typeof piece === "string") runs[runs.length - 1] += piece;
    else if (key === undefined) runs.push("");
    else runs[runs.length - 1] += String(typeof key === "number" ? key + (piece?.plus ?? 0) : key);
  }
  return runs;
}

function hasRuns(text: string, runs: readonly string[]): boolean {
  const [first = "", ...others] = runs;
  const last = others.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const run of others) {
    const start = text.indexOf(run, position);
    if (start < 0) return false;
    position = start + run.length;
  }
  return text.slice(position).endsWith(last);
}

/** Core converts a value to its attribute's type, so the text `"05"` arrives as 5, and `"1"` as true. */
function leafMayBe(leaf: Value, runs: readonly string[]): boolean {
  const whole = runs.length === 1 ? (runs[0] ?? "") : "";
  switch (leaf.kind) {
    case "string":
      // Core normalises text after it has joined the pieces, which can change characters where they meet.
      return (
        hasRuns(leaf.value, runs) ||
        hasRuns(
          leaf.value.normalize("NFD"),
          runs.map((run) => run.normalize("NFD")),
        )
      );
    case "number":
      return !WHOLE_NUMBER.test(whole) || !WHOLE_NUMBER.test(leaf.value) || leaf.value === whole;
    case "bool":
      return whole !== String(!leaf.value);
    default:
      return leaf.kind !== "null";
  }
}

/** Whether the value at `path`, or that of any element on the way, can have this text. An unknown one can have any. */
function mayHold(value: Value, path: readonly string[], runs: readonly string[]): boolean {
  if ("items" in value) return itemsOf(value).some((item) => mayHold(item, path, runs));
  const [name, ...rest] = path;
  if (name === undefined || !("entries" in value))
    return value.kind !== "null" && (name !== undefined || leafMayBe(value, runs));
  const member = value.entries.get(name);
  // Converting to an object's type drops the members that the type lacks. A map keeps all its keys.
  return member ? mayHold(member, rest, runs) : value.kind === "object";
}

/** Only an argument can give an attribute such a value. A nested block that is left out still has an empty one. */
function isPrimitive({ kind }: Value): boolean {
  return kind === "string" || kind === "number" || kind === "bool";
}

/** False only if the instance of `block` with these keys cannot have sent `config`. */
export function maySend(block: ResourceBlock, keys: Keys, config: Value): boolean {
  const isUnset = (name: string): boolean => block.arguments !== undefined && !block.arguments.includes(name);
  if ([...entriesOf(config)].some(([name, value]) => isPrimitive(value) && isUnset(name))) return false;
  return block.literals.every(({ path, text }) => mayHold(config, path, knownRuns(text, keys)));
}

/** As `maySend`, but it allows for `ignore_changes`, with which core takes some of `config` from the prior state. */
export function mayMakeCall(block: ResourceBlock, keys: Keys, config: Value, hasPriorState: boolean): boolean {
  return (hasPriorState && "ignore_changes" in block.lifecycle) || maySend(block, keys, config);
}

/** How many characters of an instance's `for_each` keys turn up in `config`. That is a hint, and no proof. */
export function lengthOfKeysIn(config: Value, keys: Keys): number {
  let length = 0;
  for (const key of keys) {
    const isFound = typeof key === "string" && leavesWhere(config, (leaf) => textOf(leaf).includes(key)).length > 0;
    if (isFound) length += key.length;
  }
  return length;
}

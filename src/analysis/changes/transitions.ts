/** The calls that take an object and return a new value for it, and the places at which the two differ. */
import { type Block, membersAlong } from "../../protocol/block.js";
import { messagesOf } from "../../protocol/messages.js";
import { subjectBlock } from "../../protocol/slots.js";
import { diff } from "../../values/diff.js";
import { same } from "../../values/equality.js";
import { fitRawState } from "../../values/json-value.js";
import { formatPath, type Path, truncateAtSet } from "../../values/path.js";
import { isNull, itemsOf, type Value, valueAt } from "../../values/value.js";
import { isReorderedList, type ValuePair } from "../causes/value-causes.js";
import { uniquePaths } from "../rules/problems.js";
import type { CallEntry, Sources } from "../sources.js";

export interface Transition {
  readonly kind: "apply" | "upgrade" | "read" | "plan";
  readonly entry: CallEntry;
  readonly before: Value;
  readonly after: Value;
}

/** `entry` is an apply, an upgrade, a read or a plan of a managed resource. */
export function transitionOf(entry: CallEntry, sources: Pick<Sources, "decode">): Transition {
  const decoded = sources.decode(entry.id);
  switch (entry.method.kind) {
    case "ApplyResourceChange": {
      const { request, response } = messagesOf(decoded, "ApplyResourceChange");
      return { kind: "apply", entry, before: request.planned_state, after: response.new_state };
    }
    case "UpgradeResourceState": {
      const { request, response } = messagesOf(decoded, "UpgradeResourceState");
      const raw = request.raw_state.json;
      const block = subjectBlock(decoded.context);
      const typed = block ? fitRawState(raw, block.type) : undefined;
      return { kind: "upgrade", entry, before: typed ?? raw, after: response.upgraded_state };
    }
    case "ReadResource": {
      const { request, response } = messagesOf(decoded, "ReadResource");
      return { kind: "read", entry, before: request.current_state, after: response.new_state };
    }
    default: {
      const { request, response } = messagesOf(decoded, "PlanResourceChange");
      return { kind: "plan", entry, before: request.prior_state, after: response.planned_state };
    }
  }
}

/** The value at a path. Everything inside an unknown value is unknown too. */
export function valueOrUnknownAt(root: Value | undefined, path: Path): Value | undefined {
  return path.reduce((value, step) => (value?.kind === "unknown" ? value : valueAt(value, [step])), root);
}

export function pairAt({ before, after }: ValuePair, path: Path): ValuePair {
  return { before: valueOrUnknownAt(before, path), after: valueOrUnknownAt(after, path) };
}

/** Absent is the same as null. */
export function areEqual(a: Value | undefined, b: Value | undefined): boolean {
  return a && b ? same(a, b) : isNull(a) && isNull(b);
}

/** Whether a call changed the value at `path`. Filling in an unknown is no change. */
export function changesAt(transition: ValuePair, path: Path): boolean {
  const { before, after } = pairAt(transition, path);
  return before?.kind !== "unknown" && !areEqual(before, after);
}

/**
 * Returns a function that gives the outermost list above a path whose elements have moved, or else the path itself.
 * Comparing such lists index by index would show many changes, and none of them true.
 */
export function movedListFinder(pair: ValuePair): (path: Path) => Path {
  const hasMovedByPath = new Map<string, boolean>();
  const hasMoved = (list: Path): boolean => {
    const name = formatPath(list);
    if (!hasMovedByPath.has(name)) hasMovedByPath.set(name, haveElementsMoved(pairAt(pair, list)));
    return hasMovedByPath.get(name) === true;
  };
  return (path) => {
    const end = path.findIndex((step, index) => typeof step === "number" && hasMoved(path.slice(0, index)));
    return end < 0 ? path : path.slice(0, end);
  };
}

function haveElementsMoved(lists: ValuePair): boolean {
  const before = itemsOf(lists.before);
  const after = itemsOf(lists.after);
  if (before.length === after.length) return isReorderedList(lists);
  const [shorter, longer] = before.length < after.length ? [before, after] : [after, before];
  return shorter.some((item, index) => !areEqual(item, longer[index]));
}

/** The leaves at which two objects differ. A set, and a list whose elements have moved, each count as one. */
export function changedPaths(pair: ValuePair): Path[] {
  const leaves = diff(pair.before, pair.after).map(({ path }) => truncateAtSet(path));
  return uniquePaths(leaves.map(movedListFinder(pair)));
}

/** Whether the provider chooses the value at `path`: it is in a computed attribute that is not configured. */
export function isLeftToProvider(block: Block | undefined, config: Value, path: Path): boolean {
  return membersAlong(block, path).some(
    ({ member, depth }) => member.computed && isNull(valueOrUnknownAt(config, path.slice(0, depth))),
  );
}

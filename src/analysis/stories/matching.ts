/** Helpers for matching the calls of one list with those of another. */
import { groupBy } from "../../collections.js";
import type { StoryStep } from "../../model/findings.js";
import type { Link } from "./histories.js";

export type KeyOf = (link: Link) => string;

/** Receives two calls that match. `isCertain` is false if either could as well have matched another call. */
export type OnMatch = (earlier: Link, later: Link, isCertain: boolean) => void;

export const typeAndConfig: KeyOf = ({ entry }) => `${entry.typeName} ${entry.facts.config}`;
export const typeAndPlannedState: KeyOf = ({ entry }) => `${entry.typeName} ${entry.facts.planned}`;

export function withStep(links: readonly Link[], ...steps: StoryStep[]): Link[] {
  return links.filter(({ step }) => steps.includes(step));
}

/** Whether a call plans or applies the creation of an object. */
export function isCreation({ entry }: Link): boolean {
  return entry.facts.action === "create";
}

/** Matches calls that have the same key, first with first and so on, and removes them from the two sets. */
export function matchByKey(earlier: Set<Link>, later: Set<Link>, keyOf: KeyOf, onMatch: OnMatch): void {
  const earlierByKey = groupBy(earlier, keyOf);
  for (const [key, laterCalls] of groupBy(later, keyOf)) {
    const earlierCalls = earlierByKey.get(key) ?? [];
    const isCertain = earlierCalls.length === 1 && laterCalls.length === 1;
    for (const [index, laterCall] of laterCalls.entries()) {
      const earlierCall = earlierCalls[index];
      if (!earlierCall) break;
      onMatch(earlierCall, laterCall, isCertain);
      earlier.delete(earlierCall);
      later.delete(laterCall);
    }
  }
}

/** The addresses that state and plan files give to merged histories. link.ts has matched the files with the objects. */
import { ensure, groupBy, only, unique } from "../../collections.js";
import type { AddressEvidence, Link, ObjectHistory } from "./histories.js";

/** The calls of one set of merged histories, in id order. */
export type HistoryCalls = readonly [Link, ...Link[]];

export interface AddressInState {
  readonly address: string | null;
  readonly ambiguous: boolean;
  /** False if the address is of another time than the call, so that the instance may have had another. */
  readonly isCurrent: boolean;
}

export function groupByHistory(links: readonly Link[]): HistoryCalls[] {
  const groups = groupBy(links, ({ history }) => history.root);
  return [...groups.values()].filter((calls): calls is [Link, ...Link[]] => calls.length > 0);
}

/**
 * Merges the objects of a workspace that had the same address last, such as one that was destroyed and its successor.
 */
export function mergeByAddress(links: readonly Link[]): void {
  const firstWithAddress = new Map<string, ObjectHistory>();
  for (const calls of groupByHistory(links)) {
    const address = only(evidenceOfStory(calls).at(-1)?.addresses);
    if (address === undefined) continue;
    const { history } = calls[0];
    ensure(firstWithAddress, `${history.workspaceKey} ${address}`, () => history).merge(history);
  }
}

function byTime(a: AddressEvidence, b: AddressEvidence): number {
  return a.session - b.session || Number(a.atEnd) - Number(b.atEnd);
}

/** Oldest first. Ambiguous calls are skipped: their address must not spread to the rest of the story. */
export function evidenceOfStory(calls: HistoryCalls): AddressEvidence[] {
  const histories = unique(calls.filter(({ ambiguous }) => !ambiguous).map(({ history }) => history));
  return unique(histories.flatMap(({ addressEvidence }) => addressEvidence)).sort(byTime);
}

/** The evidence closest to a session: from its end, or else its start, or else the next session, or else the latest. */
function closestEvidence(oldestFirst: readonly AddressEvidence[], session: number): AddressEvidence | undefined {
  return (
    oldestFirst.findLast((evidence) => evidence.session === session) ??
    oldestFirst.find((evidence) => evidence.session > session) ??
    oldestFirst.at(-1)
  );
}

/** A data source is known only by its values, which another block can have had before this session. */
function isCurrentFor({ entry, history }: Link, evidence: AddressEvidence | undefined): boolean {
  if (evidence?.isGiven) return true;
  if (evidence?.session !== entry.session) return false;
  return history.mode === "managed" || (evidence.atEnd && !evidence.isUnchanged);
}

/** The address that the instance had at the time of a call. A `moved` block can have changed it since. */
export function addressOfCall(link: Link, storyEvidence: readonly AddressEvidence[]): AddressInState {
  const { entry, history, ambiguous } = link;
  const ownEvidence = closestEvidence(history.addressEvidence.toSorted(byTime), entry.session);
  if (ambiguous) {
    // The call may be in the wrong story, so only evidence about its own object, from its own session, counts.
    const address = ownEvidence?.session === entry.session ? only(ownEvidence.addresses) : undefined;
    return { address: address ?? null, ambiguous: address === undefined, isCurrent: isCurrentFor(link, ownEvidence) };
  }
  const evidence = ownEvidence ?? closestEvidence(storyEvidence, entry.session);
  const address = only(evidence?.addresses);
  return {
    address: address ?? null,
    ambiguous: evidence !== undefined && address === undefined,
    isCurrent: isCurrentFor(link, evidence),
  };
}

/** The story's latest address, or the addresses of the identical instances that it is one of. */
export function latestAddresses(calls: HistoryCalls, storyEvidence: readonly AddressEvidence[]): readonly string[] {
  const latest = storyEvidence.at(-1);
  if (latest) return latest.addresses;
  // The evidence of ambiguous calls cannot name the story, but it can list candidates.
  const allEvidence = calls.flatMap(({ history }) => history.addressEvidence);
  return allEvidence.find(({ addresses }) => addresses.length > 1)?.addresses ?? [];
}

/** The last step of linking (see link.ts): makes stories of the merged histories, and gives each call its address. */
import { ensure, groupBy, only, unique } from "../../collections.js";
import type { Story, StoryStep } from "../../model/findings.js";
import type { Launch } from "../../model/records.js";
import { markReplacementPlans } from "./forced-replacements.js";
import type { AddressEvidence, Link, Links, ObjectHistory } from "./histories.js";

/**
 * The most addresses that a story lists as possibly its own. With no limit, identical instances take quadratic space.
 */
const MAX_CANDIDATES = 50;

/** A call's place in a story. */
export interface Placement {
  readonly story: number;
  readonly step: StoryStep;
  readonly address: string | null;
  readonly ambiguous: boolean;
}

export interface Assembled {
  readonly stories: Omit<Story, "severity">[];
  /** By the id of the call. */
  readonly placements: Map<number, Placement>;
}

/** The calls of one set of merged histories, in id order. */
type StoryCalls = readonly [Link, ...Link[]];

/** Makes one story for each address, and one for each object that has none. A story's id is that of its first call. */
export function assemble(links: Links, launches: readonly Launch[]): Assembled {
  const linksInOrder = [...links.values()].sort((a, b) => a.entry.id - b.entry.id);
  mergeByAddress(linksInOrder);

  const providers = new Map(launches.map(({ id, provider }) => [id, provider]));
  const stories: Assembled["stories"] = [];
  const placements = new Map<number, Placement>();
  for (const calls of groupByStory(linksInOrder)) {
    markReplacementPlans(calls);
    const first = calls[0];
    const last = calls.at(-1) ?? first;
    const evidence = evidenceOfStory(calls);
    for (const call of calls) {
      placements.set(call.entry.id, { story: first.entry.id, step: call.step, ...addressOfCall(call, evidence) });
    }
    const addresses = latestAddresses(calls, evidence);
    stories.push({
      id: first.entry.id,
      provider: providers.get(last.entry.launch) ?? "",
      typeName: last.entry.typeName,
      mode: first.history.mode,
      address: only(addresses) ?? null,
      candidates: addresses.length > 1 ? addresses.slice(0, MAX_CANDIDATES) : [],
      ambiguous: calls.some(({ entry }) => placements.get(entry.id)?.ambiguous),
      sessions: unique(calls.map(({ entry }) => entry.session)),
      callCount: calls.length,
      lastStep: last.step,
    });
  }
  return { stories, placements };
}

function groupByStory(links: readonly Link[]): StoryCalls[] {
  const groups = groupBy(links, ({ history }) => history.root);
  return [...groups.values()].filter((calls): calls is [Link, ...Link[]] => calls.length > 0);
}

/**
 * Merges the objects of a workspace that had the same address last, such as one that was destroyed and its successor.
 */
function mergeByAddress(links: readonly Link[]): void {
  const firstWithAddress = new Map<string, ObjectHistory>();
  for (const calls of groupByStory(links)) {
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
function evidenceOfStory(calls: StoryCalls): AddressEvidence[] {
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

/** The address that the instance had at the time of a call. A `moved` block can have changed it since. */
function addressOfCall(
  { entry, history, ambiguous }: Link,
  storyEvidence: readonly AddressEvidence[],
): Pick<Placement, "address" | "ambiguous"> {
  const ownEvidence = closestEvidence(history.addressEvidence.toSorted(byTime), entry.session);
  if (ambiguous) {
    // The call may be in the wrong story, so only evidence about its own object, from its own session, counts.
    const address = ownEvidence?.session === entry.session ? only(ownEvidence.addresses) : undefined;
    return { address: address ?? null, ambiguous: address === undefined };
  }
  const evidence = ownEvidence ?? closestEvidence(storyEvidence, entry.session);
  const address = only(evidence?.addresses);
  return { address: address ?? null, ambiguous: evidence !== undefined && address === undefined };
}

/** The story's latest address, or the addresses of the identical instances that it is one of. */
function latestAddresses(calls: StoryCalls, storyEvidence: readonly AddressEvidence[]): readonly string[] {
  const latest = storyEvidence.at(-1);
  if (latest) return latest.addresses;
  // The evidence of ambiguous calls cannot name the story, but it can list candidates.
  const allEvidence = calls.flatMap(({ history }) => history.addressEvidence);
  return allEvidence.find(({ addresses }) => addresses.length > 1)?.addresses ?? [];
}

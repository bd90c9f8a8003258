import { groupBy, only, unique } from "../../collections.js";
import type { Story, StoryStep } from "../../model/findings.js";
import type { Launch } from "../../model/records.js";
import type { Link, Links, Sighting } from "./threads.js";

/** A call's place in a story. */
export interface Placement {
  readonly story: number;
  readonly step: StoryStep;
  readonly address: string | null;
  readonly ambiguous: boolean;
}

export interface Assembled {
  readonly stories: Omit<Story, "severity">[];
  readonly placements: Map<number, Placement>;
}

const inOrder = (a: Sighting, b: Sighting): number => a.session - b.session || Number(a.atEnd) - Number(b.atEnd);

/** What the files said closest to a session: at its end, else at its start, else next, else last. */
function sightingFor(sightings: readonly Sighting[], session: number): Sighting | undefined {
  return (
    sightings.findLast((each) => each.session === session) ??
    sightings.find((each) => each.session > session) ??
    sightings.at(-1)
  );
}

/** Calls whose own address is in doubt lend their thread's sightings to nobody. */
function sightingsOf(links: readonly Link[]): Sighting[] {
  const threads = unique(links.filter(({ ambiguous }) => !ambiguous).map(({ thread }) => thread));
  return unique(threads.flatMap(({ sightings }) => sightings)).sort(inOrder);
}

function byRoot(links: Links): Link[][] {
  return [
    ...groupBy(
      [...links.values()].sort((a, b) => a.entry.id - b.entry.id),
      ({ thread }) => thread.root,
    ).values(),
  ];
}

/** Turns threads into stories: one for each address, and one for each object that has none. A story's id is its first call's. */
export function assemble(links: Links, launches: readonly Launch[]): Assembled {
  const named = byRoot(links).flatMap((group) => {
    const address = only(sightingsOf(group).at(-1)?.addresses);
    return address === undefined ? [] : [{ address, thread: (group[0] as Link).thread }];
  });
  for (const [first, ...rest] of groupBy(named, ({ address, thread }) => `${thread.scope} ${address}`).values()) {
    for (const { thread } of rest) first?.thread.join(thread);
  }

  const providers = new Map(launches.map(({ id, provider }) => [id, provider]));
  const placements = new Map<number, Placement>();
  const stories = byRoot(links).map((group) => {
    const [first, last] = [group[0] as Link, group.at(-1) as Link];
    const sightings = sightingsOf(group);
    for (const { entry, thread, step, ambiguous } of group) {
      const own = sightingFor([...thread.sightings].sort(inOrder), entry.session);
      const sighting = own ?? (ambiguous ? undefined : sightingFor(sightings, entry.session));
      const address = ambiguous && own?.session !== entry.session ? undefined : only(sighting?.addresses);
      const isDoubtful = address === undefined && (ambiguous || sighting !== undefined);
      placements.set(entry.id, { story: first.entry.id, step, address: address ?? null, ambiguous: isDoubtful });
    }
    const latest =
      (
        sightings.at(-1) ??
        group.flatMap(({ thread }) => thread.sightings).find(({ addresses }) => addresses.length > 1)
      )?.addresses ?? [];
    return {
      id: first.entry.id,
      provider: providers.get(last.entry.launch) ?? "",
      typeName: last.entry.typeName,
      mode: first.thread.mode,
      address: only(latest) ?? null,
      candidates: latest.length > 1 ? latest.slice(0, MAX_CANDIDATES) : [],
      ambiguous: group.some(({ entry }) => placements.get(entry.id)?.ambiguous),
      sessions: unique(group.map(({ entry }) => entry.session)),
      callCount: group.length,
      lastStep: last.step,
    };
  });
  return { stories, placements };
}

/** Each of a thousand twins listing all the others would take quadratic room. */
const MAX_CANDIDATES = 50;

import type { Story, StoryStep } from "../../model/findings.js";
import type { Entry } from "../sources.js";

/** What a state or plan file, or a fixture, says that a thread is. Several addresses mean one of those. */
export interface Sighting {
  readonly session: number;
  readonly atEnd: boolean;
  readonly addresses: readonly string[];
}

/** A run of calls that certainly belong to one object. Threads are joined into stories. */
export class Thread {
  readonly sightings: Sighting[] = [];
  isAlive = true;
  /** The configuration that it was last applied with. */
  appliedConfig: string | undefined;
  private parent: Thread | undefined;

  /** A draft holds only plans for an object that does not exist yet. */
  constructor(
    readonly scope: string,
    readonly mode: Story["mode"],
    public isDraft = false,
  ) {}

  get root(): Thread {
    let root: Thread = this;
    while (root.parent) root = root.parent;
    if (root !== this) this.parent = root;
    return root;
  }

  join(other: Thread): void {
    const [mine, theirs] = [this.root, other.root];
    if (mine === theirs) return;
    theirs.parent = mine;
    mine.isDraft &&= theirs.isDraft;
  }
}

/** A call's place among the threads. */
export interface Link {
  readonly entry: Entry;
  readonly thread: Thread;
  step: StoryStep;
  ambiguous: boolean;
}

export type Links = Map<number, Link>;

/**
 * Joins two calls' threads. Where the pairing is one of several equally good ones, it may only give a
 * draft a home: it must never tie together two objects that could have different addresses.
 */
export function pair(earlier: Link, later: Link, isCertain: boolean): void {
  const loose = [earlier, later].find(({ thread }) => thread.root.isDraft);
  if (isCertain || loose) earlier.thread.join(later.thread);
  if (!isCertain && loose) loose.ambiguous = true;
  // Doubt about a plan is also doubt about the plan before it.
  if (later.ambiguous && loose === earlier) earlier.ambiguous = true;
}

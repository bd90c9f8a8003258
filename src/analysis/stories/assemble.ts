/** The last step of linking (see link.ts): gives each call its address, and makes a story of each instance's calls. */
import { append, only, unique } from "../../collections.js";
import type { Story, StoryStep } from "../../model/findings.js";
import type { Session } from "../../model/records.js";
import type { Subject } from "../../model/subject.js";
import { commonTest } from "../../model/tests.js";
import { MixedHistories } from "../addresses/companions.js";
import type { EvidenceOf } from "../addresses/evidence.js";
import { type Naming, nameCalls } from "../addresses/naming.js";
import type { Sources } from "../sources.js";
import { markReplacementPlans } from "./forced-replacements.js";
import type { Link, Links } from "./histories.js";
import {
  type AddressInState,
  addressOfCall,
  evidenceOfStory,
  groupByHistory,
  type HistoryCalls,
  latestAddresses,
  mergeByAddress,
} from "./state-addresses.js";

/**
 * The most addresses that a story lists as possibly its own. With no limit, identical instances take quadratic space.
 */
const MAX_CANDIDATES = 50;

/** A call's place in a story. */
export interface Placement extends Subject {
  readonly story: number;
  readonly step: StoryStep;
  readonly ambiguous: boolean;
}

export interface Assembled {
  readonly stories: Omit<Story, "severity">[];
  /** By the id of the call. */
  readonly placements: Map<number, Placement>;
}

/** The latest address of a story. With none, `candidates` has those of the identical instances that it is one of. */
interface StoryName {
  readonly address: string | undefined;
  readonly isCertain: boolean;
  readonly candidates: readonly string[];
}

/** A call, and the name of the story that it goes to. */
interface Member {
  readonly link: Link;
  readonly name: StoryName;
  /** Whether a state or plan file had its object, or one that is identical. */
  readonly isInState: boolean;
}

/** Makes one story for each address, and one for each object that has none. A story's id is that of its first call. */
export function assemble(links: Links, sources: Sources, evidenceOf: EvidenceOf): Assembled {
  const linksInOrder = [...links.values()].sort((a, b) => a.entry.id - b.entry.id);
  mergeByAddress(linksInOrder);
  return new Assembler(linksInOrder, sources, evidenceOf).assemble();
}

class Assembler {
  private readonly histories: readonly HistoryCalls[];
  private readonly inState = new Map<Link, AddressInState>();
  private readonly namings: ReadonlyMap<Link, Naming>;
  private readonly mixed: MixedHistories;
  private readonly placements = new Map<number, Placement>();
  private readonly sessions: ReadonlyMap<number, Session>;
  private readonly providers: ReadonlyMap<number, string>;

  constructor(
    links: readonly Link[],
    sources: Sources,
    private readonly evidenceOf: EvidenceOf,
  ) {
    this.sessions = new Map(sources.sessions.map((session) => [session.id, session]));
    this.providers = new Map(sources.launches.map(({ id, provider }) => [id, provider]));
    this.histories = groupByHistory(links);
    for (const calls of this.histories) {
      const evidence = evidenceOfStory(calls);
      for (const link of calls) this.inState.set(link, addressOfCall(link, evidence));
    }
    this.mixed = new MixedHistories(links, evidenceOf);
    this.namings = nameCalls(links, this.inState, this.mixed, evidenceOf, sources);
  }

  assemble(): Assembled {
    const membersByStory = new Map<string, Member[]>();
    for (const calls of this.histories) {
      const historyName = this.nameOfHistory(calls);
      const isInState = latestAddresses(calls, evidenceOfStory(calls)).length > 0;
      for (const link of calls) {
        const name = this.storyNameOf(link, historyName);
        // Each file of `terraform test` has a state of its own.
        const key = name.address
          ? [link.history.workspaceKey, this.runOf(link)?.name, name.address]
          : calls[0].entry.id;
        append(membersByStory, JSON.stringify(key), { link, name, isInState });
      }
    }
    const stories = [...membersByStory.values()].map((members) => this.storyOf(members));
    return { stories: stories.sort((a, b) => a.id - b.id), placements: this.placements };
  }

  /** Goes by the latest evidence, since a `moved` block can have changed the address. */
  private nameOfHistory(calls: HistoryCalls): StoryName {
    const evidence = evidenceOfStory(calls);
    const inState = latestAddresses(calls, evidence);
    const address = only(inState);
    const inOwnHistory = calls.filter((link) => this.namings.get(link)?.goesByAddress === false);
    const latestSession = inOwnHistory.at(-1)?.entry.session ?? 0;
    const latest = inOwnHistory
      .filter(({ entry }) => entry.session === latestSession)
      .flatMap((link) => this.namings.get(link) ?? []);
    const naming = latest.findLast(({ isCertain }) => isCertain) ?? latest.at(-1);
    const isStateNewer = address !== undefined && (evidence.at(-1)?.session ?? 0) > latestSession;
    if (naming && !isStateNewer) return { ...naming, candidates: [] };
    return { address, isCertain: address !== undefined, candidates: address ? [] : inState };
  }

  /**
   * If two objects have the same state in a session, the tracker may swap their histories there. So a call from before
   * that session goes to the story of its own address, and not to that of its history's latest address.
   */
  private storyNameOf(link: Link, historyName: StoryName): StoryName {
    const address = this.certainAddressOf(link);
    if (address !== null && this.mixed.isMixedAfter(link)) return { address, isCertain: true, candidates: [] };
    const naming = this.namings.get(link);
    return naming?.goesByAddress ? this.nameByAddress(naming, link, historyName) : historyName;
  }

  private certainAddressOf(link: Link): string | null {
    const naming = this.namings.get(link);
    if (naming) return naming.isCertain ? naming.address : null;
    return this.inState.get(link)?.address ?? null;
  }

  /** A managed resource's call stays with its history if the state agrees, since the instance may have moved later. */
  private nameByAddress(naming: Naming, link: Link, historyName: StoryName): StoryName {
    const staysWithHistory =
      link.history.mode === "managed" && historyName.isCertain && this.inState.get(link)?.address === naming.address;
    return staysWithHistory ? historyName : { ...naming, candidates: historyName.candidates };
  }

  private runOf({ entry }: Link): Subject["test"] {
    return this.evidenceOf(entry.session).testRunOf(entry);
  }

  private place(link: Link, story: number, storyName: StoryName): Placement {
    const { entry, step } = link;
    const naming = this.namings.get(link);
    const inState = this.inState.get(link);
    const address = this.certainAddressOf(link);
    // A call without evidence of its own is probably about the instance of the story that it has been linked to.
    const likelyAddress = address === null ? (naming?.address ?? storyName.address ?? null) : null;
    const name = address ?? likelyAddress;
    const declared =
      name === null ? undefined : this.evidenceOf(entry.session).blocks.declarationOf(name, entry.startedAt);
    return {
      story,
      step,
      address,
      likelyAddress,
      source: entry.known?.source ?? declared?.source ?? null,
      test: this.runOf(link) ?? this.sessions.get(entry.session)?.test ?? null,
      ambiguous: address === null && (link.ambiguous || inState?.ambiguous === true),
    };
  }

  private storyOf(members: readonly Member[]): Omit<Story, "severity"> {
    const calls = members.map(({ link }) => link).sort((a, b) => a.entry.id - b.entry.id);
    const first = calls[0] as Link;
    const last = calls.at(-1) ?? first;
    const { name } = members.find((member) => member.name.isCertain) ?? (members[0] as Member);
    markReplacementPlans(calls.filter((link) => !link.ambiguous || this.namings.has(link)));
    const placements = calls.map((link) => this.place(link, first.entry.id, name));
    for (const [index, { entry }] of calls.entries()) this.placements.set(entry.id, placements[index] as Placement);

    const { session, startedAt, launch, typeName } = last.entry;
    const { directory, workspace } = this.sessions.get(session) as Session;
    const declared = name.address ? this.evidenceOf(session).blocks.declarationOf(name.address, startedAt) : undefined;
    return {
      id: first.entry.id,
      provider: this.providers.get(launch) ?? "",
      typeName,
      mode: first.history.mode,
      address: (name.isCertain && name.address) || null,
      likelyAddress: (!name.isCertain && name.address) || null,
      source: placements.findLast(({ source }) => source)?.source ?? null,
      references: declared?.references ?? [],
      lifecycle: declared?.block?.lifecycle ?? {},
      test: commonTest(placements.map(({ test }) => test)),
      hasMarks: members.every(({ isInState }) => isInState),
      directory,
      workspace,
      candidates: name.isCertain ? [] : name.candidates.slice(0, MAX_CANDIDATES),
      ambiguous: placements.some(({ ambiguous }) => ambiguous),
      sessions: unique(calls.map(({ entry }) => entry.session)),
      callCount: calls.length,
      lastStep: last.step,
    };
  }
}

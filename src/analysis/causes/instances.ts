/** Looks up what the causes need to know about the resource instance of a call, and about the others beside it. */
import { append, ensure, groupBy } from "../../collections.js";
import { parseAddress } from "../../model/address.js";
import type { ResourceBlock } from "../../model/configuration.js";
import { coreOf } from "../../model/core.js";
import type { Launch, Session } from "../../model/records.js";
import { addressText, bestAddress } from "../../model/subject.js";
import { requestOf } from "../../protocol/messages.js";
import type { Value } from "../../values/value.js";
import type { EvidenceOf } from "../addresses/evidence.js";
import { type CallEntry, isMethod, type Sources, succeeded } from "../sources.js";
import type { Placement } from "../stories/assemble.js";
import type { Link } from "../stories/histories.js";
import type { Linked } from "../stories/link.js";

/** The plans of managed resources and the reads of data sources in one plan walk, of all providers. */
export interface PlanWalk {
  readonly links: readonly Link[];
  readonly byBlock: ReadonlyMap<string | undefined, Link[]>;
  readonly byAddress: ReadonlyMap<string | undefined, Link[]>;
  /** Whether more than one of its plans changes something. */
  readonly hasSeveralChanges: boolean;
}

const NO_WALK: PlanWalk = { links: [], byBlock: new Map(), byAddress: new Map(), hasSeveralChanges: false };

export class Instances {
  /** The calls of each story in their order, by the story's id. */
  readonly stories: ReadonlyMap<number | undefined, Link[]>;
  private readonly entries: ReadonlyMap<number, CallEntry>;
  private readonly launches: ReadonlyMap<number, Launch>;
  private readonly sessions: ReadonlyMap<number, Session>;
  private readonly configurations: ReadonlyMap<number, CallEntry>;
  private readonly readingLaunches: ReadonlySet<number>;
  private readonly planWalksByLaunch = new Map<number, () => PlanWalk>();
  /** For each type, its applies in their order. */
  private readonly appliesByType = new Map<string, Link[]>();
  private readonly lastCreationPlans = new Map<string, number>();

  constructor(
    readonly linked: Linked,
    private readonly placements: ReadonlyMap<number, Placement>,
    readonly sources: Sources,
    readonly evidenceOf: EvidenceOf,
  ) {
    const links = [...linked.links.values()].sort((a, b) => a.entry.id - b.entry.id);
    this.stories = groupBy(links, ({ entry }) => placements.get(entry.id)?.story);
    this.entries = new Map(sources.entries.map((entry) => [entry.id, entry]));
    this.launches = new Map(sources.launches.map((launch) => [launch.id, launch]));
    this.sessions = new Map(sources.sessions.map((session) => [session.id, session]));
    const configuring = sources.entries.filter((entry) => isMethod(entry, "ConfigureProvider"));
    this.configurations = new Map(configuring.map((entry) => [entry.launch, entry]));
    const reads = sources.entries.filter((entry) => isMethod(entry, "ReadResource") && succeeded(entry));
    this.readingLaunches = new Set(reads.map(({ launch }) => launch));
    for (const link of links) {
      const { id, launch, typeName, facts } = link.entry;
      if (isMethod(link.entry, "ApplyResourceChange")) append(this.appliesByType, typeName, link);
      else if (facts.action === "create") this.lastCreationPlans.set(`${launch} ${typeName}`, id);
    }

    const walks = new Map<unknown, PlanWalk>();
    for (const [operation, planning] of linked.plannedBy) {
      const walk = (): PlanWalk => ensure(walks, planning, () => this.planWalkFrom(planning.planWalk.flat()));
      for (const [first] of [...operation.planWalk, ...operation.applyWalk]) {
        if (first) this.planWalksByLaunch.set(first.launch, walk);
      }
    }
  }

  entryOf(call: number): CallEntry {
    return this.entries.get(call) as CallEntry;
  }

  storyIdOf({ id }: CallEntry): number | undefined {
    return this.placements.get(id)?.story;
  }

  /** All the calls of a call's instance. */
  storyOf(entry: CallEntry): readonly Link[] {
    const id = this.storyIdOf(entry);
    return id === undefined ? [] : (this.stories.get(id) ?? []);
  }

  /** The address, or else the likely one. */
  addressOf({ id }: CallEntry): string | undefined {
    const placement = this.placements.get(id);
    return (placement && bestAddress(placement)) ?? undefined;
  }

  hasCertainAddress({ id }: CallEntry): boolean {
    return typeof this.placements.get(id)?.address === "string";
  }

  /** How a message names a call's instance. */
  nameOf(entry: CallEntry): string {
    const placement = this.placements.get(entry.id);
    return (placement && addressText(placement)) ?? `a ${entry.typeName}`;
  }

  blockOf(entry: CallEntry): ResourceBlock | undefined {
    const address = this.addressOf(entry);
    return address ? this.evidenceOf(entry.session).blocks.declarationOf(address, entry.startedAt).block : undefined;
  }

  launchOf({ launch }: CallEntry): Launch {
    return this.launches.get(launch) as Launch;
  }

  sessionOf({ session }: CallEntry): Session {
    return this.sessions.get(session) as Session;
  }

  /** The program that the user runs, for advice that names a command. */
  programOf(entry: CallEntry): string {
    return coreOf(this.sessionOf(entry)).name === "opentofu" ? "tofu" : "terraform";
  }

  /** The call that configured the provider in a call's launch. */
  configurationOf({ launch }: CallEntry): CallEntry | undefined {
    return this.configurations.get(launch);
  }

  /** Whether the provider has read any object without an error in a call's launch. */
  hasReadInLaunchOf({ launch }: CallEntry): boolean {
    return this.readingLaunches.has(launch);
  }

  configOf({ id }: CallEntry): Value {
    return requestOf(this.sources.decode(id)).config;
  }

  /** The walk that a call is in or, for a call during apply, the walk that made its plan. */
  planWalkOf({ launch }: CallEntry): PlanWalk {
    return this.planWalksByLaunch.get(launch)?.() ?? NO_WALK;
  }

  /** The plan for an address, in the plan walk of `beside`. */
  planOfAddress(address: string, beside: CallEntry): CallEntry | undefined {
    return this.planWalkOf(beside).byAddress.get(address)?.[0]?.entry;
  }

  /** The id of the last plan for a new object that has the launch and type of a call, or 0. */
  lastCreationPlanLike({ launch, typeName }: CallEntry): number {
    return this.lastCreationPlans.get(`${launch} ${typeName}`) ?? 0;
  }

  appliesOfType(typeName: string): readonly Link[] {
    return this.appliesByType.get(typeName) ?? [];
  }

  private planWalkFrom(entries: readonly CallEntry[]): PlanWalk {
    const links = entries
      .flatMap(({ id }) => this.linked.links.get(id) ?? [])
      .filter(({ step, entry }) => step === "plan" || isMethod(entry, "ReadDataSource"));
    return {
      links,
      byBlock: groupBy(links, ({ entry }) => parseAddress(this.addressOf(entry) ?? "")?.block),
      byAddress: groupBy(links, ({ entry }) => this.addressOf(entry)),
      hasSeveralChanges: links.filter(({ entry }) => (entry.facts.action ?? "no-op") !== "no-op").length > 1,
    };
  }
}

/**
 * How calls become stories. A story is all the calls of one resource instance, but the protocol never names the
 * instance: a call has only a type and values. So calls are linked by their values, in these steps:
 *
 * 1. object-tracker.ts follows each object by its state, and gives every call a `Link` to an `ObjectHistory`.
 *    A plan for a new object has no state, so it starts a history of its own.
 * 2. State and plan files pair values with addresses. Each match is kept on the history as `AddressEvidence`.
 * 3. operations.ts tells the plan walk from the apply walk.
 * 4. plans.ts and replans.ts merge the histories that belong together: a plan with its re-plan, a re-plan with its
 *    create, and a replaced object with its replacement. forced-replacements.ts and tainted.ts do the same for the
 *    replacements that no provider asked for.
 * 5. assemble.ts merges the histories that have the same address, has addresses/naming.ts add what core's log and the
 *    configuration say, and makes a story of each instance.
 *
 * Values cannot tell identical instances apart. Their calls are marked as ambiguous, and only the log can name them.
 */
import { ensure, groupBy } from "../../collections.js";
import { optionValues } from "../../model/command-line.js";
import type { Walk } from "../../model/core-log.js";
import type { Session, Snapshot } from "../../model/records.js";
import { type EvidenceOf, evidenceIn } from "../addresses/evidence.js";
import type { CallEntry, Sources } from "../sources.js";
import { linkForcedReplacements } from "./forced-replacements.js";
import { type Link, type Links, mergeMatched, workspaceKey } from "./histories.js";
import { withStep } from "./matching.js";
import { ObjectTracker } from "./object-tracker.js";
import { type Operation, operationsOf } from "./operations.js";
import { addressPlannedObjects, findPlanningOperation } from "./plan-files.js";
import {
  findRecreations,
  linkCreates,
  linkReplacements,
  linkUnappliedPlans,
  linkValidations,
  type PossibleReplacement,
} from "./plans.js";
import { linkReplans, type Replan } from "./replans.js";
import { linkTaintedObjects } from "./tainted.js";

export interface Linked {
  readonly links: Links;
  readonly replans: readonly Replan[];
  /** For each operation, the one that made its plan: an earlier one if it applies a saved plan, or else itself. */
  readonly plannedBy: ReadonlyMap<Operation, Operation>;
}

/** Does steps 1 to 4 for every call that concerns a resource instance. */
export function link(sources: Sources, evidenceOf: EvidenceOf = evidenceIn(sources)): Linked {
  return new Linker(sources, evidenceOf).linkAll();
}

class Linker {
  private readonly tracker: ObjectTracker;
  private readonly links: Links;
  private readonly plannedBy = new Map<Operation, Operation>();
  private readonly replans: Replan[] = [];
  private readonly possibleReplacements: PossibleReplacement[] = [];
  private readonly entriesBySession: ReadonlyMap<number, CallEntry[]>;
  /** One copy of each address. A string that was parsed from a file keeps all of that file's text in memory. */
  private readonly addresses = new Map<string, string>();

  constructor(
    private readonly sources: Sources,
    private readonly evidenceOf: EvidenceOf,
  ) {
    this.tracker = new ObjectTracker(sources);
    this.links = this.tracker.links;
    this.entriesBySession = groupBy(sources.entries, ({ session }) => session);
  }

  linkAll(): Linked {
    const snapshots = groupBy(this.sources.snapshots, ({ session }) => session);
    for (const session of this.sources.sessions) this.linkSession(session, snapshots.get(session.id) ?? []);
    for (const givenFile of snapshots.get(null) ?? []) this.readGivenFile(givenFile);

    // Uncertain matches come last, and apply only to plans that are not yet linked to an object.
    for (const { previous, plan } of this.possibleReplacements) {
      if (plan.history.isOnlyPlanned) mergeMatched(previous, plan, false);
    }
    linkUnappliedPlans(this.links);
    const planWalks = [...this.plannedBy.keys()].map(({ planWalk }) => this.linksOf(planWalk.flat()));
    linkTaintedObjects(planWalks, this.links, this.sources);

    for (const launch of groupBy(this.sources.entries, (entry) => entry.launch).values()) {
      const validations = launch.filter(({ method }) => method.role === "validate");
      for (const each of linkValidations(this.linksOf(launch), validations)) this.links.set(each.entry.id, each);
    }
    return { links: this.links, replans: this.replans, plannedBy: this.plannedBy };
  }

  private linkSession(session: Session, snapshots: readonly Snapshot[]): void {
    const entries = this.entriesBySession.get(session.id) ?? [];
    const evidence = this.evidenceOf(session.id);
    const startDigests = snapshots.filter(({ moment }) => moment === "start").map(({ digest }) => digest);
    const files = snapshots.map((snapshot) => {
      // A plain plan moves instances only in memory, so the state at its end still has their old addresses.
      const isAsAtStart = startDigests.includes(snapshot.digest);
      const instances = snapshot.instances().map((instance) => {
        const address = isAsAtStart ? evidence.addressAfterMoves(instance.address) : instance.address;
        return { ...instance, address: ensure(this.addresses, address, () => address) };
      });
      return { moment: snapshot.moment, isAsAtStart, instances };
    });

    this.tracker.beginSession(workspaceKey(session));
    for (const { moment, instances } of files) {
      if (moment === "start") this.tracker.readStartState(instances, session.id);
    }
    for (const entry of entries) this.tracker.track(entry);
    for (const { moment, isAsAtStart, instances } of files) {
      if (moment === "end") this.tracker.readEndState(instances, session.id, isAsAtStart);
    }

    const links = this.linksOf(entries);
    for (const { entry, history } of links) {
      const address = entry.known?.address;
      if (address) history.addressEvidence.push({ session: session.id, atEnd: true, addresses: [address] });
    }
    const walkAt = (time: number): Walk | undefined => evidence.walkAt(time)?.walk;
    for (const operation of operationsOf(session, entries, walkAt)) this.linkOperation(operation);
    for (const { instances } of files) addressPlannedObjects(instances, links, session.id);
  }

  private linkOperation(operation: Operation): void {
    const applyWalk = operation.applyWalk.map((launch) => this.linksOf(launch));

    for (const launch of applyWalk) {
      for (const plan of withStep(launch, "plan")) plan.step = "re-plan";
      linkCreates(launch);
    }
    const namedToReplace = new Set(optionValues(operation.session.command, "replace"));
    for (const entries of operation.planWalk) {
      const launch = this.linksOf(entries);
      for (const match of linkReplacements(launch)) this.possibleReplacements.push(match);
      for (const match of linkForcedReplacements(launch, entries, namedToReplace))
        this.possibleReplacements.push(match);
      for (const match of findRecreations(launch)) this.possibleReplacements.push(match);
    }

    const hasOwnPlan = operation.planWalk.some((entries) => this.linksOf(entries).length > 0);
    const savedPlan = hasOwnPlan
      ? undefined
      : findPlanningOperation(operation, [...this.plannedBy.keys()], this.sources.snapshots);
    const planning = savedPlan ?? operation;
    this.plannedBy.set(operation, planning);
    const plans = this.linksOf(planning.planWalk.flat());
    for (const replan of linkReplans(plans, applyWalk.flat(), this.sources)) this.replans.push(replan);
  }

  /** Takes addresses from a file that was given with `--state` or `--plan`, and so belongs to no session. */
  private readGivenFile(file: Snapshot): void {
    const { sessions, newestSession } = this.sources;
    const instances = file.instances();
    this.tracker.readGivenState(instances, newestSession ?? sessions.at(-1)?.id ?? 0);
    // A plan file is taken to come from the newest session whose plans match it.
    for (const { id } of sessions.toReversed()) {
      const hasMatched = addressPlannedObjects(instances, this.linksOf(this.entriesBySession.get(id) ?? []), id);
      if (hasMatched) break;
    }
  }

  private linksOf(entries: readonly CallEntry[]): Link[] {
    return entries.flatMap((entry) => this.links.get(entry.id) ?? []);
  }
}

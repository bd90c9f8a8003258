import { append, groupBy } from "../../collections.js";
import type { Instance, Session, Snapshot } from "../../model/records.js";
import { fingerprint } from "../../values/equality.js";
import type { Entry, Sources } from "../sources.js";
import { ObjectTracker } from "./objects.js";
import { linkApplies, linkReplacements, linkReplans, linkValidations, type Replan } from "./plans.js";
import { type Round, roundsOf } from "./rounds.js";
import { type Link, type Links, pair, type Sighting } from "./threads.js";

export interface Linked {
  readonly links: Links;
  readonly replans: readonly Replan[];
  /** Each round, with the earlier one whose saved plan it applies, or else itself. */
  readonly rounds: ReadonlyMap<Round, Round>;
}

export function scopeOf({ directory, workspace }: Session): string {
  return JSON.stringify([directory, workspace]);
}

/** Links every call that is about a resource instance into a thread, and threads into one another. */
export function link(sources: Sources): Linked {
  const tracker = new ObjectTracker();
  const { links } = tracker;
  const linksOf = (entries: readonly Entry[]): Link[] => entries.flatMap((entry) => links.get(entry.id) ?? []);
  const entries = groupBy(sources.entries, ({ session }) => session);
  const snapshots = groupBy(sources.snapshots, ({ session }) => session);
  const rounds = new Map<Round, Round>();
  const replans: Replan[][] = [];
  const doubtful: [Link, Link][][] = [];

  for (const session of sources.sessions) {
    const calls = entries.get(session.id) ?? [];
    const files = (snapshots.get(session.id) ?? []).map((snapshot) => ({ snapshot, instances: snapshot.instances() }));
    const sight = (moment: Snapshot["moment"]): void => {
      for (const { instances } of files.filter((file) => file.snapshot.moment === moment)) {
        tracker.sight(
          instances.filter(({ planned }) => !planned),
          { session: session.id, atEnd: moment === "end" },
        );
      }
    };
    tracker.beginSession(scopeOf(session));
    sight("start");
    for (const entry of calls) tracker.track(entry);
    sight("end");
    for (const { entry, thread } of linksOf(calls)) {
      if (entry.knownAddress)
        thread.sightings.push({ session: session.id, atEnd: true, addresses: [entry.knownAddress] });
    }

    for (const round of roundsOf(session, calls)) {
      const planned = round.planWalk.some((launch) => linksOf(launch).length > 0)
        ? round
        : (savedPlanOf(round, [...rounds.keys()], sources) ?? round);
      rounds.set(round, planned);
      const applyWalk = round.applyWalk.map(linksOf);
      for (const each of applyWalk.flat()) if (each.step === "plan") each.step = "re-plan";
      for (const launch of applyWalk) linkApplies(launch);
      for (const launch of round.planWalk) doubtful.push(linkReplacements(linksOf(launch)));
      replans.push(linkReplans(planned.planWalk.flatMap(linksOf), applyWalk.flat(), sources));
    }
    for (const { instances } of files) sightPlans(instances, linksOf(calls), session.id);
  }

  for (const snapshot of snapshots.get(null) ?? []) {
    const instances = snapshot.instances();
    const last = sources.sessions.at(-1)?.id ?? 0;
    tracker.sight(
      instances.filter(({ planned }) => !planned),
      { session: last, atEnd: true },
      true,
    );
    sources.sessions.findLast(({ id }) => sightPlans(instances, linksOf(entries.get(id) ?? []), id));
  }
  for (const [earlier, later] of doubtful.flat()) if (later.thread.root.isDraft) pair(earlier, later, false);
  adoptUnappliedPlans(links);
  for (const calls of groupBy(sources.entries, ({ launch }) => launch).values()) {
    const validations = calls.filter(({ method }) => method.role === "validate");
    for (const each of linkValidations(linksOf(calls), validations)) links.set(each.entry.id, each);
  }
  return { links, replans: replans.flat(), rounds };
}

/** The round that wrote the plan file which `round` applies. With no file to go by, the latest that planned. */
function savedPlanOf(round: Round, earlier: readonly Round[], { snapshots }: Sources): Round | undefined {
  const plans = snapshots.filter(({ kind }) => kind === "plan");
  const digest = plans.find(({ session, moment }) => session === round.session.id && moment === "start")?.digest;
  return earlier.findLast(({ session, planWalk }) => {
    if (planWalk.length === 0) return false;
    if (digest === undefined) return scopeOf(session) === scopeOf(round.session);
    return plans.some((plan) => plan.session === session.id && plan.moment === "end" && plan.digest === digest);
  });
}

/** Gives addresses to plans for new objects, from a plan file. Returns whether any matched. */
function sightPlans(instances: readonly Instance[], calls: readonly Link[], session: number): boolean {
  const plans = groupBy(
    calls.filter(({ entry }) => entry.method.kind === "PlanResourceChange" && entry.facts.action === "create"),
    ({ entry }) => `${entry.typeName} ${entry.facts.planned}`,
  );
  const changes = groupBy(
    instances.filter(({ planned }) => planned),
    ({ typeName, attributes }) => `${typeName} ${fingerprint(attributes)}`,
  );
  let hasMatched = false;
  for (const [key, twins] of changes) {
    const found = plans.get(key) ?? [];
    if (
      found.length === 0 ||
      groupBy(found, ({ step }) => step === "re-plan")
        .values()
        .next().value?.length !== twins.length
    )
      continue;
    const sighting: Sighting = { session, atEnd: true, addresses: twins.map(({ address }) => address) };
    for (const { thread } of found) thread.sightings.push(sighting);
    hasMatched = true;
  }
  return hasMatched;
}

/** A `plan` that was never applied most likely planned the object that a later command planned alike. */
function adoptUnappliedPlans(links: Links): void {
  const waiting = new Map<string, Link[]>();
  const creates = [...links.values()].filter(({ step, entry }) => step === "plan" && entry.facts.action === "create");
  for (const session of groupBy(creates, ({ entry }) => entry.session).values()) {
    const keyOf = ({ thread, entry }: Link): string => `${thread.scope} ${entry.typeName} ${entry.facts.config}`;
    for (const later of session) {
      const earlier = waiting.get(keyOf(later))?.pop();
      if (earlier) pair(earlier, later, false);
    }
    for (const each of session)
      if (each.thread.root.isDraft && each.thread.sightings.every(({ addresses }) => addresses.length > 1))
        append(waiting, keyOf(each), each);
  }
}

/** What saved plan files add to linking: which plan an apply carries out, and the addresses of new objects. */
import { groupBy } from "../../collections.js";
import type { Instance, Snapshot } from "../../model/records.js";
import { fingerprint } from "../../values/equality.js";
import { isMethod } from "../sources.js";
import { type AddressEvidence, type Link, workspaceKey } from "./histories.js";
import { isCreation, typeAndPlannedState } from "./matching.js";
import type { Operation } from "./operations.js";

/**
 * The earlier operation that wrote the plan file which `apply` carries out. It may have run in another directory.
 * If the file was not recorded, this is the latest operation that planned in the same workspace.
 */
export function findPlanningOperation(
  apply: Operation,
  earlier: readonly Operation[],
  snapshots: readonly Snapshot[],
): Operation | undefined {
  const planFiles = snapshots.filter(({ kind }) => kind === "plan");
  const applied = planFiles.find(({ session, moment }) => session === apply.session.id && moment === "start");
  const planning = earlier.filter(({ planWalk }) => planWalk.length > 0);
  if (!applied) return planning.findLast(({ session }) => workspaceKey(session) === workspaceKey(apply.session));

  const written = planFiles.filter(({ moment, digest }) => moment === "end" && digest === applied.digest);
  const writers = new Set(written.map(({ session }) => session));
  return planning.findLast(({ session }) => writers.has(session.id));
}

/**
 * Gives addresses to a session's plans for new objects, by finding their planned state among the instances of a plan
 * file. Returns whether any plan got an address.
 */
export function addressPlannedObjects(
  instances: readonly Instance[],
  calls: readonly Link[],
  session: number,
): boolean {
  const creations = calls.filter((link) => isMethod(link.entry, "PlanResourceChange") && isCreation(link));
  const plansByState = groupBy(creations, typeAndPlannedState);
  const instancesByState = groupBy(
    instances.filter(({ planned }) => planned),
    ({ typeName, attributes }) => `${typeName} ${fingerprint(attributes)}`,
  );

  let hasMatched = false;
  for (const [state, identical] of instancesByState) {
    const plans = plansByState.get(state) ?? [];
    // If the numbers differ, some of these plans are for instances that the file does not list.
    if (countInstances(plans) !== identical.length) continue;
    const evidence: AddressEvidence = { session, atEnd: true, addresses: identical.map(({ address }) => address) };
    for (const { history } of plans) history.addressEvidence.push(evidence);
    hasMatched = true;
  }
  return hasMatched;
}

/** How many instances some plans are for. An instance is planned once in each walk, so only the first walk counts. */
function countInstances(plans: readonly Link[]): number {
  const startsInApplyWalk = plans[0]?.step === "re-plan";
  return plans.filter(({ step }) => (step === "re-plan") === startsInApplyWalk).length;
}

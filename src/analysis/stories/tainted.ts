/**
 * Core refreshes a tainted object as usual, but plans only its successor, with no prior state
 * (`NodeAbstractResourceInstance.plan`). An apply or a saved plan gives that plan its address. Without either, it is
 * linked here as a guess: one resource that is removed and a similar one that is added can make the same calls.
 */
import { groupBy, only } from "../../collections.js";
import { messagesOf } from "../../protocol/messages.js";
import { same } from "../../values/equality.js";
import { truncateAtSet } from "../../values/path.js";
import { leavesWhere, NULL, type Value, valueAt } from "../../values/value.js";
import { isMethod, type Sources, succeeded } from "../sources.js";
import type { Link, Links } from "./histories.js";
import { isCreation, type KeyOf, matchByKey, typeAndConfig, withStep } from "./matching.js";
import type { PossibleReplacement } from "./plans.js";

/** Values are compared only if a type has at most this many objects and plans left, which keeps linking close to linear. */
const MAX_COMPARED = 16;

/** Links the plans that nothing else has placed. `planWalks` has the calls of each operation's plan walk. */
export function linkTaintedObjects(planWalks: readonly (readonly Link[])[], links: Links, sources: Sources): void {
  const addressed = [...links.values()].filter(({ history }) => history.addressEvidence.length > 0);
  const addressedRoots = new Set(addressed.map(({ history }) => history.root));
  const isUnplaced = ({ history }: Link): boolean => history.isOnlyPlanned && !addressedRoots.has(history.root);

  const matches = planWalks.flatMap((walk) => {
    const plans = withStep(walk, "plan").filter(isCreation).filter(isUnplaced);
    return plans.length > 0 ? matchObjects(unplannedObjects(walk), plans, sources) : [];
  });
  for (const { previous, plan } of matches) {
    // The plans of several sessions may be merged already. They join one object together.
    if (plan.history.isOnlyPlanned) previous.history.merge(plan.history);
    plan.ambiguous = true;
  }
}

/** The last upgrade or read of each object that exists, and that the walk did not plan. */
function unplannedObjects(walk: readonly Link[]): Link[] {
  const planned = new Set(withStep(walk, "plan").map(({ history }) => history));
  const refreshes = withStep(walk, "upgrade", "read").filter(({ history }) => history.mode === "managed");
  const lastRefreshes = new Map(refreshes.map((link) => [link.history, link]));
  return [...lastRefreshes.values()].filter(
    ({ entry, history }) => succeeded(entry) && entry.facts.to !== undefined && !planned.has(history),
  );
}

function matchObjects(refreshes: readonly Link[], plans: readonly Link[], sources: Sources): PossibleReplacement[] {
  const unmatchedObjects = new Set(refreshes);
  const unmatchedPlans = new Set(plans);
  const matches: PossibleReplacement[] = [];
  const keyOf: KeyOf = (link) =>
    link.step === "plan" ? typeAndConfig(link) : `${link.entry.typeName} ${link.history.appliedConfig}`;
  matchByKey(unmatchedObjects, unmatchedPlans, keyOf, (previous, plan) => matches.push({ previous, plan }));

  // If an object's apply was not recorded, its state has to stand in for its configuration.
  const plansByType = groupBy(unmatchedPlans, ({ entry }) => entry.typeName);
  for (const [typeName, objects] of groupBy(unmatchedObjects, ({ entry }) => entry.typeName)) {
    const plansOfType = plansByType.get(typeName) ?? [];
    if (plansOfType.length === 0 || Math.max(objects.length, plansOfType.length) > MAX_COMPARED) continue;
    matches.push(...matchByValues(objects, plansOfType, sources));
  }
  return matches;
}

/** Matches each object with the plan whose configuration it holds, if there is just one. */
function matchByValues(refreshes: readonly Link[], plans: readonly Link[], sources: Sources): PossibleReplacement[] {
  const configs = new Map(plans.map((plan) => [plan, configOf(plan, sources)]));
  const matches: PossibleReplacement[] = [];
  for (const previous of refreshes) {
    const state = stateAfter(previous, sources);
    const [plan] = only([...configs].filter(([, config]) => holdsConfig(state, config))) ?? [];
    if (!plan) continue;
    configs.delete(plan);
    matches.push({ previous, plan });
  }
  return matches;
}

function configOf({ entry }: Link, sources: Sources): Value {
  return messagesOf(sources.decode(entry.id), "PlanResourceChange").request.config;
}

function stateAfter({ entry }: Link, sources: Sources): Value {
  const decoded = sources.decode(entry.id);
  if (isMethod(entry, "ReadResource")) return messagesOf(decoded, "ReadResource").response.new_state;
  return messagesOf(decoded, "UpgradeResourceState").response.upgraded_state;
}

/** Whether a state has every known value that a configuration sets. Sets are skipped, since no path names an element. */
function holdsConfig(state: Value, config: Value): boolean {
  const configured = leavesWhere(config, (leaf) => "value" in leaf);
  const outsideSets = configured.filter(({ path }) => truncateAtSet(path).length === path.length);
  return outsideSets.every(({ path, leaf }) => same(leaf, valueAt(state, path) ?? NULL));
}

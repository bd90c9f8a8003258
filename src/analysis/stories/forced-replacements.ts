/**
 * Links the replacements that core decides on, for `-replace` or `replace_triggered_by`. The provider's first plan is
 * then a no-op or an update. Core's second plan has no prior state, and looks just like the plan for a new instance with
 * the same configuration.
 *
 * The validations tell the two apart. In the plan walk, core validates an instance once, however often it plans it
 * (`NodeAbstractResourceInstance.plan`). So a launch has one plan more than it has validations for each replacement.
 */
import { groupBy, only } from "../../collections.js";
import { type CallEntry, isMethod, succeeded } from "../sources.js";
import { type Link, mergeMatched } from "./histories.js";
import { isCreation, withStep } from "./matching.js";
import type { PossibleReplacement } from "./plans.js";

/** Plans among which some are the first and second plans of replacements. The lists are in id order. */
interface Candidates {
  readonly keeping: readonly Link[];
  readonly creating: readonly Link[];
  readonly replacementCount: number;
}

/** Whether a call is a plan in which the provider keeps the object. */
function keepsObject({ entry }: Link): boolean {
  const { action } = entry.facts;
  return succeeded(entry) && (action === "no-op" || action === "update");
}

function configOf({ entry }: Link): string | undefined {
  return entry.facts.config;
}

/**
 * Links the two plans of each such replacement, and returns the matches that are not certain. `launch` is one launch of
 * the plan walk, and `entries` are all its calls. `named` holds the addresses that the command gave to `-replace`.
 */
export function linkForcedReplacements(
  launch: readonly Link[],
  entries: readonly CallEntry[],
  named: ReadonlySet<string>,
): PossibleReplacement[] {
  // Core does not validate an instance that it plans to delete.
  const plans = withStep(launch, "plan").filter(({ entry }) => entry.facts.action !== "delete");
  const validations = entries.filter((entry) => isMethod(entry, "ValidateResourceConfig"));
  const validationsByType = groupBy(validations, ({ typeName }) => typeName);
  return [...groupBy(plans, ({ entry }) => entry.typeName)]
    .flatMap(([typeName, plansOfType]) => findCandidates(plansOfType, validationsByType.get(typeName) ?? []))
    .flatMap((candidates) => linkCandidates(candidates, named));
}

/** `plans` and `validations` are those of one resource type. */
function findCandidates(plans: readonly Link[], validations: readonly CallEntry[]): Candidates[] {
  let unexplainedCount = plans.length - validations.length;
  if (unexplainedCount <= 0) return [];

  const validationsByConfig = groupBy(validations, ({ facts }) => facts.config);
  const found: Candidates[] = [];
  const otherCreations: Link[] = [];
  for (const [config, alike] of groupBy(plans, configOf)) {
    // A fixture may leave validations out, and without any the numbers show nothing.
    const validationCount = validationsByConfig.get(config)?.length;
    if (validationCount === undefined) continue;
    const creating = alike.filter(isCreation);
    const replacementCount = alike.length - validationCount;
    if (replacementCount > 0) {
      found.push({ keeping: alike.filter(keepsObject), creating, replacementCount });
      unexplainedCount -= replacementCount;
    } else {
      for (const plan of creating) otherCreations.push(plan);
    }
  }

  // `ignore_changes` alters the configuration of the first plan, and not that of the validation or the second plan.
  // The configuration then cannot pair the two plans, so they are linked only if there is no choice of second plan.
  if (unexplainedCount === 1 && otherCreations.length === 1) {
    const keeping = plans.filter((plan) => keepsObject(plan) && !validationsByConfig.has(configOf(plan)));
    found.push({ keeping, creating: otherCreations, replacementCount: 1 });
  }
  return found;
}

/** Whether a state file of the plan's session gives its object one of these addresses. */
function hasAddressIn({ entry, history }: Link, named: ReadonlySet<string>): boolean {
  const ofSession = history.addressEvidence.filter(({ session }) => session === entry.session);
  return ofSession.some(({ addresses }) => named.has(only(addresses) ?? ""));
}

function linkCandidates(candidates: Candidates, named: ReadonlySet<string>): PossibleReplacement[] {
  const { keeping, creating, replacementCount } = candidates;
  // Of several instances with the same configuration, only the command line can say which are replaced.
  const replaced = keeping.length > replacementCount ? keeping.filter((plan) => hasAddressIn(plan, named)) : keeping;
  if (replaced.length !== replacementCount) return [];

  const uncertain: PossibleReplacement[] = [];
  // If some of the creations are for new instances, the latest are the most likely to be second plans.
  for (const [index, plan] of creating.slice(-replacementCount).entries()) {
    const previous = replaced[index];
    if (!previous || previous.entry.id > plan.entry.id) continue;
    if (creating.length === replacementCount) plan.step = "replacement plan";
    if (creating.length === 1 && replacementCount === 1) mergeMatched(previous, plan, true);
    else uncertain.push({ previous, plan });
  }
  return uncertain;
}

/**
 * Marks the second plans that only an address has brought into their story. Such a plan creates an instance that the
 * same launch has just planned to keep. `story` is in id order, without the calls that are there only by chance.
 */
export function markReplacementPlans(story: readonly Link[]): void {
  const keepingLaunches = new Set<number>();
  for (const plan of withStep(story, "plan")) {
    if (keepsObject(plan)) keepingLaunches.add(plan.entry.launch);
    else if (isCreation(plan) && keepingLaunches.has(plan.entry.launch)) plan.step = "replacement plan";
  }
}

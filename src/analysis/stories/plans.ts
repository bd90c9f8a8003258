/**
 * Links the calls that have no state by which to recognise their object: plans for new objects, and validations.
 * They are matched with other calls by their configuration.
 */
import { append, groupBy } from "../../collections.js";
import { type CallEntry, succeeded } from "../sources.js";
import { Link, type Links, mergeMatched } from "./histories.js";
import { isCreation, type KeyOf, matchByKey, typeAndConfig, typeAndPlannedState, withStep } from "./matching.js";

/** A plan for a new object, and an earlier call about the object that it may be meant to replace. */
export interface PossibleReplacement {
  readonly previous: Link;
  readonly plan: Link;
}

/** Links each create to its re-plan, whose planned state it carries. `launch` is one launch of the apply walk. */
export function linkCreates(launch: readonly Link[]): void {
  const replans = new Set(withStep(launch, "re-plan").filter(isCreation));
  const creates = new Set(withStep(launch, "create"));
  const configAndPlannedState: KeyOf = (link) => `${typeAndConfig(link)} ${link.entry.facts.planned}`;
  matchByKey(replans, creates, configAndPlannedState, mergeMatched);
  matchByKey(replans, creates, typeAndPlannedState, mergeMatched);
}

/**
 * When a plan forces replacement, core plans again with no prior state (`NodeAbstractResourceInstance.plan`). This
 * links the two plans, and returns the matches that are not certain. `launch` is one launch of the plan walk.
 */
export function linkReplacements(launch: readonly Link[]): PossibleReplacement[] {
  const plans = withStep(launch, "plan");
  const forcingReplacement = new Set(plans.filter(({ entry }) => entry.facts.action === "replace"));
  const creating = new Set(plans.filter(isCreation));
  const uncertain: PossibleReplacement[] = [];

  matchByKey(forcingReplacement, creating, typeAndConfig, (previous, plan, isCertain) => {
    plan.step = "replacement plan";
    if (isCertain) mergeMatched(previous, plan, true);
    else uncertain.push({ previous, plan });
  });

  // `ignore_changes` alters the configuration of the first plan and not of the second, so try the type alone.
  const typeOnly: KeyOf = ({ entry }) => entry.typeName;
  matchByKey(forcingReplacement, creating, typeOnly, (previous, plan, isCertain) => {
    if (!isCertain) return;
    plan.step = "replacement plan";
    mergeMatched(previous, plan, true);
  });
  return uncertain;
}

/**
 * Matches reads that found an object gone with the plans that create it again. No such match is certain, because a
 * new resource with the same configuration is planned in the same way. `launch` is one launch of the plan walk.
 */
export function findRecreations(launch: readonly Link[]): PossibleReplacement[] {
  const foundGone = ({ entry, history }: Link): boolean =>
    succeeded(entry) && !entry.facts.to && history.appliedConfig !== undefined;
  const reads = new Set(withStep(launch, "read").filter(foundGone));
  const plans = new Set(withStep(launch, "plan").filter(isCreation));
  // A read carries no configuration, so the one that its object was last applied with is used.
  const keyOf: KeyOf = (link) =>
    link.step === "read" ? `${link.entry.typeName} ${link.history.appliedConfig}` : typeAndConfig(link);

  const matches: PossibleReplacement[] = [];
  matchByKey(reads, plans, keyOf, (previous, plan) => matches.push({ previous, plan }));
  return matches;
}

/**
 * A plan for a new object may never be applied, as after a plain `terraform plan`. This attaches it to the next
 * session's plan for a new object with the same configuration, which is most likely the same instance.
 */
export function linkUnappliedPlans(links: Links): void {
  const keyOf: KeyOf = (link) => `${link.history.workspaceKey} ${typeAndConfig(link)}`;
  const plans = withStep([...links.values()], "plan").filter(isCreation);
  const unapplied = new Map<string, Link[]>();

  for (const plansOfSession of groupBy(plans, ({ entry }) => entry.session).values()) {
    for (const plan of plansOfSession) {
      const earlier = unapplied.get(keyOf(plan))?.pop();
      if (earlier) mergeMatched(earlier, plan, false);
    }
    for (const plan of plansOfSession) {
      const hasAddress = plan.history.addressEvidence.some(({ addresses }) => addresses.length === 1);
      if (plan.history.isOnlyPlanned && !hasAddress) append(unapplied, keyOf(plan), plan);
    }
  }
}

/** Links each validation to the plan, read or open in the same launch that has the same configuration. */
export function linkValidations(launch: readonly Link[], validations: readonly CallEntry[]): Link[] {
  const keyOf = ({ method, typeName, facts }: CallEntry): string => `${method.subject} ${typeName} ${facts.config}`;
  const callsByConfig = groupBy(withStep(launch, "plan", "re-plan", "read", "open"), ({ entry }) => keyOf(entry));
  // With `ignore_changes`, only the second plan of a replacement has the configuration that was validated.
  const secondPlansByConfig = groupBy(withStep(launch, "replacement plan"), ({ entry }) => keyOf(entry));
  const validationsByConfig = groupBy(validations, keyOf);
  const validationCounts = new Map<string, number>();
  const linked: Link[] = [];

  for (const validation of validations) {
    const key = keyOf(validation);
    const candidates = callsByConfig.get(key) ?? secondPlansByConfig.get(key) ?? [];
    const count = validationCounts.get(key) ?? 0;
    validationCounts.set(key, count + 1);
    // The validations of identical instances are spread evenly over those instances.
    const call = candidates[count % candidates.length];
    if (!call) continue;
    const isCertain = candidates.length === 1 && validationsByConfig.get(key)?.length === 1;
    const isAmbiguous = call.ambiguous || candidates.length > 1;
    linked.push(new Link(validation, call.history, "validate", isAmbiguous, { call, isCertain }));
  }
  return linked;
}

/**
 * Core plans each change a second time just before it applies it, with the values that have become known since
 * (`NodeApplyableResourceInstance.managedResourceExecute`). This file matches each such re-plan with its plan.
 */
import { groupBy, minBy, only } from "../../collections.js";
import { messagesOf } from "../../protocol/messages.js";
import { diff } from "../../values/diff.js";
import { fingerprint } from "../../values/equality.js";
import { type Path, parsePath } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { withNullsAt } from "../../values/with-nulls.js";
import { isCompatible } from "../rules/compatibility.js";
import { type Sources, succeeded } from "../sources.js";
import { type Link, mergeMatched } from "./histories.js";
import { type KeyOf, matchByKey, type OnMatch, typeAndConfig, withStep } from "./matching.js";

/** A plan, and the plan that core asked for again while applying it. */
export interface Replan {
  readonly first: Link;
  readonly second: Link;
}

/** A call is compared by value with at most this many equivalent candidates, which keeps linking close to linear. */
const MAX_COMPARISONS = 16;

/**
 * Matches the re-plans of an apply walk with the plans of the plan walk that it applies, and merges their histories.
 */
export function linkReplans(planWalk: readonly Link[], applyWalk: readonly Link[], sources: Sources): Replan[] {
  const typeAndPriorState: KeyOf = ({ entry }) => `${entry.typeName} ${entry.facts.from}`;
  const plans = groupBy(withStep(planWalk, "plan", "replacement plan").filter(willBeReplanned), typeAndPriorState);
  const replans = groupBy(withStep(applyWalk, "re-plan"), typeAndPriorState);
  return [...replans].flatMap(([key, group]) => new ReplanMatcher(plans.get(key) ?? [], group, sources).matchAll());
}

function willBeReplanned({ entry }: Link): boolean {
  const { action } = entry.facts;
  return succeeded(entry) && (action === "create" || action === "update");
}

/** Plans whose configurations are equal, apart from the values that are unknown. */
interface EquivalentPlans {
  readonly count: number;
  readonly unmatched: Set<Link>;
}

/** The plans whose configurations are unknown at the same paths, by the fingerprint of all the rest. */
interface PlanLookup {
  readonly unknownPaths: readonly Path[];
  readonly byKnownPart: ReadonlyMap<string, EquivalentPlans>;
}

/** Matches plans and re-plans that all have the same type and prior state. For new objects, there can be many. */
class ReplanMatcher {
  private readonly matches: Replan[] = [];
  private readonly unmatchedPlans: Set<Link>;
  private readonly unmatchedReplans: Set<Link>;
  private readonly replansByConfig: ReadonlyMap<string, Link[]>;

  constructor(
    plans: readonly Link[],
    replans: readonly Link[],
    private readonly sources: Sources,
  ) {
    this.unmatchedPlans = new Set(plans);
    this.unmatchedReplans = new Set(replans);
    this.replansByConfig = groupBy(replans, typeAndConfig);
  }

  /** Tries the strongest evidence first. Each step sees only the calls that the earlier ones left unmatched. */
  matchAll(): Replan[] {
    this.matchOnlyPair();
    this.matchKnownConfigs();
    this.matchPartlyUnknownConfigs();
    this.matchNearestConfigs();
    return this.matches;
  }

  private matchOnlyPair(): void {
    const plan = only([...this.unmatchedPlans]);
    const replan = only([...this.unmatchedReplans]);
    if (plan && replan) this.match(plan, replan, true);
  }

  /** A configuration that had no unknown values is the same in the re-plan. */
  private matchKnownConfigs(): void {
    const plans = new Set([...this.unmatchedPlans].filter(({ entry }) => !entry.facts.unknowns));
    const plansByConfig = groupBy(plans, typeAndConfig);
    const onMatch: OnMatch = (plan, replan) => {
      const isOnlyPlanWithConfig = plansByConfig.get(typeAndConfig(plan))?.length === 1;
      this.match(plan, replan, isOnlyPlanWithConfig);
    };
    // A provider may plan identical instances differently, so calls with the same answer are matched first.
    const configAndAnswer: KeyOf = (link) => `${typeAndConfig(link)} ${link.entry.facts.answer}`;
    matchByKey(plans, this.unmatchedReplans, configAndAnswer, onMatch);
    matchByKey(plans, this.unmatchedReplans, typeAndConfig, onMatch);
  }

  /** A configuration that had unknown values is the same in the re-plan everywhere else. */
  private matchPartlyUnknownConfigs(): void {
    const plans = [...this.unmatchedPlans].filter(({ entry }) => entry.facts.unknowns);
    if (plans.length === 0) return;
    const byUnknownPaths = groupBy(plans, ({ entry }) => JSON.stringify(entry.facts.unknowns));
    const lookups = [...byUnknownPaths.values()].map((group) => this.lookupOf(group));

    for (const replan of [...this.unmatchedReplans]) {
      const config = this.configOf(replan);
      const candidates = lookups.flatMap(
        ({ unknownPaths, byKnownPart }) => byKnownPart.get(knownPartOf(config, unknownPaths)) ?? [],
      );
      const compatible = candidates
        .flatMap(({ unmatched }) => firstFew(unmatched))
        .filter((plan) => isCompatible(this.configOf(plan), config));
      // Take the plan with the fewest unknown values, because it is the least likely to fit another re-plan.
      const plan = minBy(compatible, ({ entry }) => entry.facts.unknowns?.length ?? 0);
      if (!plan) continue;
      // If an equivalent plan is matched already, this match is ambiguous: the two could be swapped.
      const isCertain = compatible.length === 1 && candidates.every(({ count, unmatched }) => count === unmatched.size);
      for (const { unmatched } of candidates) unmatched.delete(plan);
      this.match(plan, replan, isCertain);
    }
  }

  /** The calls that remain had their configuration changed between the two walks. */
  private matchNearestConfigs(): void {
    if (this.unmatchedPlans.size > MAX_COMPARISONS) return;
    for (const replan of firstFew(this.unmatchedReplans)) {
      const candidates = [...this.unmatchedPlans].map((plan) => ({
        plan,
        differences: diff(this.configOf(plan), this.configOf(replan)).length,
      }));
      const nearest = minBy(candidates, ({ differences }) => differences);
      if (!nearest) return;
      const equallyNear = candidates.filter(({ differences }) => differences === nearest.differences);
      this.match(nearest.plan, replan, equallyNear.length === 1);
    }
  }

  /** `plans` all have their unknown values at the same paths. */
  private lookupOf(plans: readonly Link[]): PlanLookup {
    const unknownPaths = (plans[0]?.entry.facts.unknowns ?? []).map(parsePath);
    const byKnownPart = new Map<string, EquivalentPlans>();
    for (const [knownPart, equivalent] of groupBy(plans, (plan) => knownPartOf(this.configOf(plan), unknownPaths))) {
      byKnownPart.set(knownPart, { count: equivalent.length, unmatched: new Set(equivalent) });
    }
    return { unknownPaths, byKnownPart };
  }

  private match(plan: Link, replan: Link, isCertain: boolean): void {
    const isOnlyReplanWithConfig = this.replansByConfig.get(typeAndConfig(replan))?.length === 1;
    mergeMatched(plan, replan, isCertain && isOnlyReplanWithConfig);
    this.matches.push({ first: plan, second: replan });
    this.unmatchedPlans.delete(plan);
    this.unmatchedReplans.delete(replan);
  }

  private configOf({ entry }: Link): Value {
    return messagesOf(this.sources.decode(entry.id), "PlanResourceChange").request.config;
  }
}

/** The fingerprint of a configuration without the values at `unknownPaths`. */
function knownPartOf(config: Value, unknownPaths: readonly Path[]): string {
  return fingerprint(withNullsAt(config, unknownPaths));
}

function firstFew(links: Iterable<Link>): Link[] {
  const few: Link[] = [];
  for (const link of links) {
    few.push(link);
    if (few.length === MAX_COMPARISONS) break;
  }
  return few;
}

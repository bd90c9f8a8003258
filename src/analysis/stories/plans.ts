/** Ties plans to each other and to applies. A plan for a new object has no state to go by, only its configuration. */

import { groupBy, minBy, only } from "../../collections.js";
import { blank } from "../../values/blank.js";
import { diff } from "../../values/diff.js";
import { fingerprint } from "../../values/equality.js";
import { parsePath } from "../../values/path.js";
import { get, type Value } from "../../values/value.js";
import { isCompatible } from "../rules/compatibility.js";
import { type Sources, succeeded } from "../sources.js";
import { type Link, pair } from "./threads.js";

/** A plan, and the plan that core asked for again while applying it. */
export interface Replan {
  readonly first: Link;
  readonly second: Link;
}

/** Keeps linking near-linear: no call is compared by value with more candidates than this. */
const MAX_CANDIDATES = 16;

type KeyOf = (link: Link) => string;

const byConfig: KeyOf = ({ entry }) => `${entry.typeName} ${entry.facts.config}`;
const byPrior: KeyOf = ({ entry }) => `${entry.typeName} ${entry.facts.from}`;

/** Pairs calls with equal keys in order, and takes them out of the two sets. */
function matchByKey(
  earlier: Set<Link>,
  later: Set<Link>,
  keyOf: KeyOf,
  matched: (a: Link, b: Link, isCertain: boolean) => void,
): void {
  const waiting = groupBy(earlier, keyOf);
  for (const [key, group] of groupBy(later, keyOf)) {
    const partners = waiting.get(key) ?? [];
    for (const [index, partner] of partners.slice(0, group.length).entries()) {
      matched(partner, group[index] as Link, partners.length === 1 && group.length === 1);
      earlier.delete(partner);
      later.delete(group[index] as Link);
    }
  }
}

const withStep = (links: readonly Link[], ...steps: Link["step"][]): Link[] =>
  links.filter(({ step }) => steps.includes(step));

/** Within a launch of the apply walk: each create carries the answer of a re-plan. */
export function linkApplies(launch: readonly Link[]): void {
  const plans = new Set(withStep(launch, "re-plan").filter(({ entry }) => entry.facts.action === "create"));
  const creates = new Set(withStep(launch, "create"));
  matchByKey(plans, creates, (link) => `${byConfig(link)} ${link.entry.facts.planned}`, pair);
  matchByKey(plans, creates, ({ entry }) => `${entry.typeName} ${entry.facts.planned}`, pair);
}

/**
 * Within a launch of the plan walk: a plan that forces replacement is followed by one for the new object.
 * Returns the pairs that are not certain, which must wait until better evidence has had its turn.
 */
export function linkReplacements(launch: readonly Link[]): [Link, Link][] {
  const plans = withStep(launch, "plan");
  const forcing = new Set(plans.filter(({ entry }) => entry.facts.action === "replace"));
  const creates = new Set(plans.filter(({ entry }) => entry.facts.action === "create"));
  const doubtful: [Link, Link][] = [];
  const matched = (first: Link, second: Link, isCertain: boolean): void => {
    second.step = "replacement plan";
    if (isCertain) pair(first, second, true);
    else doubtful.push([first, second]);
  };
  matchByKey(forcing, creates, byConfig, matched);
  // `ignore_changes` alters the first plan's configuration and not the second's.
  matchByKey(
    forcing,
    creates,
    ({ entry }) => entry.typeName,
    (first, second, isCertain) => isCertain && matched(first, second, true),
  );

  // An object that a read found gone is planned anew, but so is a new resource with the same configuration.
  const gone = new Set(
    withStep(launch, "read").filter(({ entry, thread }) => succeeded(entry) && !entry.facts.to && thread.appliedConfig),
  );
  const fresh = new Set(withStep(launch, "plan").filter(({ entry }) => entry.facts.action === "create"));
  const configOf: KeyOf = (link) =>
    link.step === "read" ? `${link.entry.typeName} ${link.thread.appliedConfig}` : byConfig(link);
  matchByKey(gone, fresh, configOf, (read, plan) => doubtful.push([read, plan]));
  return doubtful;
}

/** Within a launch: each validation goes with the plan, read or open that has its configuration. */
export function linkValidations(launch: readonly Link[], validations: readonly Link["entry"][]): Link[] {
  const users = groupBy(
    withStep(launch, "plan", "re-plan", "read", "open"),
    (link) => `${link.entry.method.subject} ${byConfig(link)}`,
  );
  const turns = new Map<string, number>();
  return validations.flatMap((entry): Link[] => {
    const key = `${entry.method.subject} ${entry.typeName} ${entry.facts.config}`;
    const group = users.get(key) ?? [];
    const turn = turns.get(key) ?? 0;
    const user = group[turn % group.length];
    turns.set(key, turn + 1);
    return user
      ? [{ entry, thread: user.thread, step: "validate", ambiguous: user.ambiguous || group.length > 1 }]
      : [];
  });
}

/** Pairs each re-plan with the plan that it repeats. */
export function linkReplans(plans: readonly Link[], replans: readonly Link[], sources: Sources): Replan[] {
  const isApplied = ({ entry }: Link): boolean =>
    succeeded(entry) && (entry.facts.action === "create" || entry.facts.action === "update");
  const firsts = groupBy(withStep(plans, "plan", "replacement plan").filter(isApplied), byPrior);
  return [...groupBy(withStep(replans, "re-plan"), byPrior)].flatMap(([key, seconds]) =>
    pairGroup(firsts.get(key) ?? [], seconds, sources),
  );
}

/** All of these have one type and one prior state. */
function pairGroup(firsts: readonly Link[], seconds: readonly Link[], sources: Sources): Replan[] {
  const pairs: Replan[] = [];
  const [plans, replans] = [new Set(firsts), new Set(seconds)];
  const alike = groupBy(seconds, byConfig);
  const matched = (first: Link, second: Link, isCertain: boolean): void => {
    pair(first, second, isCertain && alike.get(byConfig(second))?.length === 1);
    pairs.push({ first, second });
    plans.delete(first);
    replans.delete(second);
  };
  const configOf = ({ entry }: Link): Value => get(sources.decode(entry.id).request[0], "config");

  const [first, second] = [only(firsts), only(seconds)];
  if (first && second) matched(first, second, true);
  // Identical instances may be planned differently; those that gave the same answer twice go together.
  const known = (): Set<Link> => new Set([...plans].filter(({ entry }) => !entry.facts.unknowns));
  const twins = groupBy(known(), byConfig);
  const ofTwins = (a: Link, b: Link): void => matched(a, b, twins.get(byConfig(a))?.length === 1);
  matchByKey(known(), replans, (link) => `${byConfig(link)} ${link.entry.facts.answer}`, ofTwins);
  matchByKey(known(), replans, byConfig, ofTwins);

  // Plans with the same unknown paths are found by the fingerprint of everything else.
  const masked = groupBy(
    [...plans].filter(({ entry }) => entry.facts.unknowns),
    ({ entry }) => JSON.stringify(entry.facts.unknowns),
  );
  const indexes = [...masked.values()].map((group) => {
    const paths = (group[0]?.entry.facts.unknowns ?? []).map(parsePath);
    const buckets = groupBy(group, (link) => fingerprint(blank(configOf(link), paths)));
    return {
      paths,
      buckets: new Map([...buckets].map(([key, links]) => [key, { size: links.length, left: new Set(links) }])),
    };
  });
  for (const replan of indexes.length > 0 ? [...replans] : []) {
    const config = configOf(replan);
    const buckets = indexes.flatMap(({ paths, buckets: all }) => all.get(fingerprint(blank(config, paths))) ?? []);
    const fitting = buckets
      .flatMap(({ left }) => firstFew(left))
      .filter((plan) => isCompatible(configOf(plan), config));
    // The plan that knew most is the one least able to explain any other re-plan.
    const plan = minBy(fitting, ({ entry }) => entry.facts.unknowns?.length ?? 0);
    if (!plan) continue;
    const isAlone = fitting.length === 1 && buckets.every(({ size, left }) => size === left.size);
    for (const { left } of buckets) left.delete(plan);
    matched(plan, replan, isAlone);
  }

  // What is left had its configuration changed between the walks.
  for (const replan of plans.size <= MAX_CANDIDATES ? firstFew(replans) : []) {
    const distances = new Map([...plans].map((plan) => [plan, diff(configOf(plan), configOf(replan)).length]));
    const nearest = minBy(plans, (plan) => distances.get(plan) ?? 0);
    if (nearest)
      matched(nearest, replan, [...distances.values()].filter((each) => each === distances.get(nearest)).length === 1);
  }
  return pairs;
}

function firstFew(links: Iterable<Link>): Link[] {
  const few: Link[] = [];
  for (const link of links) if (few.push(link) === MAX_CANDIDATES) break;
  return few;
}

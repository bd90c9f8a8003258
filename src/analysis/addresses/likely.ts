/**
 * Chooses the most likely of the steps that the evidence leaves for each call. Core mostly makes its calls in the order
 * in which it logged their steps, and ends its visits in the order of the answers. Each order is wrong now and then, so
 * all the calls about one object vote on its address.
 */
import { ensure, only } from "../../collections.js";
import { lengthOfKeysIn } from "../../model/block-matching.js";
import type { Value } from "../../values/value.js";
import { succeeded } from "../sources.js";
import type { Link, ObjectHistory } from "../stories/histories.js";
import { assign, type Candidates } from "./assignment.js";
import { addressesOf, type LoggedStep } from "./steps.js";

/** Scores of a step for a call, from the strongest hint to the weakest. Higher is better. */
type Scores = (link: Link, step: LoggedStep) => readonly number[];

/** The vote of a call that has only one candidate outweighs those of several that go by an order. */
const SURE_VOTE = 10;
const END_ORDER_VOTE = 1;
/** The order of the starts is the more reliable one, so it wins a tie. */
const START_ORDER_VOTE = 1.1;

export interface HintSources {
  readonly configOf: (link: Link) => Value | undefined;
  /** As in `MatchInput`. */
  readonly hadAddress: (link: Link, address: string) => boolean;
}

function compareScores(a: readonly number[], b: readonly number[]): number {
  return a.map((score, index) => (b[index] ?? 0) - score).find((difference) => difference !== 0) ?? 0;
}

/** Calls for which the scores favour one address choose first. The others then take their first free step, in order. */
function choose(candidates: Candidates<Link, LoggedStep>, scoresOf: Scores): Map<Link, LoggedStep> {
  const ranked = [...candidates].map(([link, steps]) => {
    const scored = steps.map((step) => ({ step, scores: scoresOf(link, step) }));
    scored.sort((a, b) => compareScores(a.scores, b.scores));
    const best = scored.filter(({ scores }) => compareScores(scores, scored[0]?.scores ?? []) === 0);
    const hasFavourite = only(addressesOf(best.map(({ step }) => step))) !== undefined;
    return { link, steps: scored.map(({ step }) => step), hasFavourite };
  });
  ranked.sort((a, b) => Number(b.hasFavourite) - Number(a.hasFavourite));
  return assign(new Map(ranked.map(({ link, steps }) => [link, steps])));
}

/** The same candidates in the order of the answers. Only an apply is the last call of its visit. */
function inOrderOfEnds(candidates: Candidates<Link, LoggedStep>): Candidates<Link, LoggedStep> {
  const applies = [...candidates].filter(
    ([{ entry }]) => entry.method.kind === "ApplyResourceChange" && succeeded(entry),
  );
  applies.sort(([a], [b]) => (a.entry.endedAt ?? 0) - (b.entry.endedAt ?? 0));
  return new Map(
    applies.map(([link, steps]) => [link, steps.toSorted((a, b) => a.visit.endPosition - b.visit.endPosition)]),
  );
}

/** A faulty answer makes core fail. An instance tends to keep its address, and to have its key in the values. */
function ownHints({ configOf, hadAddress }: HintSources, group: Candidates<Link, LoggedStep>): Scores {
  const keyLengths = new Map<Link, Map<LoggedStep, number>>();
  for (const [link, steps] of group) {
    const hasStringKeys = steps.some(({ instance }) => instance.keys.some((key) => typeof key === "string"));
    const config = steps.length > 1 && hasStringKeys ? configOf(link) : undefined;
    if (config) keyLengths.set(link, new Map(steps.map((step) => [step, lengthOfKeysIn(config, step.instance.keys)])));
  }
  return (link, step) => {
    const isFaulty = !succeeded(link.entry) || link.entry.facts.suspect === true;
    return [
      Number(isFaulty && step.visit.hasFailed),
      Number(hadAddress(link, step.address)),
      keyLengths.get(link)?.get(step) ?? 0,
    ];
  };
}

/** Each of `groups` has its calls in the order of their start, and their steps in the order of the log. */
export function chooseLikelyAddresses(
  groups: readonly Candidates<Link, LoggedStep>[],
  hintSources: HintSources,
): Map<Link, string> {
  const withHints = groups.map((group) => ({ group, hints: ownHints(hintSources, group) }));
  const votes = new Map<ObjectHistory | Link, Map<string, number>>();
  // An ambiguous call is in its history only by chance, so its votes count for itself alone.
  const votesFor = (link: Link): Map<string, number> =>
    ensure(votes, link.ambiguous ? link : link.history.root, () => new Map());

  for (const { group, hints } of withHints) {
    const vote = (order: Candidates<Link, LoggedStep>, weight: number): void => {
      for (const [link, { address }] of choose(order, hints)) {
        const tally = votesFor(link);
        const isSure = addressesOf(group.get(link)).length === 1;
        tally.set(address, (tally.get(address) ?? 0) + (isSure ? SURE_VOTE : weight));
      }
    };
    vote(group, START_ORDER_VOTE);
    vote(inOrderOfEnds(group), END_ORDER_VOTE);
  }

  const likely = new Map<Link, string>();
  for (const { group, hints } of withHints) {
    const scoresOf: Scores = (link, step) => [...hints(link, step), votesFor(link).get(step.address) ?? 0];
    for (const [link, { address }] of choose(group, scoresOf)) likely.set(link, address);
  }
  return likely;
}

/** Makes trials of edits, and puts them in the order in which they are tried. */
import { groupBy } from "../collections.js";
import { isLate } from "../repro/arguments.js";
import { exactKey } from "../values/equality.js";
import { describeEdit, type Edit, isOfSettings, overlap } from "./edit.js";
import type { Random } from "./random.js";
import type { Level, Operation, Seed, Trial } from "./seed.js";

/** How many random combinations each seed gets for each operation. */
const COMBINATIONS = 20;
const MAX_COMBINED_EDITS = 4;

function trialOf(seed: Seed, operation: Operation, edits: readonly Edit[], allowed: Level): Trial[] {
  const level = edits.some(({ isOnlyPlanned }) => isOnlyPlanned) ? "plan" : allowed;
  // An update needs an object: one that the trial creates, or the recorded one. With an unknown setting it would also
  // need a read, which the provider might make with other credentials.
  const hasObject = level === "apply" || seed.recorded !== undefined;
  if (operation === "update" && (!hasObject || edits.some(isOfSettings))) return [];
  return [{ seed, operation, edits, level }];
}

/** A create and an update with each edit. */
export function singleTrials(seed: Seed, edits: readonly Edit[], level: Level): Trial[] {
  return edits.flatMap((edit) => [
    ...trialOf(seed, "create", [edit], level),
    ...trialOf(seed, "update", [edit], level),
  ]);
}

/** The first edits that leave each other alone. */
function withoutOverlaps(edits: readonly Edit[], limit = Number.POSITIVE_INFINITY): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits) {
    if (kept.length < limit && !kept.some((other) => overlap(edit, other))) kept.push(edit);
  }
  return kept;
}

/**
 * Trials with several edits, each of which the provider has handled well by itself. Some bugs need every switch to be
 * off or every argument to be empty, so all the edits that give the same value are tried together first.
 */
export function combinedTrials(passed: readonly Trial[], level: Level, random: Random): Trial[] {
  return [...groupBy(passed, ({ operation }) => operation).values()].flatMap((trials) => {
    const [{ seed, operation }] = trials as [Trial];
    const edits = trials.flatMap((trial) => trial.edits).filter(({ isOnlyPlanned }) => !isOnlyPlanned);
    const alike = [...groupBy(edits, ({ value }) => (isLate(value) ? "unknown" : exactKey(value))).values()];
    const atRandom = Array.from({ length: COMBINATIONS }, () =>
      withoutOverlaps(random.shuffled(edits), 2 + random.below(MAX_COMBINED_EDITS - 1)),
    );
    const combinations = [...alike.map((group) => withoutOverlaps(group)), ...atRandom].filter(
      ({ length }) => length > 1,
    );
    const distinct = new Map(combinations.map((each) => [each.map(describeEdit).sort().join("\n"), each]));
    return [...distinct.values()].flatMap((each) => trialOf(seed, operation, each, level));
  });
}

/** The types take turns, so that a run which ends early has tried some of each. */
export function takingTurns(trials: readonly Trial[]): Trial[] {
  const turns = [...groupBy(trials, ({ seed }) => seed.typeName).values()].flatMap((ofType) =>
    ofType.map((trial, turn) => ({ trial, turn })),
  );
  return turns.sort((a, b) => a.turn - b.turn).map(({ trial }) => trial);
}

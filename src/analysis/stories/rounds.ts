/**
 * Nothing on the wire says which of core's graph walks a launch serves, and a plan means one thing in
 * the plan walk and another in the apply walk. This works it out from the pattern of launches.
 */
import { groupBy } from "../../collections.js";
import { parseCoreCommand } from "../../model/command-line.js";
import type { Session } from "../../model/records.js";
import { type Entry, isMethod } from "../sources.js";

/** One pass of validate, plan and apply. A session has one, except under `terraform test`. Each list is of launches' calls. */
export interface Round {
  readonly session: Session;
  readonly planWalk: Entry[][];
  readonly applyWalk: Entry[][];
}

const NEVER_APPLY = new Set(["plan", "refresh", "import", "validate", "query", "console"]);

export function roundsOf(session: Session, entries: readonly Entry[]): Round[] {
  const mayApply = !NEVER_APPLY.has(parseCoreCommand(session.command).subcommand);
  // Terraform 0.12 and 0.13 refresh in a walk of their own, so there only launches for managed resources count.
  const refreshesApart = /^0\.1[23]\./.test(session.coreVersion ?? "");
  const rounds: Round[] = [];
  // The validate walk starts each provider configuration once, and so does the plan walk.
  let [plansToCome, plans] = [0, 0];
  let round: Round | undefined;

  for (const [, calls] of [...groupBy(entries, ({ launch }) => launch)].sort(([a], [b]) => a - b)) {
    const has = (...names: string[]): boolean => calls.some((entry) => names.some((name) => isMethod(entry, name)));
    const isWalk = has("ConfigureProvider", "PlanResourceChange", "ApplyResourceChange", "ReadResource");
    if (!isWalk) {
      if (!calls.some(({ method }) => method.role === "validate" && method.subject !== "provisioner")) continue;
      if (round) [round, plansToCome] = [undefined, 0];
      if (!refreshesApart || has("ValidateResourceConfig")) plansToCome++;
      continue;
    }

    const refreshes = has("ReadResource", "ImportResourceState");
    // Applied, and now refreshing: the next run of a test has begun.
    if (!round || (refreshes && round.applyWalk.length > 0)) {
      round = { session, planWalk: [], applyWalk: [] };
      rounds.push(round);
      plans = 0;
    }
    const plansOnlyDeletes =
      has("PlanResourceChange") &&
      calls.every((entry) => !isMethod(entry, "PlanResourceChange") || entry.facts.action === "delete");
    const looksApplied = has("PlanResourceChange") && !plansOnlyDeletes && !refreshes && plans >= plansToCome;
    const isApply =
      has("ApplyResourceChange") || (mayApply && (looksApplied || (round.applyWalk.length > 0 && !plansOnlyDeletes)));
    (isApply ? round.applyWalk : round.planWalk).push(calls);
    if (!isApply && (!refreshesApart || has("PlanResourceChange"))) plans++;
  }
  return rounds;
}

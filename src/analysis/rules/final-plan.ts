/** Runs the checks that compare a plan with its re-plan. */
import { type Core, UNKNOWN_CORE } from "../../model/core.js";
import type { Observation } from "../../model/findings.js";
import type { DecodedCall } from "../../model/records.js";
import { sessionVerdict } from "../../model/verdict.js";
import { type CallEntry, isMethod, type Sources } from "../sources.js";
import { callAsCoreReads } from "./as-core-reads.js";
import { RULES } from "./index.js";
import { observationOf } from "./observe.js";
import { judgedBy } from "./releases.js";
import type { PlanAndReplan, RuleDefinition } from "./rule.js";

export interface FinalPlanOptions extends Partial<Pick<PlanAndReplan, "foundBetween" | "wentOn">> {
  readonly core?: Core;
}

/** Everything wrong with the plan that was made during apply, given the plan that the user approved. */
export function checkFinalPlan(
  plan: DecodedCall,
  replan: DecodedCall,
  { core = UNKNOWN_CORE, foundBetween = () => [], wentOn = () => false }: FinalPlanOptions = {},
  rules: readonly RuleDefinition[] = RULES,
): Observation[] {
  const plans = { plan: callAsCoreReads(plan), replan: callAsCoreReads(replan), foundBetween, wentOn };
  const found: Observation[] = [];
  for (const rule of rules) {
    rule.checks.replan?.(plans, (problem) => found.push(observationOf(rule, judgedBy(core, problem))));
  }
  return found;
}

/** Whether core went on after the re-plan of an existing object: the command succeeded, or the object was updated. */
export function wentOnAfter(replan: CallEntry, { sessions, entries }: Sources): boolean {
  const session = sessions.find(({ id }) => id === replan.session);
  if (session && sessionVerdict(session) === "success") return true;
  const isSameObject = ({ launch, typeName, facts }: CallEntry): boolean =>
    launch === replan.launch && typeName === replan.typeName && facts.from === replan.facts.from;
  return entries.some((entry) => entry.id > replan.id && isMethod(entry, "ApplyResourceChange") && isSameObject(entry));
}

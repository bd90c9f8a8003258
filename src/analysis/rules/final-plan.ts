/** Runs the checks that compare a plan with its re-plan. */
import type { Observation } from "../../model/findings.js";
import type { DecodedCall } from "../../model/records.js";
import { RULES } from "./index.js";
import { observationOf } from "./observe.js";
import type { PlanAndReplan, RuleDefinition } from "./rule.js";

/** Everything wrong with the plan that was made during apply, given the plan that the user approved. */
export function checkFinalPlan(
  plan: DecodedCall,
  replan: DecodedCall,
  foundBetween: PlanAndReplan["foundBetween"] = () => [],
  rules: readonly RuleDefinition[] = RULES,
): Observation[] {
  const found: Observation[] = [];
  for (const rule of rules) {
    rule.checks.replan?.({ plan, replan, foundBetween }, (problem) => found.push(observationOf(rule, problem)));
  }
  return found;
}

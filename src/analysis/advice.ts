import type { Observation } from "../model/findings.js";
import { RULES } from "./rules/index.js";
import type { RuleDefinition } from "./rules/rule.js";

/** What to do about a finding, by its cause or else by its rule. It is empty if neither tells. */
export function adviceFor(observation: Observation, rules: readonly RuleDefinition[] = RULES): string {
  const rule = rules.find(({ name }) => name === observation.rule);
  if (!rule) throw new Error(`there is no rule named ${observation.rule}`);
  const special = rule.specialAdvice?.find(({ when }) => when(observation));
  return special?.advice ?? observation.advice ?? rule.advice ?? "";
}

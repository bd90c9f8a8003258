/** Turns what a check reports into an observation. */
import type { DetailNamesByRule, Observation, Rule } from "../../model/findings.js";
import type { Value } from "../../values/value.js";
import type { DetailedProblem, RuleDefinition } from "./rule.js";

type Defaults = Pick<RuleDefinition, "name" | "severity" | "blame" | "title">;

/** Completes a problem with its rule's name and defaults. */
export function observationOf(rule: Defaults, found: DetailedProblem<string>): Observation {
  const { details, title = rule.title, refusedBy: _refusedBy, ...problem } = found;
  const observation: Observation = {
    ...problem,
    // The name is outside the `Rule` type only if the caller of `analyse` brought rules of its own.
    rule: rule.name as Rule,
    severity: problem.severity ?? rule.severity,
    blame: problem.blame ?? rule.blame ?? "provider",
    title: title ?? undefined,
  };
  if (!details) return observation;
  const present = Object.entries(details).filter((entry): entry is [string, Value] => entry[1] !== undefined);
  return { ...observation, details: Object.fromEntries(present) };
}

/** An error of the provider that was found outside the rule's own checks, as `tfwire verify` finds them. */
export function violation<Name extends Rule>(
  { rule, title }: { readonly rule: Name; readonly title?: string },
  message: string,
  rest: Partial<DetailedProblem<DetailNamesByRule[Name]>> = {},
): Observation {
  return observationOf({ name: rule, severity: "error", title }, { message, ...rest } as DetailedProblem<string>);
}

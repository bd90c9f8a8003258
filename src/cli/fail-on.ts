/** The value of `explain --fail-on`. */
import { InvalidArgumentError } from "commander";
import { RULES } from "../analysis/rules/index.js";
import { type Finding, SEVERITIES } from "../model/findings.js";

const NEVER = "never";

/** Severities and names of rules. */
export type FailOn = readonly string[];

export function parseFailOn(text: string): FailOn {
  const known = [...SEVERITIES, NEVER, ...RULES.map(({ name }) => name)];
  const names = text.split(",").map((name) => name.trim());
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new InvalidArgumentError(`"${unknown}" is no severity or rule. Allowed choices are ${known.join(", ")}.`);
}

/** A severity stands for the worse ones too. A rule stands for all its findings, whatever their severity. */
export function failsOn(names: FailOn): (finding: Finding) => boolean {
  const mildest = SEVERITIES.findLastIndex((severity) => names.includes(severity));
  return ({ severity, rule }) => SEVERITIES.indexOf(severity) <= mildest || names.includes(rule);
}

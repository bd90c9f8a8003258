/** Derived from table.ts: the list of rules, the `Rule` type and the version of the index. */
import { hash } from "node:crypto";
import { compareText } from "../../collections.js";
import type { RuleDefinition } from "./rule.js";
import * as table from "./table.js";

type ListedRule = (typeof table)[keyof typeof table];
type DetailNames = { [Each in ListedRule as Each["name"]]: keyof NonNullable<Each["details"]> };

declare module "../../model/findings.js" {
  interface DetailNamesByRule extends DetailNames {}
}

export type { Rule } from "../../model/findings.js";

/** Every rule, in order of name. Where several find something in one call, their findings come in this order. */
export const RULES: readonly RuleDefinition[] = Object.values(table).sort((a, b) => compareText(a.name, b.name));

/** A digest of all that decides which findings `rules` give. The checks are represented by their revision numbers. */
export function versionOf(rules: readonly RuleDefinition[]): string {
  const parts = rules.map(({ name, revision, severity, blame, title, advice, specialAdvice = [] }) => ({
    name,
    revision,
    severity,
    blame,
    title,
    advice: [advice, ...specialAdvice.map((special) => special.advice)],
  }));
  return hash("sha256", JSON.stringify(parts), "hex").slice(0, 16);
}

/** Changes whenever the rules do. The store rebuilds an index that was made with another version, facts included. */
export const RULES_VERSION: string = versionOf(RULES);

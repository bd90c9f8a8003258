/** The checks that only some releases of core make. The ranges come from the history of its source. */
import { type Core, describeReleases, isAmong, type Releases } from "../../model/core.js";
import type { Problem } from "./rule.js";

export const RELEASES = {
  /** They run `InternalValidate` on schemas. */
  validateSchemas: { terraform: { from: "1.1" }, opentofu: {} },
  /** They hold a value to the refinements of the unknown that it replaces. */
  checkRefinements: { terraform: { from: "1.6" }, opentofu: {} },
  /** They require a nested set to keep its size in a plan, even if its elements hold unknowns. */
  compareSetSizes: { terraform: { before: "1.6" } },
  /** They refuse an unknown from a read, an upgrade or a move. The others save it as null. */
  refuseUnknownState: { terraform: { from: "1.8" } },
  /** They compare a large integer with a float exactly. The others compare their shortest decimal texts. */
  compareIntegersExactly: { terraform: { from: "1.8" }, opentofu: { from: "1.7" } },
  checkFunctionNames: { terraform: { from: "1.8" } },
  /** They read `deferred` in a response. To the others, a deferred answer is an ordinary one. */
  readDeferrals: { terraform: { from: "1.9" }, opentofu: { from: "1.11", before: "1.11.2" } },
  haveEphemeralResources: { terraform: { from: "1.10" }, opentofu: { from: "1.11" } },
  /** They check the results of an upgrade and of a move in one place. */
  transformState: { opentofu: { from: "1.10" } },
  haveWriteOnly: { terraform: { from: "1.11" }, opentofu: { from: "1.11" } },
  /** They also look for write-only attributes in an imported state, and in the schema of a set. */
  checkWriteOnlyEverywhere: { terraform: { from: "1.11" } },
  checkIdentities: { terraform: { from: "1.12" } },
  checkListSchemas: { terraform: { from: "1.13" } },
  checkDeprecationMessages: { terraform: { from: "1.15" } },
  haveComputedBlocks: { terraform: { from: "1.16" } },
  lackComputedBlocks: { terraform: { before: "1.16" }, opentofu: {} },
  terraform: { terraform: {} },
  opentofu: { opentofu: {} },
} as const satisfies Record<string, Releases>;

/** A problem as this core sees it. It is only a note unless the core is certain to be one that refuses it. */
export function judgedBy<Found extends Problem>(core: Core, problem: Found): Found {
  const { refusedBy } = problem;
  if (!refusedBy || isAmong(core, refusedBy)) return problem;
  const message = `${problem.message} This is an error in ${describeReleases(refusedBy)}.`;
  return { ...problem, severity: "note", title: null, message, details: undefined };
}

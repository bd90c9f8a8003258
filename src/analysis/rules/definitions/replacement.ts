import { isWithin, type Path } from "../../../values/path.js";
import { forcingPaths } from "../action.js";
import { DRIFT_DETAILS, PlanChanges, plansOf } from "../drift.js";
import { subjectOf } from "../problems.js";
import { defineRule } from "../rule.js";

export const replacement = defineRule({
  name: "replacement",
  revision: 1,
  severity: "note",
  imitates: ["terraform.getRequiredReplaces"],
  documentation:
    "A plan replaces a resource. The finding names the value that forces it, and the call in which that first changed.",
  advice:
    "Usually an upgrade, read or plan that spells a stored value differently; it should keep the stored one when both mean the same. `ignore_changes` on the path avoids the replacement meanwhile.",
  specialAdvice: [
    {
      when: ({ blame }) => blame === "input",
      advice: "The provider cannot change this in place. If the change is not meant, put the path in `ignore_changes`.",
    },
  ],
  details: DRIFT_DETAILS,
  checks: {
    story({ links, sources }, report) {
      for (const history of plansOf(links)) {
        if (history.plan.facts.action !== "replace") continue;
        const changes = new PlanChanges(history, sources);
        const forcing = forcingPaths(sources.decode(history.plan.id));
        for (const path of forcing.flatMap((forced) => changedLeavesOf(forced, changes))) {
          const forced = forcing.find((each) => isWithin(path, each)) ?? path;
          const corePath = forced.length < path.length ? forced : undefined;
          for (const { problem, location } of changes.explain(path)) {
            const message = `${subjectOf(forced)} forces replacement: ${problem.message}`;
            report({ ...problem, message, corePath }, location);
          }
        }
      }
    },
  },
});

/**
 * What changes at or below a path that forces replacement. If nothing does, as when it is write-only, the path itself.
 */
function changedLeavesOf(forced: Path, changes: PlanChanges): Path[] {
  const leaves = changes.paths.filter((path) => isWithin(path, forced));
  return leaves.length > 0 ? leaves : [forced];
}

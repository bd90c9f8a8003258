import { subjectBlock } from "../../../protocol/slots.js";
import type { Path } from "../../../values/path.js";
import { isNull, type Value, valueAt } from "../../../values/value.js";
import { replacePaths } from "../action.js";
import { TOLERATED_ADVICE, TOLERATED_DETAILS, tolerated } from "../legacy-sdk.js";
import { problemOf } from "../mismatch.js";
import { checkPlan } from "../plan-validity.js";
import { subjectOf, writeOnlyValues } from "../problems.js";
import { type Answer, defineRule, type Problem } from "../rule.js";

export const invalidPlan = defineRule({
  name: "invalid-plan",
  revision: 1,
  severity: "error",
  title: "Provider produced invalid plan",
  imitates: [
    "objchange.AssertPlanValid",
    "terraform.NodeAbstractResourceInstance.planDestroy",
    "terraform.getRequiredReplaces",
  ],
  documentation:
    "A plan contradicts the configuration, does not fit the schema, keeps a write-only value, is not null for a destroy, or has a path in `requires_replace` that does not exist.",
  advice:
    "Usually a plan modifier or default that overwrites a configured or unknown value. Return the configuration's value as it is, or make the attribute Computed and set it only when it is not configured.",
  specialAdvice: TOLERATED_ADVICE,
  details: TOLERATED_DETAILS,
  undecodableIn: "PlanResourceChange",
  checks: {
    answer: {
      PlanResourceChange(answer, report) {
        const { context, request, response, isDeferred, isReplacementPlan } = answer;
        const isDestroy = !isNull(request.prior_state) && isNull(request.config);
        if (isDestroy) {
          if (!isNull(response.planned_state)) report({ message: "A plan to destroy must be null.", path: [] });
          return;
        }
        if (!isDeferred) writeOnlyValues(context, response.planned_state).forEach(report);
        // Terraform does not compare the second plan of a replacement with the configuration.
        if (!isDeferred && !isReplacementPlan) {
          for (const problem of conflictsWithConfig(answer)) {
            report(response.legacy_type_system ? tolerated(problem) : problem);
          }
        }
        for (const path of missingReplacePaths(answer)) {
          report({ message: `${subjectOf(path)} is listed in requires_replace, but does not exist.`, path });
        }
      },
    },
  },
});

function conflictsWithConfig({ context, request, response }: Answer<"PlanResourceChange">): Problem[] {
  const block = subjectBlock(context);
  if (!block) return [];
  const prior = request.prior_state;
  const mismatches = checkPlan(block, { prior, config: request.config, planned: response.planned_state });
  return mismatches.map((mismatch) => ({
    ...problemOf(mismatch, { expectedLabel: "config", actualLabel: "planned" }),
    prior: isNull(prior) ? undefined : { label: "prior", value: valueAt(prior, mismatch.path) },
  }));
}

/** The paths in `requires_replace` that neither the prior nor the planned state has. A create has no such check. */
function missingReplacePaths({ decoded, request, response }: Answer<"PlanResourceChange">): Path[] {
  const prior = request.prior_state;
  const planned = response.planned_state;
  if (isNull(prior)) return [];
  return replacePaths(decoded).filter(
    (path) => !valueAt(prior, path) && !valueAt(planned, path) && !isInsideUnknown(planned, path),
  );
}

function isInsideUnknown(value: Value, path: Path): boolean {
  return path.some((_, length) => valueAt(value, path.slice(0, length))?.kind === "unknown");
}

import { isAmong } from "../../../model/core.js";
import { subjectBlock } from "../../../protocol/slots.js";
import type { Path } from "../../../values/path.js";
import { isNull, type Value, valueAt } from "../../../values/value.js";
import { replacePaths } from "../action.js";
import { TOLERATED_ADVICE, TOLERATED_DETAILS, tolerated } from "../legacy-sdk.js";
import { problemOf } from "../mismatch.js";
import { checkPlan } from "../plan-validity.js";
import { stopsAtWriteOnly, subjectOf, writeOnlyValues } from "../problems.js";
import { RELEASES } from "../releases.js";
import { type Answer, defineRule, type Problem } from "../rule.js";

export const invalidPlan = defineRule({
  name: "invalid-plan",
  revision: 4,
  severity: "error",
  title: "Provider produced invalid plan",
  imitates: [
    "objchange.AssertPlanValid",
    "terraform.NodeAbstractResourceInstance.planDestroy",
    "terraform.getRequiredReplaces",
  ],
  documentation:
    "A plan contradicts the configuration, does not fit the schema, keeps a write-only value, is not null for a destroy, or has a path in `requires_replace` that does not exist.",
  specialAdvice: TOLERATED_ADVICE,
  details: TOLERATED_DETAILS,
  undecodableIn: "PlanResourceChange",
  checks: {
    answer: {
      PlanResourceChange(answer, report) {
        const { request, response, isDeferred, isReplacementPlan } = answer;
        const isDestroy = !isNull(request.prior_state) && isNull(request.config);
        if (isDestroy) {
          if (!isNull(response.planned_state) && !isDeferred)
            report({ message: "A plan to destroy must be null.", path: [] });
          return;
        }
        if (!isDeferred) writeOnlyValues(answer, response.planned_state).forEach(report);
        // OpenTofu reports a write-only value under another title, and then says nothing about the rest.
        const isUnreported = answer.core.name === "opentofu" && stopsAtWriteOnly(answer, response.planned_state);
        const title = isUnreported ? null : undefined;
        // Terraform does not compare the second plan of a replacement with the configuration.
        if (!isDeferred && !isReplacementPlan) {
          for (const problem of conflictsWithConfig(answer)) {
            report(response.legacy_type_system ? tolerated(problem) : { ...problem, title });
          }
        }
        for (const path of missingReplacePaths(answer)) {
          report({ title, message: `${subjectOf(path)} is listed in requires_replace, but does not exist.`, path });
        }
      },
    },
  },
});

function conflictsWithConfig({ context, core, request, response }: Answer<"PlanResourceChange">): Problem[] {
  const block = subjectBlock(context);
  if (!block) return [];
  const prior = request.prior_state;
  const hasComputedBlocks =
    request.client_capabilities.computed_blocks_allowed || isAmong(core, RELEASES.haveComputedBlocks);
  const mismatches = checkPlan(block, {
    prior,
    config: request.config,
    planned: response.planned_state,
    hasComputedBlocks,
  });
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

import { isNull } from "../../../values/value.js";
import { stopsAtWriteOnly, unknownValues, unstorableValues, writeOnlyValues } from "../problems.js";
import { defineRule } from "../rule.js";

const AFTER_APPLY = "Provider returned invalid result object after apply";

export const invalidObject = defineRule({
  name: "invalid-object",
  revision: 2,
  severity: "error",
  title: "Provider produced invalid object",
  imitates: [
    "terraform.NodeAbstractResourceInstance.apply",
    "terraform.NodeAbstractResourceInstance.refresh",
    "terraform.NodeAbstractResourceInstance.readDataSource",
  ],
  documentation:
    "The object from an apply or a read does not fit the schema, holds an unknown or a write-only value, is null when it must exist, or is not null after a delete.",
  advice: "Set every attribute to a known value of its type or to null, and write-only ones to null.",
  undecodableIn: "other",
  checks: {
    answer: {
      ApplyResourceChange(answer, report) {
        const { request, response, hasError } = answer;
        const applied = response.new_state;
        // OpenTofu goes on to look for unknowns after it has found a write-only value.
        const title = answer.core.name !== "opentofu" && stopsAtWriteOnly(answer, applied) ? null : AFTER_APPLY;
        const unknowns = unknownValues(applied).map((problem) => ({ ...problem, title }));
        const problems = [...writeOnlyValues(answer, applied), ...unknowns];
        problems.forEach(report);
        if (problems.length > 0 || hasError) return;

        const isDelete = isNull(request.planned_state);
        if (isDelete && !isNull(applied)) {
          report({ title: AFTER_APPLY, message: "The object was deleted, so its new state must be null.", path: [] });
        }
        // Without the legacy SDK, Terraform has already failed on a null result as inconsistent with the plan.
        if (!isDelete && isNull(applied) && response.legacy_type_system) {
          const message = "The object was not deleted, so its new state may not be null.";
          report({ title: AFTER_APPLY, message, path: [] });
        }
      },

      ReadResource(answer, report) {
        unstorableValues(answer, answer.response.new_state).forEach(report);
      },

      ReadDataSource({ response, isDeferred }, report) {
        if (isDeferred) return;
        if (isNull(response.state)) {
          const message = "A data source's result may not be null.";
          report({ title: "Provider produced null object", message, path: [] });
        }
        unknownValues(response.state).forEach(report);
      },
    },
  },
});

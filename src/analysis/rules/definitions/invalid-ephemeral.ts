import { subjectBlock } from "../../../protocol/slots.js";
import { NULL } from "../../../values/value.js";
import { problemOf } from "../mismatch.js";
import { checkPlan } from "../plan-validity.js";
import { defineRule } from "../rule.js";

export const invalidEphemeral = defineRule({
  name: "invalid-ephemeral",
  revision: 1,
  severity: "error",
  title: "Provider produced invalid ephemeral resource instance",
  imitates: ["terraform.ephemeralResourceOpen", "objchange.AssertPlanValid"],
  documentation:
    "The result of opening an ephemeral resource contradicts its configuration or does not fit the schema.",
  advice: "Open must return the configuration unchanged, and fill in only computed attributes.",
  undecodableIn: "OpenEphemeralResource",
  checks: {
    answer: {
      OpenEphemeralResource({ context, request, response, isDeferred }, report) {
        const block = subjectBlock(context);
        if (isDeferred || !block) return;
        // Terraform checks the result as it would the plan for a new object.
        for (const mismatch of checkPlan(block, { prior: NULL, config: request.config, planned: response.result })) {
          report(problemOf(mismatch, { expectedLabel: "config", actualLabel: "result" }));
        }
      },
    },
  },
});

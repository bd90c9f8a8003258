import { commonReleases } from "../../../model/core.js";
import { subjectBlock } from "../../../protocol/slots.js";
import { isNull, NULL } from "../../../values/value.js";
import { problemOf } from "../mismatch.js";
import { checkPlan } from "../plan-validity.js";
import { unknownValues } from "../problems.js";
import { RELEASES } from "../releases.js";
import { defineRule } from "../rule.js";

export const invalidEphemeral = defineRule({
  name: "invalid-ephemeral",
  revision: 2,
  severity: "error",
  title: "Provider produced invalid ephemeral resource instance",
  imitates: [
    "terraform.ephemeralResourceOpen",
    "objchange.AssertPlanValid",
    "tofu.NodeAbstractResourceInstance.openEphemeralResource",
  ],
  documentation:
    "The result of opening an ephemeral resource is null or does not fit the schema. Terraform also refuses one that contradicts its configuration, and OpenTofu one that holds an unknown value.",
  advice: "Open must return the configuration unchanged, and fill in only computed attributes, with known values.",
  undecodableIn: "OpenEphemeralResource",
  checks: {
    answer: {
      OpenEphemeralResource({ context, core, request, response, isDeferred }, report) {
        const { result } = response;
        const block = subjectBlock(context);
        if (isDeferred || !block) return;
        if (isNull(result)) {
          const title = core.name === "opentofu" ? "Provider produced null object" : undefined;
          report({ title, message: "An ephemeral resource's result may not be null.", path: [] });
          return;
        }
        // Terraform checks the result as it would the plan for a new object.
        for (const mismatch of checkPlan(block, { prior: NULL, config: request.config, planned: result })) {
          const refusedBy = commonReleases(mismatch.refusedBy ?? RELEASES.terraform, RELEASES.terraform);
          report({ ...problemOf(mismatch, { expectedLabel: "config", actualLabel: "result" }), refusedBy });
        }
        for (const problem of unknownValues(result)) {
          report({ ...problem, title: "Provider produced invalid object", refusedBy: RELEASES.opentofu });
        }
      },
    },
  },
});

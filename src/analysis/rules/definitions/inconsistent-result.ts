import { subjectBlock } from "../../../protocol/slots.js";
import { isNull, isWhollyKnown } from "../../../values/value.js";
import { checkCompatible } from "../compatibility.js";
import { TOLERATED_ADVICE, TOLERATED_DETAILS, tolerated } from "../legacy-sdk.js";
import { problemOf, type Wording } from "../mismatch.js";
import { stopsAtWriteOnly } from "../problems.js";
import { defineRule } from "../rule.js";

const WORDING: Wording = {
  expectedLabel: "planned",
  actualLabel: "applied",
  when: "between the plan and the result of the apply",
};

export const inconsistentResult = defineRule({
  name: "inconsistent-result",
  revision: 3,
  severity: "error",
  title: "Provider produced inconsistent result after apply",
  imitates: ["objchange.AssertObjectCompatible", "terraform.NodeAbstractResourceInstance.apply"],
  documentation: "The result of an apply contradicts its plan.",
  specialAdvice: TOLERATED_ADVICE,
  details: TOLERATED_DETAILS,
  checks: {
    answer: {
      ApplyResourceChange(answer, report) {
        const { context, request, response, hasError } = answer;
        const planned = request.planned_state;
        const applied = response.new_state;
        if (hasError || isNull(planned)) return;
        const mismatches = checkCompatible(planned, applied, subjectBlock(context));
        if (mismatches.length === 0) return;
        // Terraform does not compare a result that is invalid in itself. The rule invalid-object reports that.
        if (!isWhollyKnown(applied) || stopsAtWriteOnly(answer, applied)) return;
        for (const mismatch of mismatches) {
          const problem = problemOf(mismatch, WORDING);
          report(response.legacy_type_system ? tolerated(problem) : problem);
        }
      },
    },
  },
});

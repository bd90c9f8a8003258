import { CHANGE_DETAILS } from "../../changes/explain.js";
import { defineRule } from "../rule.js";

export const perpetualDiff = defineRule({
  name: "perpetual-diff",
  revision: 2,
  severity: "note",
  documentation:
    "A plan updates an object or creates it again, although the same configuration was applied. The finding names the call in which the value first changed, down to the key inside a JSON string.",
  details: CHANGE_DETAILS,
  checks: {
    change({ action, isPerpetual, problem, location }, report) {
      if (!isPerpetual || action === "replace") return;
      const what = action === "update" ? "The plan is not empty" : "The plan creates the object again";
      report({ ...problem, message: `${what}, though this configuration was applied: ${problem.message}` }, location);
    },
  },
});

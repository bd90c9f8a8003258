import { CHANGE_DETAILS } from "../../changes/explain.js";
import { defineRule } from "../rule.js";

export const plannedChange = defineRule({
  name: "planned-change",
  revision: 1,
  severity: "note",
  documentation:
    "A plan updates an object or creates it again, and the recording does not show that this happens after every apply.",
  details: CHANGE_DETAILS,
  checks: {
    change({ action, isPerpetual, problem, location }, report) {
      if (isPerpetual || (action !== "update" && action !== "create again")) return;
      const what = action === "update" ? "The plan updates the object" : "The plan creates the object again";
      report({ ...problem, message: `${what}: ${problem.message}` }, location);
    },
  },
});

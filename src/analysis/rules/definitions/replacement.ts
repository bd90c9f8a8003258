import { CHANGE_DETAILS } from "../../changes/explain.js";
import { subjectOf } from "../problems.js";
import { defineRule } from "../rule.js";

export const replacement = defineRule({
  name: "replacement",
  revision: 2,
  severity: "note",
  imitates: ["terraform.getRequiredReplaces"],
  documentation:
    "A plan replaces a resource. The finding names the value that forces it, and the call in which that first changed. Its path is empty if the object is tainted, or if core was asked to replace it.",
  details: CHANGE_DETAILS,
  checks: {
    change({ action, forcedBy, problem, location }, report) {
      if (action === "update" || action === "create again") return;
      const forces = forcedBy ? `${subjectOf(forcedBy)} forces replacement: ` : "";
      report({ ...problem, message: forces + problem.message }, location);
    },
  },
});

import { unstorableValues } from "../problems.js";
import { defineRule } from "../rule.js";

export const invalidUpgrade = defineRule({
  name: "invalid-upgrade",
  revision: 2,
  severity: "error",
  title: "Invalid resource state upgrade",
  imitates: ["terraform.upgradeResourceState"],
  documentation: "An upgraded state does not fit the schema, or holds an unknown or a write-only value.",
  advice:
    "A state upgrader must return a whole object of the current schema, with no unknowns, and with write-only attributes null.",
  undecodableIn: "UpgradeResourceState",
  checks: {
    answer: {
      UpgradeResourceState(answer, report) {
        unstorableValues(answer, answer.response.upgraded_state).forEach(report);
      },
    },
  },
});

import { defineRule } from "../rule.js";

export const invalidListResult = defineRule({
  name: "invalid-list-result",
  revision: 1,
  severity: "error",
  imitates: ["plugin6.GRPCProvider.ListResource"],
  documentation: "A list result has no identity.",
  advice: "Give each list result its identity. Only a result that is just a diagnostic may lack one.",
  checks: {
    answer: {
      ListResource({ response }, report) {
        if (response.identity.isPresent || response.diagnostic.length > 0) return;
        report({ message: "A list result has no identity.", path: [] });
      },
    },
  },
});

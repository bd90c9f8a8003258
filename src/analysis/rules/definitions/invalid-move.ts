import { unstorableValues } from "../problems.js";
import { defineRule } from "../rule.js";

export const invalidMove = defineRule({
  name: "invalid-move",
  revision: 1,
  severity: "error",
  title: "Provider returned invalid value",
  imitates: ["refactoring.crossTypeMove.applyCrossTypeMove"],
  documentation: "A moved state does not fit the schema, or holds an unknown or a write-only value.",
  advice:
    "A state mover must return a whole object of the target type, with no unknowns, or an error that says why it cannot.",
  undecodableIn: "MoveResourceState",
  checks: {
    answer: {
      MoveResourceState({ context, response, isDeferred }, report) {
        unstorableValues(context, response.target_state, isDeferred).forEach(report);
      },
    },
  },
});

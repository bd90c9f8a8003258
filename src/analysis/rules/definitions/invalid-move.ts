import { unstorableValues } from "../problems.js";
import { defineRule } from "../rule.js";

export const invalidMove = defineRule({
  name: "invalid-move",
  revision: 2,
  severity: "error",
  title: "Provider returned invalid value",
  imitates: ["refactoring.crossTypeMove.applyCrossTypeMove"],
  documentation: "A moved state does not fit the schema, or holds an unknown or a write-only value.",
  advice:
    "A state mover must return a whole object of the target type, with no unknowns, or an error that says why it cannot.",
  undecodableIn: "MoveResourceState",
  checks: {
    answer: {
      MoveResourceState(answer, report) {
        unstorableValues(answer, answer.response.target_state).forEach(report);
      },
    },
  },
});

import { defineRule } from "../rule.js";

/** It depends on what the other rules have found, so its check is in verdicts.ts. */
export const coreError = defineRule({
  name: "core-error",
  revision: 2,
  severity: "error",
  documentation: "Core's log has an error about a provider's answer, and no other rule explains it.",
  advice: "Core's own output has the details. `tfwire show` on the call gives the values that core refused.",
  checks: {},
});

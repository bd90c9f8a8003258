/**
 * The rules that only `tfwire verify` raises. They compare a live provider with a fixture, so their checks are in
 * verify/.
 */
import { defineRule } from "../rule.js";

const ONLY_VERIFY = "Only from [`verify`](verify.md)";

export const changedAnswer = defineRule({
  name: "changed-answer",
  revision: 1,
  severity: "error",
  documentation: `${ONLY_VERIFY}: the build answers a recorded request differently, or cannot be sent it.`,
  advice:
    "This build answers a recorded request differently, which its users will see after upgrading. If that is meant, record the fixture again.",
  details: {
    recorded_action: "the action of the recorded plan, if the action changed",
    action: "the action that the build plans, if the action changed",
  },
  checks: {},
});

export const fixed = defineRule({
  name: "fixed",
  revision: 1,
  severity: "note",
  documentation: `${ONLY_VERIFY}: a fault in the fixture no longer happens.`,
  advice: "Record the fixture again to keep the corrected behaviour as a test.",
  details: { fixed_rule: "the rule of the recorded fault" },
  checks: {},
});

export const notChecked = defineRule({
  name: "not-checked",
  revision: 1,
  severity: "note",
  blame: "unknown",
  documentation: `${ONLY_VERIFY}: the rest of a story needs an object or a secret that is not there.`,
  advice: "With --apply, the build makes the objects and secrets that later calls need.",
  checks: {},
});

import { PENDING } from "../../../protocol/status.js";
import { NULL, number } from "../../../values/value.js";
import { isFinishedQuery, isUnanswered, possiblyFailedCalls } from "../launch-failures.js";
import { atCall, defineRule } from "../rule.js";

export const unfinishedCall = defineRule({
  name: "unfinished-call",
  revision: 3,
  severity: "error",
  blame: "unknown",
  documentation: "A call was never answered.",
  advice:
    "Usually a retry loop or a request with no time limit that ignores Stop. The last lines that the provider logged for this call show where it waited.",
  details: { waited_ms: "how long Terraform waited, or null if the recording stops during the call" },
  checks: {
    launch(launchCalls, report) {
      const { launch, session } = launchCalls;
      for (const { entry, call } of possiblyFailedCalls(launchCalls)) {
        const isStillRunning = call.status === PENDING && session.live;
        // A recorder that ends a session ends all of its calls, so the end of this one was lost in the gap.
        const isEndMissing = call.status === PENDING && session.endedAt !== null && session.gap !== null;
        if (!isUnanswered(call) || isStillRunning || isEndMissing || isFinishedQuery(entry)) continue;

        const endedAt = call.endedAt ?? launch.endedAt ?? session.endedAt;
        const waitedMs = endedAt === null ? null : Math.round(endedAt - call.startedAt);
        const ending =
          waitedMs === null ? "The recording stops there" : `Terraform waited ${(waitedMs / 1000).toFixed(1)} s`;
        const message = `${call.method.name} was never answered. ${ending}.`;
        report({ message, details: { waited_ms: waitedMs === null ? NULL : number(waitedMs) } }, atCall(entry));
      }
    },
  },
});

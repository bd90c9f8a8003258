import type { Evidence } from "../../../model/findings.js";
import { requestOf } from "../../../protocol/messages.js";
import { isUnanswered, PENDING } from "../../../protocol/status.js";
import { formatPath } from "../../../values/path.js";
import { childrenOf, isNull, NULL, number, string, textOf } from "../../../values/value.js";
import { isHanging } from "../../hanging.js";
import type { CallEntry } from "../../sources.js";
import {
  commandSignal,
  isFinishedQuery,
  mayHaveEndedWithTest,
  possiblyFailedCalls,
  wasDroppedBeforeShutdown,
} from "../launch-failures.js";
import { atCall, type DetailedProblem, defineRule, type LaunchCalls } from "../rule.js";

const KILLED_WITH_TEST = "the command was ended by SIGKILL, as when the process of an acceptance test ends";

export const unfinishedCall = defineRule({
  name: "unfinished-call",
  revision: 8,
  severity: "error",
  blame: "unknown",
  documentation:
    "A call was never answered, and no crash explains that. Terraform gave up or was killed, the terminal was closed, or a provider whose process tfwire cannot see went away. Or the call hung until an interrupt ended it. While a call [hangs](causes.md#slow-and-stuck), it is a note.",
  advice: "The last lines that the provider logged for this call show where it waited.",
  specialAdvice: [
    {
      when: ({ message }) => message.includes(KILLED_WITH_TEST),
      advice:
        "If this was a test, the output of `go test` says what ended it, such as a panic or the time limit. The last lines logged for this call show how far it got.",
    },
    {
      when: ({ details }) => textOf(details?.cut_off_by).startsWith("SIG"),
      advice:
        "This is no fault of the provider. It may have made a change that is not in the state, so check for one. If the command was ended for taking too long, the last lines logged for this call show where it waited.",
    },
    {
      when: ({ details }) => textOf(details?.cut_off_by) === "disconnect",
      advice:
        "A debugger does this when it stops or restarts the provider. After a restart, attach again with the new address. If the provider crashed instead, its own output, or that of `go test`, has the panic.",
    },
  ],
  details: {
    waited_ms: "how long Terraform waited, or null if the recording stops during the call",
    cut_off_by: "the signal that ended the command, or `disconnect` if the provider's connection closed",
  },
  checks: {
    launch(launchCalls, report) {
      const { launch, session } = launchCalls;
      for (const { entry, call } of possiblyFailedCalls(launchCalls)) {
        const isStillRunning = call.status === PENDING && session.live;
        // A recorder that ends a session ends all of its calls, so the end of this one was lost in the gap.
        const isEndMissing = call.status === PENDING && session.endedAt !== null && session.gap !== null;
        if (!isUnanswered(call.status) || isStillRunning || isEndMissing || isFinishedQuery(entry)) continue;

        const endedAt = call.endedAt ?? launch.endedAt ?? session.endedAt;
        const waitedMs = endedAt === null ? null : Math.round(endedAt - call.startedAt);
        const ending =
          waitedMs === null ? "The recording stops there" : `Terraform waited ${(waitedMs / 1000).toFixed(1)} s`;
        const cut = cutOf(entry, launchCalls);
        const outcome = cut ? `was cut off: ${cut.reason}` : "was never answered";
        report(
          {
            message: `${call.method.name} ${outcome}. ${ending}.`,
            values: requestValues(entry, launchCalls),
            details: { waited_ms: waitedMs === null ? NULL : number(waitedMs), cut_off_by: cut && string(cut.by) },
          },
          atCall(entry),
        );
      }
      for (const { entry, problem } of hangingCalls(launchCalls)) report(problem, atCall(entry));
    },
  },
});

/** The configuration in a call's request, or else the object that it is about. */
function requestValues({ id }: CallEntry, { sources }: LaunchCalls): Evidence[] | undefined {
  const { config, current_state, prior_state } = requestOf(sources.decode(id));
  const value = [config, current_state, prior_state].find((each) => !isNull(each));
  return value && [{ label: "request", value }];
}

/** Names the time limits that a request could have had. */
function unsetLimits([request]: readonly Evidence[] = []): string {
  const unset = childrenOf(request?.value ?? NULL).filter(
    ([name, value]) => /timeout/.test(`${name}`) && isNull(value),
  );
  return unset.length > 0 ? ` The request has no ${unset.map(([name]) => formatPath([name])).join(" and no ")}.` : "";
}

/** The calls that hang now, and those that hung until core was interrupted and the provider gave them up. */
function hangingCalls(launchCalls: LaunchCalls): { entry: CallEntry; problem: DetailedProblem<"waited_ms"> }[] {
  const { entries, session, sources } = launchCalls;
  const stoppedAt = entries.find(({ method }) => method.kind === "StopProvider")?.startedAt;
  return entries.flatMap((entry) => {
    const { status, method, startedAt, endedAt, facts } = entry;
    const isWaiting = status === PENDING && session.live;
    const wasGivenUp = facts.failed && stoppedAt !== undefined && (endedAt ?? 0) >= stoppedAt;
    const until = isWaiting ? sources.now : stoppedAt;
    if ((!isWaiting && !wasGivenUp) || until === undefined || !isHanging(method, until - startedAt)) return [];
    const waitedMs = Math.round(until - startedAt);
    const waited = `${(waitedMs / 1000).toFixed(1)} s`;
    const values = requestValues(entry, launchCalls);
    const what = isWaiting
      ? `has had no answer for ${waited}`
      : `had had no answer for ${waited} when core was interrupted`;
    const message = `${method.name} ${what}.${unsetLimits(values)}`;
    return [
      {
        entry,
        problem: { severity: isWaiting ? "note" : "error", message, values, details: { waited_ms: number(waitedMs) } },
      },
    ];
  });
}

/** What a signal that ends a command usually means. */
const SIGNAL_CAUSES: Readonly<Record<string, string>> = {
  SIGPIPE: ", as when its output is piped to a program that has exited",
  SIGHUP: ", as when its terminal is closed",
};

/** What ended a call from outside, if the recording shows that. */
function cutOf(entry: CallEntry, launchCalls: LaunchCalls): { by: string; reason: string } | undefined {
  if (mayHaveEndedWithTest(launchCalls)) return { by: "SIGKILL", reason: KILLED_WITH_TEST };
  const signal = commandSignal(launchCalls);
  const wasDisconnected = wasDroppedBeforeShutdown(entry, launchCalls);
  // A provider that was already running outlives core, so a signal to core cannot be why its connection closed.
  const hasProviderGoneFirst = wasDisconnected && launchCalls.launch.binary === null;
  if (signal && !hasProviderGoneFirst)
    return { by: signal, reason: `the command was ended by ${signal}${SIGNAL_CAUSES[signal] ?? ""}` };
  if (!wasDisconnected) return undefined;
  return { by: "disconnect", reason: "the provider's connection closed, and the recording does not show why" };
}

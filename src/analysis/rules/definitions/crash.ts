import { formatPath } from "../../../values/path.js";
import { bool, NULL, number, string } from "../../../values/value.js";
import { type Culprit, findCulprit } from "../culprit.js";
import {
  callsCutOff,
  crashOf,
  describeDeath,
  EXIT_DETAILS,
  exitDetails,
  hasFailedToStart,
} from "../launch-failures.js";
import { defineRule } from "../rule.js";

/** Terraform's title when a provider fails before it has given its schema. */
const START_UP_TITLE = "Failed to load plugin schemas";

const PANIC_IN_TEST = "The provider panicked, which ended the test's process.";

export const crash = defineRule({
  name: "crash",
  revision: 8,
  severity: "error",
  title: "Plugin did not respond",
  // Which one it is depends on whether core first notices the exit or the lost connection.
  otherTitles: ["Request cancelled", "Plugin error"],
  imitates: ["plugin6.grpcErr"],
  documentation:
    "The provider's process died, in a call or while it started. `calls` lists the calls in flight, with the [culprit](#crashes) first.",
  advice:
    "The provider's process died, which fails every call in flight. The innermost frames of the stack trace that are in the provider's own code show where.",
  specialAdvice: [
    {
      when: ({ blame }) => blame === "unknown",
      advice: "The signal came from outside the provider: from a user, or from a system that had run out of memory.",
    },
    {
      when: ({ title }) => title === START_UP_TITLE,
      advice:
        "The provider died before Terraform could use it, so its own output has the reason. `tfwire doctor` starts the binary without Terraform.",
    },
    {
      when: ({ message }) => message.startsWith(PANIC_IN_TEST),
      advice:
        "The panic and its stack trace are in the output of `go test`. The first frames that are in the provider's own code show where.",
    },
  ],
  details: {
    panic: "the panic and its stack trace, or null",
    stderr: "what the provider printed on stderr, if there is no panic",
    ...EXIT_DETAILS,
    culprit: "the call that caused the crash, or most likely did, or null",
    guess: "false if the provider's log proves that `culprit` panicked, and otherwise true",
  },
  checks: {
    launch(launchCalls, report) {
      const death = crashOf(launchCalls);
      if (!death) return;
      const { launch } = launchCalls;
      const { stderr, panic, hasPanickedInTest, summary, outsideSignal } = death;
      const isAtStart = hasFailedToStart(launchCalls);
      const inFlight = callsCutOff(launchCalls).map(({ id }) => id);
      const culprit = isAtStart ? undefined : findCulprit(launchCalls, inFlight, death);

      const ending = hasPanickedInTest ? PANIC_IN_TEST : describeDeath(launch, "", summary);
      const message = isAtStart
        ? describeDeath(launch, " while it started", summary)
        : `${ending} ${describeCulprit(culprit, inFlight.length)}`;
      const others = inFlight.filter((id) => id !== culprit?.call);
      report(
        {
          message,
          title: isAtStart ? START_UP_TITLE : undefined,
          blame: outsideSignal ? "unknown" : "provider",
          path: culprit?.path,
          details: {
            panic: panic ? string(panic) : NULL,
            stderr: panic ? undefined : string(stderr),
            ...exitDetails(launch),
            culprit: culprit ? number(culprit.call) : NULL,
            guess: bool(!culprit?.isCertain),
          },
        },
        { launch: launch.id, call: culprit?.call ?? null, calls: culprit ? [culprit.call, ...others] : others },
      );
    },
  },
});

function describeCulprit(culprit: Culprit | undefined, inFlightCount: number): string {
  if (inFlightCount === 0) return "No call was in flight.";
  if (!culprit) return "The call that caused it is not in this fixture.";
  const { call, isCertain, path } = culprit;
  const place = path ? ` Going by the names in the stack, it was reading ${formatPath(path)}.` : "";
  if (isCertain) {
    const others = inFlightCount > 1 ? " The other calls in flight only lost their connection." : "";
    return `Its log shows that call ${call} panicked.${place}${others}`;
  }
  if (inFlightCount === 1) return `Only call ${call} was in flight, so it is the likely culprit (a guess).${place}`;
  return `${inFlightCount} calls were in flight; the likely culprit is call ${call}, which is a guess.${place}`;
}

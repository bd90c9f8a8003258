import { minBy } from "../../../collections.js";
import { plainOutput } from "../../../model/logs.js";
import { crashReport } from "../../../protocol/log-lines.js";
import { bool, NULL, number, string } from "../../../values/value.js";
import type { CallEntry } from "../../sources.js";
import {
  callsCutOff,
  describeExit,
  EXIT_DETAILS,
  exitDetails,
  exitedUnexpectedly,
  handshakeFault,
} from "../launch-failures.js";
import { defineRule } from "../rule.js";

export const crash = defineRule({
  name: "crash",
  revision: 2,
  severity: "error",
  title: "Plugin did not respond",
  imitates: ["plugin6.grpcErr"],
  documentation: "The provider's process died. `calls` lists the calls in flight, with the likely cause first.",
  advice:
    "The provider's process died, which fails every call in flight. The first frames of the stack trace that are in the provider's own code show where.",
  details: {
    panic: "the panic and its stack trace, or null",
    stderr: "what the provider printed on stderr, if there is no panic",
    ...EXIT_DETAILS,
    culprit: "the call that most likely caused the crash, or null",
    guess: "always true, because `culprit` is a guess",
  },
  checks: {
    launch(launchCalls, report) {
      if (handshakeFault(launchCalls)) return;
      const { launch, sources } = launchCalls;
      const inFlight = callsCutOff(launchCalls);
      const hasCrashed = inFlight.length > 0 || exitedUnexpectedly(launchCalls);
      if (!hasCrashed) return;

      const stderr = plainOutput(sources, launch.id, "stderr");
      const panic = crashReport(stderr);
      const panicSummary = panic ? `: ${panic.split("\n")[0]}` : "";
      const culprit = guessCulprit(inFlight, panic ?? stderr);
      const others = inFlight.filter((entry) => entry !== culprit);
      const calls = culprit ? [culprit, ...others].map(({ id }) => id) : [];
      report(
        {
          message: `The provider ${describeExit(launch)}${panicSummary}. ${describeCulprit(culprit, inFlight.length)}`,
          // A signal with no panic came from outside: from a user, or from the system running out of memory.
          blame: launch.signal !== null && !panic ? "unknown" : "provider",
          details: {
            panic: panic ? string(panic) : NULL,
            stderr: panic ? undefined : string(stderr),
            ...exitDetails(launch),
            culprit: culprit ? number(culprit.id) : NULL,
            guess: bool(true),
          },
        },
        { launch: launch.id, call: culprit?.id ?? null, calls },
      );
    },
  },
});

function describeCulprit(culprit: CallEntry | undefined, inFlightCount: number): string {
  if (!culprit) return "No call was in flight.";
  if (inFlightCount === 1) return `Only call ${culprit.id} was in flight, so it is the likely culprit (a guess).`;
  return `${inFlightCount} calls were in flight; the likely culprit is call ${culprit.id}, which is a guess.`;
}

/**
 * The call whose resource type and method appear in the stack of the goroutine that crashed. Of several equally good
 * ones it takes the newest, because a crash usually comes right after its cause.
 */
function guessCulprit(inFlight: readonly CallEntry[], crashOutput: string): CallEntry | undefined {
  // Go prints the message first, then the goroutine that crashed, then any others.
  const [message = "", crashedGoroutine = ""] = crashOutput.split("\n\ngoroutine ");
  const stack = lettersAndDigits(message + crashedGoroutine);
  return minBy(inFlight.toReversed(), ({ typeName, method }) => {
    const typeScore = goNamesOf(typeName).some((name) => stack.includes(name)) ? 2 : 0;
    const methodScore = stack.includes(lettersAndDigits(method.name)) ? 1 : 0;
    return -(typeScore + methodScore);
  });
}

/** How Go code usually names a resource type: `random_pet` as `resourcePet`, `petResource` and so on. */
function goNamesOf(typeName: string): string[] {
  const withoutProvider = typeName.slice(typeName.indexOf("_") + 1);
  const short = lettersAndDigits(withoutProvider);
  if (short === "") return [];
  return [
    lettersAndDigits(typeName),
    `resource${short}`,
    `${short}resource`,
    `datasource${short}`,
    `${short}datasource`,
  ];
}

/** Makes snake case and camel case compare equal. */
function lettersAndDigits(text: string): string {
  return text.toLowerCase().replace(/[^a-z0-9]/g, "");
}

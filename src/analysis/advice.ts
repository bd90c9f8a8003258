import type { Observation, Rule } from "../model/findings.js";
import { textOf } from "../values/value.js";

/** The usual cause and fix of each rule's findings. */
const ADVICE: Readonly<Record<Rule, string>> = {
  "invalid-schema":
    "Core refuses the whole provider over one bad attribute. Make each one required, optional or computed; only the last two combine.",
  "invalid-plan":
    "Usually a plan modifier or default that overwrites a configured or unknown value. Return the configuration's value as it is, or make the attribute Computed and set it only when it is not configured.",
  "inconsistent-final-plan":
    "Usually the first plan promised a known value that depends on an unknown input, the clock or chance. Plan it as unknown until everything that it depends on is known.",
  "inconsistent-result":
    "Usually Create or Update overwrites a planned value with a default or with the API's spelling of it. Keep the planned value, or plan the attribute as unknown.",
  "invalid-object":
    "Usually a computed attribute that was never set, or a value of the wrong type. Set every attribute to a known value or to null, and write-only ones to null.",
  "invalid-upgrade":
    "A state upgrader must return a whole object of the current schema, with no unknowns, and with write-only attributes null.",
  "invalid-import":
    "An importer returns exactly one object, with its type name and enough state for a read. When nothing has that id, return an error.",
  "invalid-move":
    "A state mover must return a whole object of the target type, with no unknowns, or an error that says why it cannot.",
  "invalid-ephemeral": "Open must return the configuration unchanged, and fill in only computed attributes.",
  "invalid-list-result": "Give each list result its identity. Only a result that is just a diagnostic may lack one.",
  "invalid-identity":
    "Set every identity attribute to a known value of the identity schema's type. Only a plan for a new object may leave one unknown.",
  "inconsistent-function":
    "A function must depend on its arguments alone, not on the clock, files or chance. Offer a data source for anything else.",
  "unexpected-deferral":
    "Defer only when the request's client capabilities have deferral_allowed. Otherwise return an error.",
  crash:
    "The provider's process died, which fails every call in flight. The first frames of the stack trace that are in the provider's own code show where.",
  handshake: "Run `tfwire doctor` on the binary: it checks each step of the start-up.",
  "rpc-error": "The call failed below the protocol, with no diagnostic. The provider's log for this call may say why.",
  "unfinished-call":
    "Usually a retry loop or a request with no time limit that ignores Stop. The last lines that the provider logged for this call show where it waited.",
  diagnostic: "This is the provider's own message. `tfwire show` on the call gives the values that it was about.",
  "perpetual-diff":
    "Usually a read that returns the API's spelling of a value, or a plan that changes one by itself. Keep the stored value when the two mean the same.",
  replacement:
    "Usually an upgrade, read or plan that spells a stored value differently; it should keep the stored one when both mean the same. `ignore_changes` on the path avoids the replacement meanwhile.",
  "changed-answer":
    "This build answers a recorded request differently, which its users will see after upgrading. If that is meant, record the fixture again.",
  "not-checked": "With --apply, the build makes the objects and secrets that later calls need.",
  fixed: "Record the fixture again to keep the corrected behaviour as a test.",
};

const TOLERATED =
  "Core lets this pass only because the resource uses the legacy SDK. It becomes an error on moving to the plugin framework";

export function adviceFor({ rule, severity, blame, details, path }: Observation): string {
  if (rule === "inconsistent-final-plan" && blame === "input") {
    return "Something that the configuration reads changed after the plan: a file, the clock, a data source or another resource's result. Plan again, or make that input stable.";
  }
  if (rule === "replacement" && blame === "input")
    return "The provider cannot change this in place. If the change is not meant, put the path in `ignore_changes`.";
  if (rule === "perpetual-diff" && path?.length === 0)
    return "If the object was deleted outside Terraform, this is right. If it exists, Read looks in the wrong place, or takes an error for absence.";
  if (severity !== "tolerated") return ADVICE[rule];
  return textOf(details?.category) === "change"
    ? `${TOLERATED}, and can already upset resources that use the value.`
    : `${TOLERATED}.`;
}

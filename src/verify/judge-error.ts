/** Judges a recorded error: in a call, or while the provider started. */
import { checkAnswer } from "../analysis/rules/answers.js";
import { detailOf, type Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { flagOf, textOf } from "../values/value.js";
import { doubtAboutFix, fixed, type Judgement, overlaps, present, type Run, unchecked } from "./judgement.js";

const NO_CHECK = "verify has no check that would find it again";
const STILL_HAPPENS = "it still happens";

/** The calls that showed an error. Of those that a crash cut off, only a proven culprit matters. */
export function callsOfError(fault: Finding, { recorded }: Run): DecodedCall[] {
  const hasProvenCulprit = fault.rule === "crash" && !flagOf(detailOf(fault, "guess"));
  const ids = hasProvenCulprit ? [fault.call] : fault.calls;
  return ids.flatMap((id) => recorded.get(id) ?? []).filter(({ call }) => call.method.subject);
}

/** By the time faults are judged, the build has started and has sent its schema. */
function judgeWithoutCall(fault: Finding, { recorded, findings }: Run): Judgement {
  const { rule, launch, call } = fault;
  if (rule === "invalid-schema") {
    const isRefused = findings.some((each) => each.rule === rule);
    return isRefused ? present(STILL_HAPPENS) : fixed("the schema is now valid");
  }
  // tfwire accepts some certificates that a release of core refuses.
  if (textOf(detailOf(fault, "field")) === "connection") return unchecked("`tfwire doctor` checks the connection");
  const wasInSchemaCall = recorded.get(call)?.call.method.kind === "GetProviderSchema";
  const hasFailedToStart =
    rule === "handshake" || (rule === "crash" && (wasInSchemaCall || !recorded.hasStarted(launch)));
  if (hasFailedToStart) return fixed("the build starts and sends its schema");
  return unchecked(call === null ? "the fixture has no call that shows it" : NO_CHECK);
}

/** Whether the checks that `verify` makes of live answers find this fault in the recorded ones. */
function hasCheck(fault: Finding, calls: readonly DecodedCall[], { recorded }: Run): boolean {
  const { rule, session } = fault;
  // Go reports this only if calls overlap, and verify sends one at a time.
  if (rule === "crash") return !textOf(detailOf(fault, "panic")).includes("concurrent map");
  if (rule === "unfinished-call" || rule === "inconsistent-final-plan") return true;
  // tfwire accepts larger messages than core does.
  if (rule === "rpc-error") return detailOf(fault, "size") === undefined;
  return calls.some((decoded) => {
    const options = { core: recorded.coreOf(session), isReplacementPlan: decoded.call.step === "replacement plan" };
    return checkAnswer(decoded, options).some((found) => found.rule === rule);
  });
}

export function judgeError(fault: Finding, run: Run): Judgement {
  const shownIn = callsOfError(fault, run);
  const last = shownIn.at(-1)?.call;
  if (!last) return judgeWithoutCall(fault, run);

  const isInItsCalls = ({ calls }: Finding): boolean => shownIn.some(({ call }) => calls.includes(call.id));
  const errors = run.findings.filter(({ severity }) => severity === "error");
  if (errors.some((error) => error.rule === fault.rule && isInItsCalls(error))) return present(STILL_HAPPENS);

  const whyUnanswered = run.calls.whyUnanswered(shownIn.map(({ call }) => call));
  if (whyUnanswered) return unchecked(whyUnanswered);
  if (errors.some(isInItsCalls)) return unchecked("its call now has another error");
  const isSameProblem = ({ rule, path = [] }: Finding): boolean =>
    rule === fault.rule && overlaps(path, fault.path ?? []);
  if (run.findings.some((each) => each.severity === "tolerated" && isSameProblem(each) && isInItsCalls(each))) {
    return unchecked("it still happens, but core tolerates it because this build uses the legacy SDK");
  }
  if (!hasCheck(fault, shownIn, run)) return unchecked(NO_CHECK);

  const doubt = fault.rule === "unfinished-call" ? undefined : doubtAboutFix(fault, last, run);
  if (doubt) return unchecked(doubt);
  const hadStandIns = shownIn.some(({ call }) => run.calls.sent.get(call.id)?.standIns.length);
  return fixed(`it no longer happens${hadStandIns ? " with stand-ins for the masked values" : ""}`);
}

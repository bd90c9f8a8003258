import type { CauseKind } from "../../model/cause.js";
import type { Blame } from "../../model/findings.js";
import { isWhollyKnown, NULL, valueAt } from "../../values/value.js";
import type { Diagnosis } from "../causes/diagnosis.js";
import { type ChangedValue, diagnoseInput, diagnoseOrigin, isRepeat } from "./diagnose.js";
import { areEqual, type Transition } from "./transitions.js";

/** For each kind of transition: the labels of its two values, and how a message says that it changed a value. */
export const WORDING = {
  apply: { before: "planned", after: "applied", verb: "was not stored as planned by the last apply" },
  upgrade: { before: "stored", after: "upgraded", verb: "first changed in the state upgrade" },
  read: { before: "sent", after: "read", verb: "first changed in the read" },
  plan: { before: "prior", after: "planned", verb: "first changed in the plan" },
} as const;

const COMPUTED_ANEW = ", in which the provider computes it anew, perhaps from a file or its API";

/** With these causes, a change comes from something that has happened once, and an apply ends it. */
const PASSING_CAUSES: readonly (CauseKind | undefined)[] = ["outside-change", "upstream", "unknown-input", "upgrade"];

/** Where a changed value comes from, in words, and what follows from that. */
export interface Trace {
  readonly origin: Transition;
  readonly verb: string;
  readonly blame: Blame;
  readonly diagnosis: Diagnosis | undefined;
  readonly isPerpetual: boolean;
  readonly isFirstSeen?: true;
}

function traceInput(changed: ChangedValue, diagnosis: Diagnosis): Trace {
  const { stages, path } = changed;
  const { kind } = diagnosis.cause;
  const isUnknown = !isWhollyKnown(stages.configAt(path) ?? NULL);
  const whenKnown = kind === "configuration" ? "changed in the configuration" : "is given a new value";
  return {
    origin: stages.plan,
    verb: isUnknown ? "is unknown until the apply" : whenKnown,
    blame: "input",
    diagnosis,
    isPerpetual: kind === "volatile-input" && stages.history.applied !== undefined,
  };
}

export function trace(changed: ChangedValue, isConfigAsApplied: boolean): Trace {
  const { stages, path } = changed;
  const hasConfigChanged = stages.hasConfigChangedAt(path);
  const isUnknown = !isWhollyKnown(stages.configAt(path) ?? NULL);
  const earlier = stages.originOf(path);
  const mayBeInput = isUnknown || (hasConfigChanged ?? !earlier);
  const ofInput = mayBeInput ? diagnoseInput(changed) : undefined;
  if (ofInput) return traceInput(changed, ofInput);

  const origin = earlier ?? stages.plan;
  const isComputed = stages.isComputedAt(path);
  const differsFromState =
    !earlier && !isComputed && !areEqual(stages.configAt(path), valueAt(stages.plan.before, path));
  if (differsFromState && (hasConfigChanged === undefined || stages.hasUnrecordedWriteAt(path))) {
    const diagnosis = hasConfigChanged === undefined ? diagnoseOrigin(origin, changed) : undefined;
    const verb = "differs between the configuration and the stored state";
    return { origin, verb, blame: "unknown", diagnosis, isPerpetual: false, isFirstSeen: true };
  }

  const diagnosis = diagnoseOrigin(origin, changed);
  // A provider may rightly compute a new value from something that is not in the configuration, such as a file.
  const isKnown = isWhollyKnown(valueAt(stages.plan.after, path) ?? NULL);
  const mayBeRight = !earlier && isComputed && isKnown && !diagnosis?.cause.certain && !isRepeat(changed);
  // A provider replaces an object that has expired by way of a computed attribute.
  const mayBeRenewal = !earlier && isComputed && stages.plan.entry.facts.action === "replace";
  const isFault = origin.kind !== "read" && !mayBeRight && !mayBeRenewal;
  const isProviders = isFault && (earlier !== undefined || isConfigAsApplied);
  return {
    origin,
    verb: `${WORDING[origin.kind].verb} (call ${origin.entry.id})${mayBeRight ? COMPUTED_ANEW : ""}`,
    blame: diagnosis?.blame ?? (isProviders ? "provider" : "unknown"),
    diagnosis,
    isPerpetual: isConfigAsApplied && !mayBeRight && !PASSING_CAUSES.includes(diagnosis?.cause.kind),
  };
}

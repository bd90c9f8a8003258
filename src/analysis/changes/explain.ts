/** Explains one plan that changes an existing object: which values change, where each first changed, and why. */

import { unique } from "../../collections.js";
import type { CauseKind } from "../../model/cause.js";
import type { Blame } from "../../model/findings.js";
import { insideJson } from "../../values/diff.js";
import { formatPath, isWithin, type Path } from "../../values/path.js";
import { bool, isWhollyKnown, NULL, number, string, textOf, valueAt } from "../../values/value.js";
import type { Diagnosis } from "../causes/diagnosis.js";
import { requested, tainted, vanished } from "../causes/history-causes.js";
import { removedByOther } from "../causes/other-object.js";
import type { Neighbours } from "../causes/upstream.js";
import { forcingPaths } from "../rules/action.js";
import { subjectOf } from "../rules/problems.js";
import type { DetailedProblem, Location } from "../rules/rule.js";
import type { CallEntry } from "../sources.js";
import { type ChangeAction, ignoredBy } from "./action.js";
import { type ChangedValue, diagnoseInput, diagnoseOrigin, isRepeat } from "./diagnose.js";
import { followingCall } from "./history.js";
import type { Stages } from "./stages.js";
import { areEqual, changedPaths, pairAt, type Transition } from "./transitions.js";

export const CHANGE_DETAILS = {
  origin: "the kind of call in which the value first changed: `apply`, `upgrade`, `read` or `plan`",
  first_seen: "true if the configuration differs from the stored state, and no earlier one is recorded",
  deposed_destroy: "the call that destroyed the deposed object, if the new one has the same id",
};

/** Why a plan changes one value, or a whole object. */
export interface ExplainedChange {
  readonly action: ChangeAction;
  /** The path in `requires_replace` that holds the value, if that forces a replacement. */
  readonly forcedBy: Path | undefined;
  /** Whether the recording shows that applying this configuration does not end the change. */
  readonly isPerpetual: boolean;
  /** Its message is a sentence that the rule puts its own words in front of. */
  readonly problem: DetailedProblem<keyof typeof CHANGE_DETAILS>;
  readonly location: Location;
}

/** For each kind of transition: the labels of its two values, and how a message says that it changed a value. */
const WORDING = {
  apply: { before: "planned", after: "applied", verb: "was not stored as planned by the last apply" },
  upgrade: { before: "stored", after: "upgraded", verb: "first changed in the state upgrade" },
  read: { before: "sent", after: "read", verb: "first changed in the read" },
  plan: { before: "prior", after: "planned", verb: "first changed in the plan" },
} as const;

/** A shorter id, such as `-`, is one that all objects of a type may have. */
const MIN_ID_LENGTH = 3;

const COMPUTED_ANEW = ", in which the provider computes it anew, perhaps from a file or its API";

/** With these causes, a change comes from something that has happened once, and an apply ends it. */
const PASSING_CAUSES: readonly (CauseKind | undefined)[] = ["outside-change", "upstream", "unknown-input", "upgrade"];

function locationOf({ entry }: Transition, { plan }: Stages): Location {
  return { launch: plan.entry.launch, call: entry.id, calls: unique([entry.id, plan.entry.id]) };
}

/** Names the commands that would show whether a change goes away. */
function nextCommands({ history }: Stages, { instances }: Neighbours): string {
  const program = instances.programOf(history.plan);
  const isApplied = followingCall(history, "re-plan") !== undefined;
  const commands = `${isApplied ? "" : `\`${program} apply\` and then `}another \`${program} plan\``;
  return `To see whether this comes back, record ${commands}.`;
}

function adviceOf(diagnosis: Diagnosis | undefined, next: string | undefined): string {
  return [diagnosis?.advice, !diagnosis?.cause.certain && next].filter(Boolean).join(" ");
}

/** Where a changed value comes from, in words, and what follows from that. */
interface Trace {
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

function trace(changed: ChangedValue, isConfigAsApplied: boolean): Trace {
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
  const isProviders = origin.kind !== "read" && !mayBeRight && (earlier !== undefined || isConfigAsApplied);
  return {
    origin,
    verb: `${WORDING[origin.kind].verb} (call ${origin.entry.id})${mayBeRight ? COMPUTED_ANEW : ""}`,
    blame: diagnosis?.blame ?? (isProviders ? "provider" : "unknown"),
    diagnosis,
    isPerpetual: isConfigAsApplied && !mayBeRight && !PASSING_CAUSES.includes(diagnosis?.cause.kind),
  };
}

/** Computed values change because of another change, so they are named only if there is no other. */
function updatedPaths(stages: Stages, paths: readonly Path[]): readonly Path[] {
  const chosen = paths.filter((path) => !stages.isComputedAt(path) || stages.hasConfigChangedAt(path));
  if (chosen.length > 0 || paths.length === 0) return chosen;
  const known = paths.filter((path) => isWhollyKnown(valueAt(stages.plan.after, path) ?? NULL));
  if (known.length > 0) return known;
  // A provider that keeps only a digest of the object plans an update when the read has changed that digest.
  const movedInRead = stages.read ? changedPaths(stages.read).filter((path) => hasMovedByItself(stages, path)) : [];
  return movedInRead.length > 0 ? movedInRead : paths;
}

function hasMovedByItself(stages: Stages, path: Path): boolean {
  const { before, after } = pairAt(stages.read ?? stages.plan, path);
  return stages.isComputedAt(path) && before?.kind === "string" && after?.kind === "string";
}

/** What changes at or below each path that forces replacement. If nothing does, as when it is write-only, that path. */
function forcedPaths(forcing: readonly Path[], paths: readonly Path[]): Path[] {
  const forced = forcing.flatMap((each) => {
    const changed = paths.filter((path) => isWithin(path, each) || isWithin(each, path));
    return changed.length > 0 ? changed : [each];
  });
  return [...new Map(forced.map((path) => [formatPath(path), path])).values()];
}

/** Whether the values that were unknown in the plan have all turned out as they were before. */
function turnedOutSame(stages: Stages, paths: readonly Path[]): boolean {
  const { replanned, plan } = stages;
  return (
    replanned !== undefined && paths.every((path) => areEqual(valueAt(plan.before, path), valueAt(replanned, path)))
  );
}

function explainValues(stages: Stages, action: ChangeAction, neighbours: Neighbours): ExplainedChange[] {
  const { plan } = stages.history;
  const isIgnored = ignoredBy(plan, neighbours.instances);
  const changed = changedPaths(stages.plan).filter((path) => !isIgnored(path));
  const forcing = action === "replace" ? forcingPaths(neighbours.instances.sources.decode(plan.id)) : [];
  const inEffect = forcing.filter((path) => !isIgnored(path));
  const paths = action === "replace" ? forcedPaths(inEffect, changed) : updatedPaths(stages, changed);
  const isConfigAsApplied = stages.isConfigAsApplied();
  const isNeedless = turnedOutSame(stages, paths);

  return paths.flatMap((path) => {
    const changedValue = { stages, path, neighbours };
    const { origin, verb, blame, diagnosis, isPerpetual, isFirstSeen } = trace(changedValue, isConfigAsApplied);
    const wording = WORDING[origin.kind];
    const valuesAt = stages.valuesAt(path);
    const forcedBy = inEffect.find((each) => isWithin(path, each) || isWithin(each, path));
    const isShown = isRepeat(changedValue) || (isPerpetual && origin.kind === "apply");
    const advice = adviceOf(diagnosis, isShown ? undefined : nextCommands(stages, neighbours));
    const remark = isNeedless && blame === "input" ? " It then turned out the same, so this change is needless." : "";

    const whole = { path, ...pairAt(origin, path) };
    // The elements of a list in another order would each show as changed.
    const parts = diagnosis?.cause.kind === "reordered" ? [{ ...whole, inner: undefined }] : insideJson(whole);
    return parts.map(({ inner, before, after }): ExplainedChange => {
      const subject = inner ? `${subjectOf(inner)} inside the JSON of ${subjectOf(path)}` : subjectOf(path);
      const problem: ExplainedChange["problem"] = {
        blame,
        message: `${subject} ${verb}.${remark}`,
        path,
        innerPath: inner,
        corePath: forcedBy && forcedBy.length < path.length ? forcedBy : undefined,
        expected: { label: wording.before, value: before },
        actual: { label: wording.after, value: after },
        values: valuesAt(inner),
        cause: diagnosis?.cause,
        advice,
        details: { origin: string(origin.kind), first_seen: isFirstSeen && bool(true) },
      };
      return { action, forcedBy, isPerpetual, problem, location: locationOf(origin, stages) };
    });
  });
}

function explainCreation(stages: Stages, read: Transition, neighbours: Neighbours): ExplainedChange {
  const { instances } = neighbours;
  const { plan, applied, lastWrite } = stages.history;
  const agreeing = stages.history.earlierRefreshes().findLast(({ method }) => method.kind === "ReadResource");
  const found = agreeing?.facts.to ? agreeing : undefined;
  const ignoresChanges = instances.blockOf(plan)?.lifecycle.ignore_changes !== undefined;
  const diagnosis = removedByOther(read, lastWrite, instances) ?? vanished(read, found, ignoresChanges);
  const isPerpetual = applied?.facts.config === plan.facts.config && !found;
  const problem: ExplainedChange["problem"] = {
    blame: diagnosis.blame ?? "unknown",
    message: `the read (call ${read.entry.id}) returned null, which says that it is gone.`,
    path: [],
    expected: { label: "sent", value: read.before },
    actual: { label: "read", value: NULL },
    values: stages.valuesAt([])(undefined),
    cause: diagnosis.cause,
    advice: [diagnosis.advice, !applied && nextCommands(stages, neighbours)].filter(Boolean).join(" "),
    details: { origin: string("read") },
  };
  return { action: "create again", forcedBy: undefined, isPerpetual, problem, location: locationOf(read, stages) };
}

function explainRequest(stages: Stages, action: ChangeAction, { cause, blame, advice }: Diagnosis): ExplainedChange {
  const problem: ExplainedChange["problem"] = {
    blame,
    message: "Core replaces the object, though no value forces that.",
    path: [],
    values: stages.valuesAt([])(undefined),
    cause,
    advice,
    details: { origin: string("plan") },
  };
  return { action, forcedBy: undefined, isPerpetual: false, problem, location: locationOf(stages.plan, stages) };
}

function explainChanges(stages: Stages, action: ChangeAction, neighbours: Neighbours): ExplainedChange[] {
  switch (action) {
    case "create again":
      return stages.read ? [explainCreation(stages, stages.read, neighbours)] : [];
    case "replace tainted":
      return [explainRequest(stages, action, tainted(stages.history, neighbours.instances))];
    case "replace as asked":
      return [explainRequest(stages, action, requested(stages.history, neighbours))];
    default:
      return explainValues(stages, action, neighbours);
  }
}

/** Under `create_before_destroy`, the new object can get the id of the old one, which is destroyed afterwards. */
function destroyOfSuccessor({ history, plan }: Stages): CallEntry | undefined {
  const create = followingCall(history, "create");
  const destroy = followingCall(history, "delete");
  const id = create?.facts.id ?? "";
  const isSameObject = id.length >= MIN_ID_LENGTH && id === textOf(plan.before, "id");
  return create && destroy && destroy.id > create.id && isSameObject ? destroy : undefined;
}

export function explainPlan(stages: Stages, action: ChangeAction, neighbours: Neighbours): ExplainedChange[] {
  const changes = explainChanges(stages, action, neighbours);
  const destroy = action === "replace" || action === "replace as asked" ? destroyOfSuccessor(stages) : undefined;
  if (!destroy) return changes;
  const warning = `The new object has the same id as the deposed one that call ${destroy.id} then destroyed, so it may be gone too.`;
  return changes.map(({ problem, ...change }) => ({
    ...change,
    problem: {
      ...problem,
      message: `${problem.message} ${warning}`,
      details: { ...problem.details, deposed_destroy: number(destroy.id) },
    },
  }));
}

/** Explains one plan that changes an existing object: which values change, where each first changed, and why. */

import { unique } from "../../collections.js";
import { insideJson } from "../../values/diff.js";
import { formatPath, isWithin, type Path } from "../../values/path.js";
import { bool, isWhollyKnown, NULL, number, string, textOf, valueAt } from "../../values/value.js";
import type { Diagnosis } from "../causes/diagnosis.js";
import { requested, tainted, vanished } from "../causes/history-causes.js";
import type { Neighbours } from "../causes/neighbours.js";
import { removedByOther } from "../causes/other-object.js";
import { forcingPaths } from "../rules/action.js";
import { subjectOf } from "../rules/problems.js";
import type { DetailedProblem, Location } from "../rules/rule.js";
import type { CallEntry } from "../sources.js";
import { type ChangeAction, ignoredBy } from "./action.js";
import { isRepeat } from "./diagnose.js";
import { followingCall } from "./history.js";
import type { Stages } from "./stages.js";
import { trace, WORDING } from "./trace.js";
import { areEqual, changedPaths, pairAt, type Transition } from "./transitions.js";

export const CHANGE_DETAILS = {
  origin: "the kind of call in which the value first changed: `apply`, `upgrade`, `read` or `plan`",
  first_seen: "true if the configuration differs from the stored state, and no earlier one is recorded",
  applied_in: "the session that applied the plan, if it was saved and applied by a later command",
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

/** A shorter id, such as `-`, is one that all objects of a type may have. */
const MIN_ID_LENGTH = 3;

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
  const isReplaced = action === "replace" || action === "replace as asked";
  const destroy = isReplaced ? destroyOfSuccessor(stages) : undefined;
  const warning = destroy
    ? ` The new object has the same id as the deposed one that call ${destroy.id} then destroyed, so it may be gone too.`
    : "";
  const replan = followingCall(stages.history, "re-plan");
  const wasSaved = replan !== undefined && replan.session !== stages.plan.entry.session;
  const details = {
    applied_in: wasSaved ? number(replan.session) : undefined,
    deposed_destroy: destroy && number(destroy.id),
  };
  return explainChanges(stages, action, neighbours).map(({ problem, ...change }) => ({
    ...change,
    problem: { ...problem, message: problem.message + warning, details: { ...problem.details, ...details } },
  }));
}

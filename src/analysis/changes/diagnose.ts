/** Chooses the cause of one value that a plan changes. The kinds themselves are in causes/. */

import { diff, isJsonRespelling } from "../../values/diff.js";
import { formatPath, type Path } from "../../values/path.js";
import { isWhollyKnown, leafTexts, NULL } from "../../values/value.js";
import { because, type Diagnosis } from "../causes/diagnosis.js";
import { adopted, changedInUpgrade, otherVersion, outsideChange, returnedElsewhere } from "../causes/history-causes.js";
import type { Neighbours } from "../causes/neighbours.js";
import { concurrentOwner, ownerOfPart, secondOwner } from "../causes/other-object.js";
import { upstreamOfBlock } from "../causes/pending.js";
import { appliedInput, inputsOfCall, upstream, upstreamByValue, volatileInput } from "../causes/upstream.js";
import { adviceOnChange, sameMeaning, type ValueCause, valueCause } from "../causes/value-causes.js";
import type { Stages } from "./stages.js";
import { pairAt, type Transition, transitionOf, valueOrUnknownAt } from "./transitions.js";

/** A value that a plan changes. */
export interface ChangedValue {
  readonly stages: Stages;
  readonly path: Path;
  readonly neighbours: Neighbours;
}

/** A shorter text may be anywhere in an object by chance. */
const MIN_TRACED_LENGTH = 6;

/** What else would give the same two values, for a cause that is only a guess. */
const MAY_BE_OUTSIDE_CHANGE = "It may also have been changed outside Terraform.";
const MAY_BE_EDIT = "No earlier configuration is recorded, so it may also just have been edited.";

function fromValues(found: ValueCause, { entry }: Transition, certain: boolean): Diagnosis {
  const cause = { ...found, certain, call: entry.id };
  return { cause, blame: certain ? "provider" : undefined, advice: adviceOnChange(found.kind) };
}

function withDoubt(diagnosis: Diagnosis, alternative: string): Diagnosis {
  const { cause } = diagnosis;
  return cause.certain ? diagnosis : { ...diagnosis, cause: { ...cause, message: `${cause.message} ${alternative}` } };
}

/** Adds that the provider's version has changed, which may be why a difference that it once accepted now counts. */
function withVersions(diagnosis: Diagnosis | undefined, { stages, neighbours }: ChangedValue): Diagnosis | undefined {
  const versions = otherVersion(stages.history, neighbours.instances);
  if (!diagnosis || !versions) return diagnosis ?? versions;
  return { ...diagnosis, cause: because(diagnosis.cause, { ...versions.cause, certain: true }) };
}

/** An API may take a value under one attribute, and return it under another. */
function withOtherPlace(diagnosis: Diagnosis, origin: Transition, { stages, path }: ChangedValue): Diagnosis {
  const { before, after } = pairAt(origin, path);
  const lost = diff(before, after).flatMap((change) => leafTexts(change.before ?? NULL));
  const traced = lost.filter((text) => text.length >= MIN_TRACED_LENGTH);
  const place = diagnosis.cause.kind === "not-returned" ? returnedElsewhere(traced, origin, stages.config) : undefined;
  if (!place) return diagnosis;
  const message = `What was sent did not come back here, but is in ${formatPath(place)}.`;
  const advice = "Set the value in the argument in which it comes back, if that can be configured.";
  return { ...diagnosis, cause: { ...diagnosis.cause, message, path: place }, advice };
}

/** The configuration at the path is unknown, or differs from the one that was last settled. */
export function diagnoseInput({ stages, path, neighbours }: ChangedValue): Diagnosis | undefined {
  const { plan, settled, previous } = stages.history;
  const { instances } = neighbours;
  const isUnknown = !isWhollyKnown(stages.configAt(path) ?? NULL);
  const inputs = inputsOfCall(plan, path, instances);
  const dependent = {
    entry: plan,
    inputs,
    isUnknown,
    value: stages.configAt(path),
    prior: pairAt(stages.plan, path).before,
  };
  const traced = upstream(dependent, neighbours) ?? volatileInput(dependent);
  if (traced) return traced;
  if (!isUnknown) {
    if (!settled) return undefined;
    const message = `The configuration had another value in call ${settled.id}.`;
    const cause = { kind: "configuration", certain: true, message, call: settled.id } as const;
    return appliedInput(dependent, settled, neighbours) ?? { cause, blame: "input" };
  }

  const likely = instances.blockOf(plan) ? upstreamOfBlock(plan, neighbours) : upstreamByValue(dependent, neighbours);
  if (likely) return likely;
  const wasUnknown =
    previous?.applied && !isWhollyKnown(valueOrUnknownAt(instances.configOf(previous.plan), path) ?? NULL);
  const isAlone = !instances.planWalkOf(plan).hasSeveralChanges;
  if (wasUnknown && isAlone) {
    const message =
      "It is unknown in one plan after another though nothing else changes, as with timestamp() or bcrypt().";
    return { cause: { kind: "volatile-input", certain: false, message }, blame: "input" };
  }
  const message = "The configuration gives it a value that is known only during apply.";
  return { cause: { kind: "unknown-input", certain: true, message, path, call: plan.id }, blame: "input" };
}

function diagnoseRead(read: Transition, changed: ChangedValue): Diagnosis | undefined {
  const { stages, path, neighbours } = changed;
  const { plan, applied } = stages.history;
  const { instances } = neighbours;
  const pair = pairAt(read, path);
  const owner = secondOwner(plan, read, path, instances) ?? ownerOfPart(plan, read, path, instances);
  if (owner) return owner;
  const isSameVersion = !otherVersion(stages.history, instances);
  const agreeing = stages.agreeingRead(read, path);
  const spelling = sameMeaning(pair);
  // An API that respells a value does so in every read, but one that has no order may return the given one by chance.
  const isOutside = agreeing && isSameVersion && spelling?.kind !== "reordered" && !isRepeat(changed);
  if (isOutside) return outsideChange(read, agreeing);
  if (spelling) {
    // Someone may have changed the case or the order on purpose, but not the layout of JSON.
    const isProviders = spelling.kind === "null-or-empty" || isJsonRespelling({ path, ...pair }) || isRepeat(changed);
    return withVersions({ ...fromValues(spelling, read, true), blame: isProviders ? "provider" : "unknown" }, changed);
  }

  const found = valueCause(pair);
  // Someone else may have added or removed a part, unless the same has happened after an earlier apply.
  const part = found && withOtherPlace(fromValues(found, read, isRepeat(changed)), read, changed);
  if (!isSameVersion) return withVersions(part, changed);
  if (agreeing || stages.isComputedAt(path)) return outsideChange(read, agreeing);
  return (applied ? undefined : adopted(stages.history)) ?? (part && withDoubt(part, MAY_BE_OUTSIDE_CHANGE));
}

/** Whether the last apply has already made this change to an existing object, with the same configuration. */
export function isRepeat({ stages, path, neighbours }: ChangedValue): boolean {
  const { previous, plan } = stages.history;
  if (!previous?.plan.facts.from || previous.plan.facts.config !== plan.facts.config) return false;
  const { before, after } = pairAt(transitionOf(previous.plan, neighbours.instances.sources), path);
  return diff(before, after).length > 0;
}

/** The configuration at the path is as before, or no earlier one is recorded. `origin` changed the value first. */
export function diagnoseOrigin(origin: Transition, changed: ChangedValue): Diagnosis | undefined {
  const { stages, path, neighbours } = changed;
  const pair = pairAt(origin, path);
  switch (origin.kind) {
    case "read":
      return diagnoseRead(origin, changed);
    case "upgrade":
      return changedInUpgrade(origin, neighbours.instances);
    case "apply": {
      const owner = concurrentOwner(origin, path, neighbours.instances);
      if (owner) return owner;
      const found = valueCause(pair);
      return withVersions(found && withOtherPlace(fromValues(found, origin, true), origin, changed), changed);
    }
    case "plan": {
      const spelling = sameMeaning(pair);
      // Without an earlier configuration, the user may just have written the value in another way.
      const isCertain = stages.hasConfigChangedAt(path) === false;
      const diagnosis = spelling && withDoubt(fromValues(spelling, origin, isCertain), MAY_BE_EDIT);
      return adopted(stages.history) ?? withVersions(diagnosis, changed);
    }
  }
}

/** Gives a cause to what the rules have found in single answers. changes/ does the same for the changes of plans. */
import { detailOf, type Observation, type Rule } from "../../model/findings.js";
import { requestOf } from "../../protocol/messages.js";
import { flagOf, isNull, textOf, valueAt } from "../../values/value.js";
import { transitionOf } from "../changes/transitions.js";
import type { LocatedObservation } from "../run-rules.js";
import { type CallEntry, isMethod } from "../sources.js";
import { changedInput, differentResult, staleComputed, vanishedInApply } from "./answer-causes.js";
import type { Diagnosis } from "./diagnosis.js";
import { failedUpgrade, nullIdentity, pathInError, valueFromApi } from "./error-causes.js";
import type { Neighbours } from "./neighbours.js";
import { concurrentOwner, nameTaken } from "./other-object.js";
import { isSourceOf, isUnknownAt, settingBehindError, unknownInput, unknownSetting } from "./unknown-causes.js";
import { valueCause } from "./value-causes.js";

/** An observation, with the call at fault and the first of the calls involved. */
interface Case {
  readonly found: Observation;
  readonly entry: CallEntry;
  readonly first: CallEntry;
  readonly neighbours: Neighbours;
}

/** The SDKs say this in the errors that they raise about the provider's own code. */
const SDK_BLAMES_PROVIDER = /always (?:an error in|a problem with|a bug in|an issue in) the provider/i;
const ABOUT_UNKNOWN = /unknown value|value (?:is|was) unknown|must be known|not (?:yet )?known/i;

function ofResult({ found: { path = [], actual }, entry, neighbours: { instances } }: Case): Diagnosis | undefined {
  if (path.length === 0) return isNull(actual?.value) ? vanishedInApply(entry) : undefined;
  const owner = concurrentOwner(transitionOf(entry, instances.sources), path, instances);
  if (owner) return owner;
  const ofValues = differentResult(entry, path, instances);
  const isSameMeaning = ofValues && !["not-returned", "server-added"].includes(ofValues.cause.kind);
  return isSameMeaning ? ofValues : (staleComputed(entry, path, instances) ?? ofValues);
}

function ofPlan({ found, entry, neighbours }: Case): Diagnosis | undefined {
  if (!found.expected || !found.actual) return undefined;
  const { path } = found;
  if (isUnknownAt(neighbours.instances.configOf(entry), path)) return unknownInput(entry, path, neighbours);
  const ofValues = valueCause({ before: found.expected.value, after: found.actual.value });
  // The other kinds are about what an API returns, and a plan asks no API.
  if (!ofValues || ofValues.kind === "not-returned" || ofValues.kind === "server-added") return undefined;
  const advice = "In the provider, plan a configured value just as it is written.";
  return { cause: { ...ofValues, certain: true, call: entry.id }, advice };
}

function ofFinalPlan({ found, entry, first, neighbours }: Case): Diagnosis | undefined {
  if (found.blame === "input") return changedInput(found, first, neighbours.instances);
  const setting = unknownSetting(first, entry, isSourceOf(found), neighbours);
  return setting?.cause.certain ? setting : (unknownInput(first, found.path, neighbours) ?? setting);
}

function ofDiagnostic({ found, entry, neighbours }: Case): Diagnosis | undefined {
  const { instances } = neighbours;
  const { message, path } = found;
  if (isMethod(entry, "UpgradeResourceState")) return failedUpgrade(entry, path ?? pathInError(message), instances);
  return (
    nullIdentity(entry, message, instances) ??
    nameTaken(entry, message, instances) ??
    valueFromApi(entry, message, instances) ??
    (ABOUT_UNKNOWN.test(message) ? unknownInput(entry, path, neighbours) : undefined) ??
    settingBehindError(entry, neighbours)
  );
}

function ofCrash({ found, entry, neighbours }: Case): Diagnosis | undefined {
  const isAboutUnknown = /unknown/i.test(textOf(detailOf(found, "panic")).split("\n", 1)[0] ?? "");
  return isAboutUnknown && !flagOf(detailOf(found, "guess")) ? unknownInput(entry, found.path, neighbours) : undefined;
}

const DIAGNOSERS: Partial<Record<Rule, (found: Case) => Diagnosis | undefined>> = {
  "inconsistent-result": ofResult,
  "invalid-plan": ofPlan,
  "inconsistent-final-plan": ofFinalPlan,
  diagnostic: ofDiagnostic,
  crash: ofCrash,
};

/** A failed upgrade has no values of its own, so it gets the stored one that its error names. */
function withStoredValue(found: Observation, entry: CallEntry, { instances }: Neighbours): Observation {
  const path = found.cause?.path;
  if (!path || !isMethod(entry, "UpgradeResourceState")) return found;
  const stored = requestOf(instances.sources.decode(entry.id)).raw_state.json;
  return { ...found, path, actual: { label: "stored", value: valueAt(stored, path) } };
}

/** Warnings, and differences that do no harm, are far too many to be worth a cause each. */
function needsCause(found: Observation): boolean {
  if (found.severity === "tolerated") return textOf(detailOf(found, "category")) === "change";
  return found.severity === "error";
}

/** A rule that has placed the blame keeps it, unless the answer at fault only reports another resource's write. */
function blameFor(found: Observation, diagnosis: Diagnosis | undefined): Observation["blame"] {
  const isSettled = found.blame !== "unknown" && diagnosis?.cause.kind !== "other-object";
  if (isSettled) return found.blame;
  const isProviders = found.rule === "diagnostic" && SDK_BLAMES_PROVIDER.test(found.message);
  return diagnosis?.blame ?? (isProviders ? "provider" : found.blame);
}

export function withCause(located: LocatedObservation, neighbours: Neighbours): LocatedObservation {
  const { observation: found, call, calls } = located;
  const diagnose = DIAGNOSERS[found.rule];
  if (!diagnose || call === null || !needsCause(found)) return located;
  const entry = neighbours.instances.entryOf(call);
  const first = neighbours.instances.entryOf(calls[0] ?? call);
  const diagnosis = diagnose({ found, entry, first, neighbours });
  const blame = blameFor(found, diagnosis);
  const observation = { ...found, blame, cause: diagnosis?.cause, advice: diagnosis?.advice };
  return { ...located, observation: withStoredValue(observation, entry, neighbours) };
}

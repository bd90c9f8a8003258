/** What `verify` can say of one recorded fault, and the evidence that it says it from. */
import type { Finding } from "../model/findings.js";
import type { Call } from "../model/records.js";
import { requestOf, responseOf } from "../protocol/messages.js";
import { diff } from "../values/diff.js";
import { same } from "../values/equality.js";
import { formatPath, isWithin, type Path, truncateAtSet } from "../values/path.js";
import { secretsOfValue } from "../values/template.js";
import { NULL, type Value, valueAt } from "../values/value.js";
import type { LiveCalls } from "./live-calls.js";
import { isWrite, type RecordedCalls } from "./recorded-calls.js";
import type { RecordedFaults } from "./recorded-faults.js";
import { secretVariable } from "./supplied-secrets.js";

export interface Judgement {
  readonly status: "fixed" | "present" | "unchecked";
  /** What shows that, or for an unchecked fault why it is unchecked. It is part of a sentence. */
  readonly reason: string;
}

export const fixed = (reason: string): Judgement => ({ status: "fixed", reason });
export const present = (reason: string): Judgement => ({ status: "present", reason });
export const unchecked = (reason: string): Judgement => ({ status: "unchecked", reason });

/** A finished run of `verify`. */
export interface Run {
  readonly recorded: RecordedCalls;
  readonly faults: RecordedFaults;
  readonly calls: LiveCalls;
  /** The findings of the live calls. */
  readonly findings: readonly Finding[];
  /** The build's version, if its file's name has one. */
  readonly version: string | null;
}

/** Whether one of two paths holds the other. The elements of a set have no fixed place, so the set counts as a whole. */
export function overlaps(a: Path, b: Path): boolean {
  return isWithin(a, truncateAtSet(b)) || isWithin(b, truncateAtSet(a));
}

export function differsAt(path: Path, before: Value, after: Value): boolean {
  return diff(before, after).some((change) => overlaps(change.path, path));
}

/** Whether the build has created or updated the object before `call`. */
export function wasWrittenBefore(call: Call, { recorded, calls }: Run): boolean {
  return recorded.before(call).some((each) => isWrite(each.call) && calls.answerTo(each.call));
}

function standInAtPath({ path = [] }: Finding, call: Call, { recorded, calls }: Run): string | undefined {
  const masked = recorded.get(call.id);
  if (!masked || path.length === 0) return undefined;
  const secrets = secretsOfValue(valueAt(requestOf(masked).config, truncateAtSet(path)) ?? NULL);
  const standIns = calls.sent.get(call.id)?.standIns.filter((id) => secrets.includes(id)) ?? [];
  if (standIns.length === 0) return undefined;
  return `${formatPath(path)} had a stand-in for a masked value, which ${standIns.map(secretVariable).join(", ")} would supply`;
}

/** An object that this run did not write may have been changed since, so that no build would show the fault. */
function changedObject(fault: Finding, call: Call, run: Run): string | undefined {
  const { path = [], calls: faultCalls } = fault;
  const read = run.recorded.before(call).findLast((each) => each.call.step === "read");
  const live = read && run.calls.answerTo(read.call);
  if (!read || !live || path.length === 0 || wasWrittenBefore(call, run)) return undefined;
  if (faultCalls.includes(read.call.id)) return undefined;
  const found = responseOf(live).new_state;
  // A stale computed value, such as a time, shows again whatever it is, unless it is the result already.
  const isResultAlready = same(valueAt(found, path) ?? NULL, fault.actual?.value ?? NULL);
  if (fault.cause?.kind === "stale-computed" && !isResultAlready) return undefined;
  const hasChanged =
    differsAt(path, requestOf(live).current_state, found) && differsAt(path, responseOf(read).new_state, found);
  return hasChanged ? `the read finds another ${formatPath(path)} than was recorded` : undefined;
}

/** Why a fault may be absent from the answer to `call` although the build has not fixed it, if there is such a reason. */
export function doubtAboutFix(fault: Finding, call: Call, run: Run): string | undefined {
  if (run.faults.needsRecordedObject(fault) && wasWrittenBefore(call, run)) {
    return "it needs an object that another version wrote, and --apply has written that anew";
  }
  const mayComeFromOutside = fault.rule === "crash" || fault.blame !== "provider" || fault.cause?.kind === "api-answer";
  if (mayComeFromOutside && run.version !== null && run.version === run.recorded.versionOf(call.launch)) {
    return "it did not happen, but this is the recorded version, so it may depend on timing or on something outside the provider";
  }
  return standInAtPath(fault, call, run) ?? changedObject(fault, call, run);
}

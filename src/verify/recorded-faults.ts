/** Follows the provider's faults in a fixture, to say of each whether the live build has fixed it. */

import { adviceFor } from "../analysis/advice.js";
import { isCompatible } from "../analysis/rules/compatibility.js";
import { chainOf } from "../model/cause.js";
import { type DetailNamesByRule, detailOf, type Finding, type Observation } from "../model/findings.js";
import type { Call, DecodedCall } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import { formatPath } from "../values/path.js";
import { flagOf, NULL, string, type Value } from "../values/value.js";

export interface Outcome {
  /** The live findings, a `fixed` note for each recorded fault that is gone, and the recorded notes that still apply. */
  readonly findings: Finding[];
  /** The recorded faults whose call was not sent. */
  readonly unchecked: Finding[];
}

/** An error in some call, a perpetual diff or a replacement, unless the configuration is to blame or the call has no answer. */
function isProviderFault(finding: Finding): boolean {
  const { rule, severity, blame, call, cause } = finding;
  const mayBeMeant = !cause && flagOf(detailOf(finding, "first_seen"));
  if (blame === "input" || mayBeMeant || rule === "unfinished-call") return false;
  const isNeedlessChange = rule === "perpetual-diff" || rule === "replacement";
  return isNeedlessChange || (severity === "error" && call !== null);
}

/** Whether a plan is at fault only for an object that another version of the provider has written. */
function needsRecordedObject({ severity, cause }: Finding): boolean {
  return severity === "note" && chainOf(cause).some(({ kind }) => kind === "upgrade");
}

function fixedNote(fault: Finding, refusal: Finding | undefined): Finding {
  const how = refusal ? `the configuration is now refused (${refusal.message})` : "it no longer happens";
  const finding: Finding = {
    ...fault,
    rule: "fixed",
    severity: "note",
    title: undefined,
    cause: undefined,
    message: `Fixed, ${how}. The recorded fault: ${fault.message}`,
    details: { fixed_rule: string(fault.rule) } satisfies Record<DetailNamesByRule["fixed"], Value>,
  };
  return { ...finding, advice: adviceFor({ ...finding, advice: undefined }) };
}

export class RecordedFaults {
  private readonly faults: readonly Finding[];
  /** The calls that are involved in a fault, or in any other error. */
  private readonly unhealthyCalls: ReadonlySet<number>;
  private readonly notes: readonly Finding[];
  private readonly callsById: ReadonlyMap<number | null, DecodedCall>;
  /** For each unhealthy plan that was sent: whether the live plan has the recorded action. */
  private readonly hasSameAction = new Map<number, boolean>();

  /** `findings` and `calls` are the fixture's. */
  constructor(findings: readonly Finding[], calls: readonly DecodedCall[]) {
    this.faults = findings.filter(isProviderFault);
    this.notes = findings.filter(({ severity }) => severity === "note");
    const errors = findings.filter(({ severity }) => severity === "error");
    this.unhealthyCalls = new Set([...this.faults, ...errors].flatMap((finding) => finding.calls));
    this.callsById = new Map(calls.map((decoded) => [decoded.call.id, decoded]));
  }

  /** Whether the recorded answer was a good one, so that a live answer which differs from it is a regression. */
  isHealthy({ id, status }: Call): boolean {
    return status === "OK" && !this.unhealthyCalls.has(id);
  }

  /** Whether the recorded call had the same problem and core accepted it, as it may under `ignore_changes`. */
  wasAccepted({ id }: Call, { rule, path = [] }: Observation): boolean {
    return this.notes.some(
      (note) => note.call === id && note.rule === rule && formatPath(note.path ?? []) === formatPath(path),
    );
  }

  /** Takes note of the live answer to an unhealthy plan. If the action is the same, the fault is still there. */
  addPlanResult({ id }: Call, hasSameAction: boolean): void {
    this.hasSameAction.set(id, hasSameAction);
  }

  /**
   * Combines the findings of the live calls with the recorded faults. `sent` has the ids of the calls that were sent,
   * and `applied` those of the stories whose object the live build has made or changed.
   */
  outcome(
    liveFindings: readonly Finding[],
    sent: ReadonlySet<number>,
    applied: ReadonlySet<number | null> = new Set(),
  ): Outcome {
    const liveErrors = liveFindings.filter(({ severity }) => severity === "error");
    const allRefusals = new Set<Finding>();
    const notes: Finding[] = [];
    const unchecked: Finding[] = [];
    for (const fault of this.faults) {
      const refusals = liveErrors.filter((error) => this.isRefusalOf(error, fault));
      for (const refusal of refusals) allRefusals.add(refusal);
      const otherErrors = liveErrors.filter((error) => !refusals.includes(error));
      const wasSent = fault.call !== null && sent.has(fault.call);
      const wasPlanned = sent.has(fault.calls.at(-1) ?? 0) && !applied.has(fault.story);
      const isFixed = needsRecordedObject(fault) ? wasPlanned : wasSent || refusals.length > 0;

      if (this.isStillThere(fault, otherErrors)) {
        // An error that is still there has a live finding. A note has none, so the recorded one is repeated.
        if (fault.severity === "note") notes.push(fault);
      } else if (isFixed) {
        notes.push(fixedNote(fault, refusals[0]));
      } else {
        unchecked.push(fault);
      }
    }
    return { findings: [...liveFindings.filter((finding) => !allRefusals.has(finding)), ...notes], unchecked };
  }

  private isStillThere(fault: Finding, liveErrors: readonly Finding[]): boolean {
    const firstPlan = fault.calls.find((id) => this.hasSameAction.has(id));
    if (firstPlan !== undefined && this.hasSameAction.get(firstPlan)) return true;
    return liveErrors.some(({ story, call }) => story === fault.story || (call !== null && fault.calls.includes(call)));
  }

  /**
   * Whether `error` is a validation's refusal of the configuration that caused `fault`. Refusing a configuration with
   * a clear message is a fix for crashing on it. It is not a fix if the fault was an error diagnostic already.
   */
  private isRefusalOf(error: Finding, fault: Finding): boolean {
    if (fault.rule === "diagnostic" || error.rule !== "diagnostic" || error.typeName !== fault.typeName) return false;
    const isValidation = this.callsById.get(error.call)?.call.method.role === "validate";
    return isValidation && isCompatible(this.configOf(error), this.configOf(fault));
  }

  private configOf(finding: Finding): Value {
    const call = this.callsById.get(finding.call);
    return call ? requestOf(call).config : NULL;
  }
}

/** Decides which of a fixture's findings are faults of the provider, and which recorded answers were good ones. */

import { isChange } from "../analysis/digest.js";
import { actionOf } from "../analysis/rules/action.js";
import { append } from "../collections.js";
import { type CauseKind, chainOf } from "../model/cause.js";
import { detailOf, type Finding, type Observation } from "../model/findings.js";
import type { Call, DecodedCall } from "../model/records.js";
import { requestOf } from "../protocol/messages.js";
import { same } from "../values/equality.js";
import { formatPath } from "../values/path.js";
import { textOf } from "../values/value.js";
import { isWrite, type RecordedCalls } from "./recorded-calls.js";

/** A change with one of these causes was asked for, or follows from something that the provider did not do. */
const HARMLESS_CAUSES: readonly CauseKind[] = ["outside-change", "requested", "upstream", "configuration"];

/** Whether the recording shows that a planned change is needless, and not only that it may be. */
export function isNeedlessChange({ rule, blame, cause }: Finding): boolean {
  if (rule === "perpetual-diff") return true;
  return rule === "replacement" && (blame === "provider" || cause?.kind === "null-or-empty");
}

/** Whether a planned change may be needless. One with no cause that starts in the plan is most often an edit. */
function isSuspectChange(finding: Finding): boolean {
  const { cause } = finding;
  return cause ? !HARMLESS_CAUSES.includes(cause.kind) : textOf(detailOf(finding, "origin")) !== "plan";
}

function isProviderFault(finding: Finding): boolean {
  if (finding.blame === "input" || finding.blame === "injection") return false;
  if (isChange(finding)) return isNeedlessChange(finding) || isSuspectChange(finding);
  return finding.severity === "error";
}

export class RecordedFaults {
  /** The errors, and the changes that are or may be needless, unless the configuration is to blame. */
  readonly all: readonly Finding[];
  /** The calls that are involved in a fault, or in any other error. */
  private readonly unhealthyCalls: ReadonlySet<number>;
  /** The plans that have a faulty change, each with its faults. */
  private readonly faultsByPlan = new Map<number, Finding[]>();
  private readonly supersededLaunches: ReadonlySet<number>;

  constructor(private readonly recorded: RecordedCalls) {
    this.all = recorded.findings.filter(isProviderFault);
    const errors = recorded.findings.filter(({ severity }) => severity === "error");
    const unhealthyCalls = new Set([...this.all, ...errors].flatMap((finding) => finding.calls));
    for (const fault of this.all.filter(isChange)) {
      for (const { call } of this.plansWith(fault)) {
        append(this.faultsByPlan, call.id, fault);
        unhealthyCalls.add(call.id);
        const lastCall = recorded.before(call).at(-1)?.call;
        if (lastCall?.step === "read") unhealthyCalls.add(lastCall.id);
      }
    }
    this.unhealthyCalls = unhealthyCalls;
    this.supersededLaunches = new Set(this.all.flatMap((fault) => this.launchesOfWriter(fault)));
  }

  /** Whether the recorded answer was a good one, so that a live answer which differs from it is a regression. */
  isHealthy({ id, status }: Call): boolean {
    return status === "OK" && !this.unhealthyCalls.has(id);
  }

  /** The faults that are changes in this plan. */
  changesIn({ id }: Call): readonly Finding[] {
    return this.faultsByPlan.get(id) ?? [];
  }

  /**
   * Whether an earlier version of the provider answered a call, and a fault needs an object as that version wrote it.
   * Such a call is not sent: the build would write the object in its own way, and the fault could not happen.
   */
  isSuperseded({ launch }: Call): boolean {
    return this.supersededLaunches.has(launch);
  }

  /** Whether a fault happened to an object that another version of the provider had written. */
  needsRecordedObject(fault: Finding): boolean {
    if (fault.rule === "perpetual-diff") return false;
    return chainOf(fault.cause).some(({ kind }) => kind === "upgrade") || this.launchesOfWriter(fault).length > 0;
  }

  /** Whether the recorded call had the same problem and core accepted it, as it may under `ignore_changes`. */
  wasAccepted({ id }: Call, { rule, path = [] }: Observation): boolean {
    return this.recorded.findings.some(
      (note) =>
        note.severity === "note" &&
        note.call === id &&
        note.rule === rule &&
        formatPath(note.path ?? []) === formatPath(path),
    );
  }

  /** The last of the calls that showed a fault. For a change, that is its plan. */
  lastCallOf({ calls }: Finding): DecodedCall | undefined {
    return this.recorded.get(Math.max(...calls));
  }

  /**
   * The plan of a change, and the later ones with the same configuration and action. Those repeat the change, though
   * they may have no finding, as with the plan that core makes before a destroy.
   */
  private plansWith(fault: Finding): DecodedCall[] {
    const first = this.recorded.ofStory(fault.story).find(({ call }) => {
      return call.step === "plan" && fault.calls.includes(call.id);
    });
    if (!first) return [];
    const isRepeat = (plan: DecodedCall): boolean =>
      actionOf(plan) === actionOf(first) && same(requestOf(plan).config, requestOf(first).config);
    const laterPlans = this.recorded.ofStory(fault.story).filter(({ call }) => {
      return call.step === "plan" && call.id > first.call.id;
    });
    const end = laterPlans.findIndex((plan) => !isRepeat(plan));
    return [first, ...(end < 0 ? laterPlans : laterPlans.slice(0, end))];
  }

  /** If another version last wrote the fault's object: that version's launches before the fault. */
  private launchesOfWriter(fault: Finding): number[] {
    const { recorded } = this;
    const last = this.lastCallOf(fault);
    if (!last || fault.rule === "perpetual-diff") return [];
    const write = recorded.before(last.call).findLast(({ call }) => isWrite(call));
    const writerVersion = write ? recorded.versionOf(write.call.launch) : null;
    if (!write || writerVersion === recorded.versionOf(last.call.launch)) return [];
    return recorded.launches
      .filter(({ session, version }) => version === writerVersion && session < last.call.session)
      .map(({ id }) => id);
  }
}

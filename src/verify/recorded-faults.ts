import { adviceFor } from "../analysis/advice.js";
import type { Action } from "../analysis/rules/action.js";
import { isCompatible } from "../analysis/rules/compatibility.js";
import type { Finding } from "../model/findings.js";
import type { Call, DecodedCall } from "../model/records.js";
import { get, string, type Value } from "../values/value.js";

/** What was wrong when the fixture was recorded, and what has become of it. */
export class RecordedFaults {
  private readonly faults: readonly Finding[];
  private readonly unhealthy: ReadonlySet<number>;
  private readonly calls: ReadonlyMap<number | null, DecodedCall>;
  /** Plans that recorded a needless change, and whether the live one still does. */
  private readonly plans = new Map<number, boolean>();

  constructor(findings: readonly Finding[], calls: readonly DecodedCall[]) {
    const isNeedless = ({ rule, blame }: Finding): boolean =>
      (rule === "perpetual-diff" || rule === "replacement") && blame !== "input";
    this.faults = findings.filter(
      (finding) =>
        isNeedless(finding) || (finding.severity === "error" && finding.blame !== "input" && finding.call !== null),
    );
    this.unhealthy = new Set(
      [...this.faults, ...findings.filter(({ severity }) => severity === "error")].flatMap((finding) => finding.calls),
    );
    this.calls = new Map(calls.map((decoded) => [decoded.call.id, decoded]));
  }

  /** Whether a recorded answer is one to hold a live one to. */
  isHealthy({ id, status }: Call): boolean {
    return status === "OK" && !this.unhealthy.has(id);
  }

  notePlan({ id }: Call, recorded: Action, live: Action): void {
    this.plans.set(id, recorded === live);
  }

  /** The live findings, with a `fixed` one for each recorded fault that was tried again and is gone. */
  settle(live: readonly Finding[], sent: ReadonlySet<number>): { findings: Finding[]; unchecked: Finding[] } {
    const errors = live.filter(({ severity }) => severity === "error");
    const [excused, settled, unchecked] = [new Set<Finding>(), [] as Finding[], [] as Finding[]];
    for (const fault of this.faults) {
      // Refusing a configuration with a clear message is a fix for crashing on it.
      const refusals = fault.rule === "diagnostic" ? [] : errors.filter((error) => this.isRefusalOf(error, fault));
      const plan = fault.calls.map((id) => this.plans.get(id)).find((isStill) => isStill !== undefined);
      const isStill =
        plan === true ||
        errors.some(
          (error) =>
            !refusals.includes(error) && (error.story === fault.story || fault.calls.includes(error.call ?? 0)),
        );
      for (const refusal of refusals) excused.add(refusal);
      if (refusals.length === 0 && !sent.has(fault.call ?? 0) && !isStill) unchecked.push(fault);
      else if (!isStill) settled.push(fixed(fault, refusals[0]));
      else if (fault.severity === "note") settled.push(fault);
    }
    return { findings: [...live.filter((finding) => !excused.has(finding)), ...settled], unchecked };
  }

  private isRefusalOf(error: Finding, fault: Finding): boolean {
    const configOf = ({ call }: Finding): Value => get(this.calls.get(call)?.request[0], "config");
    const isValidation = this.calls.get(error.call)?.call.method.role === "validate";
    return (
      error.rule === "diagnostic" &&
      isValidation &&
      error.typeName === fault.typeName &&
      isCompatible(configOf(error), configOf(fault))
    );
  }
}

function fixed(fault: Finding, refusal: Finding | undefined): Finding {
  const how = refusal ? `the configuration is now refused (${refusal.message})` : "it no longer happens";
  const finding: Finding = {
    ...fault,
    rule: "fixed",
    severity: "note",
    title: undefined,
    message: `Fixed, ${how}. The recorded fault: ${fault.message}`,
    details: { fixed_rule: string(fault.rule) },
  };
  return { ...finding, advice: adviceFor(finding) };
}

/** Decides which of the findings in a trial are faults of the provider, and which of those are the same fault. */

import { callShowing, isChange } from "../analysis/digest.js";
import { detailOf, type Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { memberAt } from "../protocol/block.js";
import { crashedFunctions, crashSummary } from "../protocol/log-lines.js";
import { requestOf } from "../protocol/messages.js";
import { subjectBlock } from "../protocol/slots.js";
import { formatAttributeNames, formatPath, type Path, truncateAtSet } from "../values/path.js";
import { isNull, textOf, valueAt } from "../values/value.js";
import { analyseTrial } from "./analyse-trial.js";
import { usesRecordedObject } from "./seed.js";
import type { TrialCommand, TrialRun } from "./trial-run.js";

/** A finding, and a text that is the same for others that most likely come from the same mistake. */
export interface Fault {
  readonly finding: Finding;
  readonly key: string;
  /** The call that shows it. For a plan that is not empty, that is the plan. */
  readonly decoded: DecodedCall;
}

const VALUES_IN_TEXT = /\d+|"[^"]*"|'[^']*'/g;
const GO_RUNTIME = /^(?:panic$|runtime\.)/;

/** Whether the provider chose the value at `path`. */
function isComputedAt(decoded: DecodedCall, path: Path): boolean {
  const member = memberAt(subjectBlock(decoded.context), path);
  if (!member?.computed) return false;
  return !member.optional || isNull(valueAt(requestOf(decoded).config, truncateAtSet(path)));
}

/**
 * The analysis takes a change for an edit if no apply has had that configuration. In a trial, that happens only if the
 * plan before was empty although it had an unknown, so that core applied nothing.
 */
function asDroppedUpdate(finding: Finding): Finding {
  const { path = [] } = finding;
  const cause = {
    kind: "unknown-input",
    certain: true,
    message: "The provider planned the prior value for an unknown one.",
    path,
  } as const;
  return {
    ...finding,
    rule: finding.rule === "replacement" ? "replacement" : "perpetual-diff",
    severity: "error",
    blame: "provider",
    message: `The apply left out the new value of ${formatPath(path)}, so the next plan is not empty.`,
    cause,
    advice: "In the provider, leave an unknown value unknown.",
  };
}

/** A change in a plan that should have been empty. */
function judgeChange(finding: Finding, plan: DecodedCall, command: TrialCommand, run: TrialRun): Finding | undefined {
  const isReplacement = finding.rule === "replacement";
  // An import cannot know all arguments, so the update that follows it is expected.
  if (command.isImport) return isReplacement ? finding : undefined;
  if (!command.isRepeat) return undefined;

  if (finding.cause?.kind === "configuration") return asDroppedUpdate(finding);

  const origin = textOf(detailOf(finding, "origin"));
  // A provider may rightly renew an object by way of a computed attribute, as when a certificate has expired.
  const mayBeRenewal = finding.blame !== "provider" && isComputedAt(plan, finding.path ?? []);
  // Someone else may have changed the recorded object. And without a read, an update may be one that a read would avoid.
  const mayBeDrift =
    usesRecordedObject(run.trial) &&
    (origin === "read" || (command.skipsRefresh && origin === "plan" && !isReplacement));
  if (mayBeRenewal || mayBeDrift) return finding;
  return { ...finding, severity: "error", blame: "provider" };
}

/** A provider may refuse a configuration at any time. It may not fail on an object that it has just accepted. */
function judgeDiagnostic(finding: Finding, command: TrialCommand, run: TrialRun): Finding | undefined {
  if (finding.severity !== "error" || finding.blame === "input") return undefined;
  if (finding.blame === "provider") return finding;
  const isOwnObject = command.isRepeat && !usesRecordedObject(run.trial);
  const isUpgrade = run.transcript.calls[(finding.call ?? 0) - 1]?.call.method.kind === "UpgradeResourceState";
  return isOwnObject || isUpgrade ? finding : undefined;
}

function judgeFinding(finding: Finding, decoded: DecodedCall, run: TrialRun): Finding | undefined {
  const command = run.commands[finding.session - 1] as TrialCommand;
  if (command.isRetry) return undefined;
  if (isChange(finding)) return judgeChange(finding, decoded, command, run);
  if (finding.rule === "diagnostic") return judgeDiagnostic(finding, command, run);
  // Core lets the legacy SDK do these. One that does harm shows in the second plan.
  return finding.severity === "tolerated" ? undefined : finding;
}

/**
 * The attribute at fault, without indices and keys. One mistake often spoils several computed attributes, so those
 * count as one.
 */
function placeOf({ path = [] }: Finding, decoded: DecodedCall): string {
  return isComputedAt(decoded, path) ? "computed" : formatAttributeNames(path);
}

function keyOf(finding: Finding, decoded: DecodedCall): string {
  const { rule, severity, message } = finding;
  // A fault in the provider's configuration is the same whichever type is planned after it.
  const { typeName } = decoded.call;
  const panic = textOf(detailOf(finding, "panic"));
  const crash = panic && [
    crashSummary(panic).replace(VALUES_IN_TEXT, ""),
    crashedFunctions(panic).find((name) => !GO_RUNTIME.test(name)),
  ];
  const summary = rule === "rpc-error" ? message.replace(VALUES_IN_TEXT, "") : textOf(detailOf(finding, "summary"));
  const method = finding.path ? "" : decoded.call.method.name;
  const needsUnknown = finding.cause?.kind === "unknown-input";
  return JSON.stringify([
    typeName,
    rule,
    severity,
    crash || [summary, method, placeOf(finding, decoded), needsUnknown],
  ]);
}

export function faultsOf(run: TrialRun): Fault[] {
  return analyseTrial(run).flatMap((found) => {
    const decoded = run.transcript.calls[(callShowing(found) ?? 0) - 1];
    const finding = decoded && judgeFinding(found, decoded, run);
    return finding && decoded ? [{ finding, decoded, key: keyOf(finding, decoded) }] : [];
  });
}

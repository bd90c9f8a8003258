/** Masking the values, paths and message of a finding. */
import type { Evidence, Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { SIDES, valuesIn } from "../protocol/slots.js";
import { type Path, truncateAtSet } from "../values/path.js";
import { leavesWhere, NULL, type Value, valueAt } from "../values/value.js";
import type { Masker } from "./masker.js";

/** Masks a finding by the marks of `decoded`, the call in which it happened. */
export function maskFinding(masker: Masker, finding: Finding, decoded: DecodedCall | undefined): Finding {
  const { path = [], innerPath, details } = finding;
  const field = finding.rule === "invalid-identity" ? "identity_data" : "result";
  const marks = decoded && masker.marks(decoded, field);
  // A value from inside a JSON string is secret if the string as a whole is.
  const isInsideSecret = innerPath !== undefined && decoded !== undefined && isMaskedWhole(masker, decoded, path);
  const evidenceMarks = marks && isInsideSecret ? { ...marks, reason: () => "inside a secret" } : marks;

  const maskEvidence = (evidence: Evidence | undefined): Evidence | undefined => {
    if (!evidence?.value) return evidence;
    return { ...evidence, value: masker.value(evidence.value, evidenceMarks, [...path, ...(innerPath ?? [])]) };
  };
  const maskPath = (unmasked: Path | undefined): Path | undefined =>
    unmasked && marks ? masker.path(unmasked, marks) : unmasked;
  return {
    ...finding,
    path: maskPath(finding.path),
    innerPath: maskPath(innerPath),
    corePath: maskPath(finding.corePath),
    message: masker.text(finding.message),
    title: finding.title && masker.text(finding.title),
    expected: maskEvidence(finding.expected),
    actual: maskEvidence(finding.actual),
    prior: maskEvidence(finding.prior),
    details: details && Object.fromEntries(Object.entries(details).map(([name, value]) => [name, masker.value(value)])),
  };
}

/** One call can have thousands of findings, and must not be masked again for each. */
const maskedValuesByCall = new WeakMap<DecodedCall, { masker: Masker; values: Value[] }>();

/** The Terraform values in a call's messages, masked. */
function maskedValues(masker: Masker, decoded: DecodedCall): Value[] {
  const cached = maskedValuesByCall.get(decoded);
  if (cached?.masker === masker) return cached.values;
  const shown = masker.call(decoded);
  const found = SIDES.flatMap((side) => shown[side].flatMap((message) => valuesIn(shown.context, side, message)));
  const values = found.map(({ value }) => value);
  maskedValuesByCall.set(decoded, { masker, values });
  return values;
}

/** Whether any of the call's values has a string at `path` that is one secret from start to end. */
function isMaskedWhole(masker: Masker, decoded: DecodedCall, path: Path): boolean {
  const isWholeSecret = (leaf: Value): boolean => leaf.kind === "string" && leaf.template?.length === 1;
  return maskedValues(masker, decoded).some((value) => {
    const valueAtPath = valueAt(value, truncateAtSet(path)) ?? NULL;
    return leavesWhere(valueAtPath, isWholeSecret).length > 0;
  });
}

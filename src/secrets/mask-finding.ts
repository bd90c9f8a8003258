/** Masking the values, paths and message of a finding. */
import type { Cause } from "../model/cause.js";
import type { Evidence, Finding } from "../model/findings.js";
import type { DecodedCall } from "../model/records.js";
import { SIDES, valuesIn } from "../protocol/slots.js";
import { quote } from "../values/json.js";
import { type Path, truncateAtSet } from "../values/path.js";
import { leavesWhere, NULL, textOf, type Value, valueAt } from "../values/value.js";
import { leafText, type Marks } from "./marks.js";
import { maskAddress, maskSubject } from "./mask-records.js";
import { type MaskedFields, notSecret } from "./masked.js";
import { type Masker, NO_MARKS } from "./masker.js";

function maskCause(masker: Masker, { kind, certain, message, address, path, call, cause }: Cause): MaskedFields<Cause> {
  return {
    kind,
    certain,
    message: masker.text(message),
    address: address === undefined ? undefined : maskAddress(masker, address),
    path: path && masker.path(path, NO_MARKS),
    call,
    cause: cause && maskCause(masker, cause),
  };
}

/** Masks a finding by the marks of `decoded`, the call in which it happened. */
export function maskFinding(masker: Masker, finding: Finding, decoded: DecodedCall | undefined): MaskedFields<Finding> {
  const { path = [], innerPath, details, injection } = finding;
  const field = finding.rule === "invalid-identity" ? "identity_data" : "result";
  const marks = decoded ? masker.marks(decoded, field) : NO_MARKS;
  const innerMarks = decoded && innerPath ? marksInsideString(marks, maskedStringsAt(masker, decoded, path)) : marks;

  const maskEvidence = ({ label, value }: Evidence): MaskedFields<Evidence> => ({
    label: notSecret(label),
    value: value && masker.value(value, innerMarks, [...path, ...(innerPath ?? [])]),
  });
  return {
    rule: finding.rule,
    severity: finding.severity,
    blame: finding.blame,
    message: masker.text(finding.message),
    title: finding.title === undefined ? undefined : masker.text(finding.title),
    path: finding.path && masker.path(finding.path, marks),
    innerPath: innerPath && masker.path(innerPath, innerMarks, path),
    corePath: finding.corePath && masker.path(finding.corePath, marks),
    expected: finding.expected && maskEvidence(finding.expected),
    actual: finding.actual && maskEvidence(finding.actual),
    prior: finding.prior && maskEvidence(finding.prior),
    values: finding.values?.map(maskEvidence),
    cause: finding.cause && maskCause(masker, finding.cause),
    details: details && Object.fromEntries(Object.entries(details).map(([name, value]) => [name, masker.value(value)])),
    session: finding.session,
    launch: finding.launch,
    provider: notSecret(finding.provider),
    typeName: notSecret(finding.typeName),
    story: finding.story,
    confirmed: finding.confirmed,
    injection: injection && {
      call: injection.call,
      certain: injection.certain,
      description: masker.text(injection.description),
    },
    call: finding.call,
    calls: finding.calls,
    advice: notSecret(finding.advice),
    ...maskSubject(masker, finding),
  };
}

/** One call can have thousands of findings, and must not be masked again for each. */
const maskedValuesByCall = new WeakMap<DecodedCall, { masker: Masker; values: Value[] }>();

/** The Terraform values in a call's messages, masked. */
function maskedValues(masker: Masker, decoded: DecodedCall): Value[] {
  const cached = maskedValuesByCall.get(decoded);
  if (cached?.masker === masker) return cached.values;
  const found = SIDES.flatMap((side) =>
    masker.messages(decoded, side).flatMap((message) => valuesIn(decoded.context, side, message)),
  );
  const values = found.map(({ value }) => value);
  maskedValuesByCall.set(decoded, { masker, values });
  return values;
}

/** The strings at `path` in any of the call's values in which something is masked, as they are shown. */
function maskedStringsAt(masker: Masker, decoded: DecodedCall, path: Path): string[] {
  const isMasked = (leaf: Value): boolean => leaf.kind === "string" && leaf.template !== undefined;
  return maskedValues(masker, decoded)
    .flatMap((value) => leavesWhere(valueAt(value, truncateAtSet(path)) ?? NULL, isMasked))
    .map(({ leaf }) => textOf(leaf));
}

/** A value or a key from inside a JSON string that has secrets is secret too, unless that string is shown with it. */
function marksInsideString(marks: Marks, maskedStrings: readonly string[]): Marks {
  if (maskedStrings.length === 0) return marks;
  const reasonFor = (text: string): string | undefined =>
    maskedStrings.some((shown) => shown.includes(text)) ? undefined : "inside a secret";
  return {
    ...marks,
    reason: (_path, leaf) => reasonFor(leaf.kind === "string" ? quote(leaf.value) : `${leafText(leaf)}`),
    keyReason: (_path, key) => reasonFor(quote(key)),
  };
}

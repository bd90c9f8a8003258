/** What `probe` prints: each bug with its variation, and a summary of what was covered. */

import { groupBy } from "../collections.js";
import { TfwireError } from "../errors.js";
import { findingJson } from "../model/findings.js";
import { findingsSummary } from "../render/findings.js";
import { inOneLine, prose } from "../render/layout.js";
import { bold, dim, indent, type Line, line } from "../render/styled.js";
import { count, firstFew, formatDuration } from "../render/units.js";
import { isLate } from "../repro/arguments.js";
import { findingLinesWithoutCalls } from "../repro/finding-text.js";
import type { Printable } from "../values/json.js";
import { toNotation } from "../values/notation.js";
import { formatPath } from "../values/path.js";
import type { Value } from "../values/value.js";
import { credentialRemarks, type Remark, standingRemark } from "../verify/report.js";
import type { Bug } from "./bugs.js";
import type { Omission } from "./coverage.js";
import { describeEdit, EDIT_KINDS } from "./edit.js";
import type { ProbeResult } from "./probe.js";
import type { Level, Operation, Trial } from "./seed.js";

const MAX_LISTED_TYPES = 20;
const MAX_REASON_LENGTH = 200;

const OPERATIONS: Readonly<Record<Operation, string>> = {
  create: "a create",
  update: "an update",
  upgrade: "a plan of the recorded state",
  import: "an import by id",
};

/** Such as `an update with .length = 0`. */
export function describeTrial({ operation, edits }: Trial): string {
  if (edits.length > 0) return `${OPERATIONS[operation]} with ${edits.map(describeEdit).join("; ")}`;
  return operation === "create" || operation === "update"
    ? `${OPERATIONS[operation]} with nothing varied`
    : OPERATIONS[operation];
}

/** `directory` is that of its reproduction, if one was written. */
export function bugLines(bug: Bug, directory: string | undefined, width: number): Line[] {
  const { findings, trial, isRepeatable, variationCount } = bug;
  const others = variationCount > 1 && dim(` Also shown by ${count(variationCount - 1, "other variation")}.`);
  const remarks = [
    line(bold("Shown by "), `${describeTrial(trial)}.`, others),
    ...(isRepeatable === false
      ? [line("It did not happen again in a new process or under a new name, so the CLI may not show it.")]
      : []),
    ...(isRepeatable === null ? [line("It was not tried again, since its type is no longer applied.")] : []),
    ...(directory === undefined ? [] : [line(bold("Reproduction: "), directory)]),
  ];
  return [...findingLinesWithoutCalls(findings, width), ...indent(remarks.flatMap((each) => prose(each, width - 2)))];
}

/** One object for each finding, as `explain --json` has it, with the variation. */
export function bugJson(
  { findings, trial, isRepeatable, variationCount }: Bug,
  directory: string | undefined,
): Printable[] {
  const edits = trial.edits.map(({ kind, path, value }) => ({
    kind,
    path: formatPath(path),
    value: toNotation(isLate(value) ? value.becomes : value),
  }));
  const variation = { operation: trial.operation, edits, description: describeTrial(trial), count: variationCount };
  return findings.map((finding) => ({
    ...findingJson(finding),
    session: undefined,
    launch: undefined,
    variation,
    repeatable: isRepeatable,
    repro: directory,
  }));
}

/** What is said before the first apply. */
export function applyRemarks(types: readonly string[], settings: readonly Value[], isIsolated: boolean): Remark[] {
  const heading =
    "--apply: the provider will now create, change and destroy real objects of these types, one at a time:";
  return [{ heading, rows: [types.join(", ")] }, ...credentialRemarks(settings, isIsolated)];
}

function omissionRemarks(what: string, omissions: readonly Omission[]): Remark[] {
  const rows = [...groupBy(omissions, ({ typeName }) => typeName)].map(([typeName, [first]]) => {
    const reason = inOneLine(first?.reason ?? "");
    return `${typeName}: ${reason.length > MAX_REASON_LENGTH ? `${reason.slice(0, MAX_REASON_LENGTH)}…` : reason}`;
  });
  return rows.length > 0
    ? [{ heading: `${what} ${count(rows.length, "type")}:`, rows: firstFew(rows, MAX_LISTED_TYPES) }]
    : [];
}

function typeList(types: ReadonlySet<string>): string {
  return firstFew([...types].sort(), MAX_LISTED_TYPES).join(", ");
}

function coveredRemark({ coverage }: ProbeResult): Remark {
  const { checkedTypes, byOperation, byKind, applied, refused } = coverage;
  const kindNames = { ...EDIT_KINDS, combination: "combinations" };
  const kinds = Object.entries(kindNames).flatMap(([kind, name]) => {
    const amount = byKind.get(kind as keyof typeof kindNames);
    return amount ? `${name} ${amount}` : [];
  });
  const operations = (Object.keys(OPERATIONS) as Operation[]).flatMap((operation) => {
    const amount = byOperation.get(operation);
    return amount ? count(amount, operation) : [];
  });
  const rows = [
    typeList(checkedTypes),
    `${operations.join(", ")}; ${applied > 0 ? `${applied} with real objects` : "all only planned"}`,
    kinds.join(", "),
    refused > 0 ? `the provider refused ${refused} more, which is no finding` : "",
  ];
  return { heading: `covered ${count(checkedTypes.size, "resource type")}:`, rows: rows.filter((row) => row !== "") };
}

function uncoveredRows({ coverage, schemas }: ProbeResult, level: Level, isInterrupted: boolean): string[] {
  const { untried, untriedTypes, otherTypes, withoutObject, unimported, hasRead, unread } = coverage;
  const whyUntried = isInterrupted ? "the probe was interrupted" : "the time ran out (--time gives more)";
  const hasOtherKinds = (["data", "ephemeral", "function", "list", "action"] as const).some(
    (kind) => schemas.names(kind).length > 0,
  );
  const rows = [
    level !== "apply" && "the results of applies, and the plan after each: that needs --apply",
    level === "plan" && "reads and imports: that needs --read",
    level === "read" &&
      !hasRead &&
      unread.length === 0 &&
      untried === 0 &&
      "reads and imports: that needs a recorded object that still exists, or --apply",
    withoutObject.size > 0 &&
      `updates of ${typeList(withoutObject)}: that needs an object, from a recording or from --apply`,
    unimported.size > 0 && `imports of ${typeList(unimported)}: the provider imported nothing by the object's id`,
    untried > 0 && `${count(untried, "variation")} or more: ${whyUntried}`,
    untriedTypes > 0 && `${count(untriedTypes, "resource type")}: ${whyUntried}`,
    otherTypes > 0 && `${count(otherTypes, "other resource type")}: name one with --type`,
    hasOtherKinds && "data sources, functions and all else that is not a managed resource",
  ];
  return rows.filter((row) => row !== false);
}

export function coverageRemarks(result: ProbeResult, level: Level, isInterrupted: boolean): Remark[] {
  const { checkedTypes, unseeded, unread, unapplied } = result.coverage;
  const uncovered = uncoveredRows(result, level, isInterrupted);
  return [
    ...(checkedTypes.size > 0 ? [coveredRemark(result)] : []),
    ...omissionRemarks("could not seed", unseeded),
    ...omissionRemarks("could not read", unread),
    ...omissionRemarks("could not apply", unapplied),
    ...(uncovered.length > 0 ? [{ heading: "not covered:", rows: uncovered }] : []),
  ];
}

export function hasErrors({ bugs }: ProbeResult): boolean {
  return bugs.some(({ findings: [first] }) => first.severity === "error");
}

/** The error for a probe that shows nothing about the provider, and so must not pass. */
export function nothingChecked(result: ProbeResult): TfwireError | undefined {
  const { checkedTypes, applied, unapplied, hasRead, unread } = result.coverage;
  if (checkedTypes.size === 0) {
    return new TfwireError("nothing could be checked", "Record a healthy apply of the provider, and probe with that.");
  }
  if (applied > 0 || hasErrors(result)) return undefined;
  const hasFailure = (omissions: readonly Omission[]): boolean => omissions.some(({ isFailure }) => isFailure);
  const hint = "Check the provider's errors above. --set replaces a recorded setting, such as an endpoint.";
  if (hasFailure(unapplied)) return new TfwireError("--apply could check nothing, since no create succeeded", hint);
  if (hasRead || !hasFailure(unread)) return undefined;
  return new TfwireError("--read could check nothing, since no read found an object", hint);
}

/** What is said of the real objects at the end. tfwire cannot see whether a destroy has really removed one. */
export function cleanUpRemark({ standing }: ProbeResult): Remark {
  return standing.length > 0
    ? standingRemark(standing)
    : { heading: "--apply: the provider reports no object as left" };
}

/** The last line of the summary. */
export function verdictRemark(result: ProbeResult, randomSeed: number, isInterrupted: boolean): Remark {
  const { bugs, coverage, callCount, durationMs } = result;
  const found = findingsSummary(bugs.map(({ findings: [first] }) => first));
  const work = `${count(coverage.tried, "variation")} and ${count(callCount, "call")} in ${formatDuration(durationMs)}`;
  const verdict = hasErrors(result) ? "failed" : "passed";
  return { heading: `${isInterrupted ? "interrupted" : verdict}: ${found}, from ${work} (--seed ${randomSeed})` };
}

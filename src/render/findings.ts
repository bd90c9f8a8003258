/** Findings as text, for `tfwire explain`, `tfwire verify` and the UI. */
import type { Category } from "../analysis/rules/legacy-sdk.js";
import { groupBy, unique } from "../collections.js";
import { formatSource } from "../model/configuration.js";
import { bySeverity, detailOf, type Finding, SEVERITIES, type Severity } from "../model/findings.js";
import { addressText } from "../model/subject.js";
import { formatTest } from "../model/tests.js";
import { type Change, diff } from "../values/diff.js";
import { truncateAtSet } from "../values/path.js";
import { isContainer, textOf, type Value } from "../values/value.js";
import { SEVERITY_STYLES } from "./call.js";
import { CELL_LENGTH, changeLines } from "./changes.js";
import { fields, table, wrap } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, linesOf, span } from "./styled.js";
import { count } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

/** Prose is hard to read when it is wider. */
const PROSE_WIDTH = 110;
const MAX_OUTPUT_LINES = 16;
const MAX_LISTED_CALLS = 8;
/** A longer value is cut short. `tfwire show` prints all of it. */
const MAX_VALUE_CHARACTERS = 600;

/** The details that hold what a provider printed. */
const OUTPUT_DETAILS = ["printed", "panic", "stderr"] as const;

/** What a finding is about: a resource's address, or else its type, or else the provider. */
export function findingSubject(finding: Finding): string {
  return addressText(finding) ?? (finding.typeName || finding.provider);
}

function prose(lines: readonly Line[], width: number): Line[] {
  return lines.flatMap((each) => wrap(each, Math.min(width, PROSE_WIDTH)));
}

/** The changes that two containers have inside sets. */
function changesInSets(before: Value | undefined, after: Value | undefined): Change[] {
  if (!before || !after || !isContainer(before) || !isContainer(after)) return [];
  return diff(before, after).filter(({ path }) => truncateAtSet(path).length < path.length);
}

/** The values of a finding. A path cannot point into a set, so for sets this lists the elements that differ. */
function evidenceLines({ expected, actual, prior }: Finding, width: number): Line[] {
  const changes = changesInSets(expected?.value, actual?.value);
  if (expected && actual && changes.length > 0) return changeLines(changes, [expected.label, actual.label], width);
  const shown = [expected, actual, prior].filter((evidence) => evidence !== undefined);
  return fields(
    shown.map(({ label, value }) => [label, inlineValue(value, MAX_VALUE_CHARACTERS)]),
    width,
  );
}

function outputLines(finding: Finding): Line[] {
  return OUTPUT_DETAILS.flatMap((name) => {
    const text = textOf(detailOf(finding, name));
    const lines = text ? linesOf(text) : [];
    if (lines.length === 0) return [];
    const shown = lines.slice(0, MAX_OUTPUT_LINES);
    const hiddenCount = lines.length - shown.length;
    if (hiddenCount > 0) shown.push([dim(`… ${hiddenCount} more lines: tfwire logs --level error`)]);
    return [[dim(name)], ...indent(shown)];
  });
}

/** Such as `Call 3`, or `Calls 3, 4`. */
function listCalls(calls: readonly number[]): string {
  const noun = calls.length > 1 ? "Calls" : "Call";
  const listed = calls.slice(0, MAX_LISTED_CALLS).join(", ");
  const hiddenCount = calls.length - MAX_LISTED_CALLS;
  return hiddenCount > 0 ? `${noun} ${listed} and ${hiddenCount} more` : `${noun} ${listed}`;
}

/** What core said of an error. It is quoted only if core's log has it, and the message does not have it already. */
function verdictText({ severity, confirmed, title, message }: Finding): string {
  if (severity !== "error" || !title || message.endsWith(title) || confirmed === undefined) return "";
  return confirmed ? ` Core says: ${title}` : " Core did not report this.";
}

/** Where a group of findings happened, and core's verdict. */
function locationLine(group: readonly Finding[]): Line {
  const [first] = group as [Finding];
  const { launch, session, source } = first;
  const calls = unique(group.flatMap((finding) => finding.calls));
  const place = calls.length > 0 ? listCalls(calls) : `Launch ${launch}`;
  const block = source ? `, ${formatSource(source)}` : "";
  return [dim(`${place}, session ${session}${block}.${verdictText(first)}`)];
}

/** The first line of a finding: its severity, subject, rule and blame. */
export function findingHeading(finding: Finding): Line {
  const { severity, rule, blame } = finding;
  return line(
    span(severity, SEVERITY_STYLES[severity]),
    "  ",
    bold(findingSubject(finding)),
    "  ",
    rule,
    dim("  blame: "),
    blame,
  );
}

/** One group from `groupFindings`, under one heading. Leave out its test where a heading above has named that. */
export function findingGroupLines(group: readonly Finding[], width: number, { namesTest = true } = {}): Line[] {
  const [first] = group as [Finding];
  const testLines = first.test && namesTest ? prose([line(dim("In "), formatTest(first.test))], width - 2) : [];
  const body = group.flatMap((finding) => [
    ...prose(linesOf(finding.message), width - 2),
    ...indent([...evidenceLines(finding, width - 4), ...outputLines(finding)]),
  ]);
  return [
    ...wrap(findingHeading(first), width, 2),
    ...indent([...testLines, ...body, ...prose([locationLine(group), line(first.advice)], width - 2)]),
  ];
}

/** The categories of tolerated findings that do no harm, with the title of each one's table. */
const HARMLESS_CATEGORIES: readonly { category: Category; title: string }[] = [
  { category: "empty", title: "null against empty" },
  { category: "default", title: "defaults that the provider filled in" },
];

/** The title of the table that a finding goes in, if it is harmless. */
function harmlessTitleOf(finding: Finding): string | undefined {
  if (finding.severity !== "tolerated") return undefined;
  const own = textOf(detailOf(finding, "category"));
  return HARMLESS_CATEGORIES.find(({ category }) => category === own)?.title;
}

/** Harmless findings are many, so each gets only one row of a table. */
function harmlessLines(title: string, findings: readonly Finding[], width: number): Line[] {
  const rows = findings.map((finding) => [
    line(findingSubject(finding)),
    pathLabel(finding.path ?? []),
    line(
      inlineValue(finding.expected?.value, CELL_LENGTH),
      dim(" → "),
      inlineValue(finding.actual?.value, CELL_LENGTH),
    ),
    [dim(`${finding.actual?.label} in call ${finding.call}`)],
  ]);
  const columns = [
    { title: "", min: 16 },
    { title: "", min: 16 },
    { title: "", min: 14 },
    { title: "", min: 7 },
  ];
  return [
    line(span("tolerated", "warning"), "  ", bold(`Harmless: ${title}`), dim(` (${findings.length})`)),
    ...indent(table(columns, rows, width - 2)),
  ];
}

/** Groups the findings that share a call, rule, severity and blame. The most serious come first. */
export function groupFindings(findings: readonly Finding[]): Finding[][] {
  const groups = groupBy(
    findings.toSorted(bySeverity),
    ({ launch, call, rule, severity, blame }) => `${launch} ${call} ${rule} ${severity} ${blame}`,
  );
  return [...groups.values()];
}

/** The most serious first. Those that are tolerated and harmless go in tables at the end. */
function linesOfOneTest(findings: readonly Finding[], width: number): Line[] {
  const byHarmlessTitle = groupBy(findings, harmlessTitleOf);
  const notHarmless = byHarmlessTitle.get(undefined) ?? [];
  const sections = groupFindings(notHarmless).map((group) => findingGroupLines(group, width, { namesTest: false }));
  for (const { title } of HARMLESS_CATEGORIES) {
    const harmless = byHarmlessTitle.get(title);
    if (harmless) sections.push(harmlessLines(title, harmless, width));
  }
  return joinSections(sections);
}

/** All findings. Those of a test come under a heading for each of its steps, and the worst step comes first. */
export function findingsLines(findings: readonly Finding[], width: number): Line[] {
  const byTest = groupBy(findings.toSorted(bySeverity), ({ test }) => test?.name);
  const steps = [...byTest.values()].flatMap((ofTest) => [...groupBy(ofTest, ({ test }) => test && formatTest(test))]);
  return joinSections(
    steps.map(([heading, ofStep]) =>
      heading ? [[bold(heading)], ...indent(linesOfOneTest(ofStep, width - 2))] : linesOfOneTest(ofStep, width),
    ),
  );
}

export function countBySeverity(findings: readonly Finding[]): Map<Severity, number> {
  const groups = groupBy(findings, ({ severity }) => severity);
  return new Map([...groups].map(([severity, { length }]) => [severity, length]));
}

/** Numbers of findings in words, worst first, such as `1 error, 7 tolerated`. */
export function countsSummary(counts: ReadonlyMap<Severity, number>): string {
  const parts = SEVERITIES.flatMap((severity) => {
    const number = counts.get(severity);
    if (!number) return [];
    return severity === "tolerated" ? `${number} tolerated` : count(number, severity);
  });
  return parts.join(", ") || "no findings";
}

export function findingsSummary(findings: readonly Finding[]): string {
  return countsSummary(countBySeverity(findings));
}

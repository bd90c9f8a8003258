/** Findings as text, for `tfwire explain`, `tfwire verify` and the UI. */
import type { CitedFinding } from "../analysis/citations.js";
import { type Group, groupFindings } from "../analysis/digest.js";
import type { Category } from "../analysis/rules/legacy-sdk.js";
import { groupBy, unique } from "../collections.js";
import { chainOf } from "../model/cause.js";
import { formatSource } from "../model/configuration.js";
import { bySeverity, detailOf, type Finding, NOT_RECORDED, SEVERITIES, type Severity } from "../model/findings.js";
import { addressText } from "../model/subject.js";
import { formatTest } from "../model/tests.js";
import { textOf } from "../values/value.js";
import { INJECTED, SEVERITY_STYLES } from "./call.js";
import { CELL_LENGTH } from "./changes.js";
import { causeLines, citationLines, outputLines, stageTable, valueLinesOf } from "./evidence.js";
import { prose, table, wrap } from "./layout.js";
import { bold, dim, indent, joinSections, type Line, line, linesOf, span } from "./styled.js";
import { count } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

const MAX_LISTED_CALLS = 8;
/** This many values of one plan, or more, go in a table if they have the same cause. */
const MIN_TABLE_ROWS = 3;

/** What a finding is about: a resource's address, or else its type, or else the provider. */
export function findingSubject(finding: Finding): string {
  return addressText(finding) ?? (finding.typeName || finding.provider);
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

function messageLines({ message }: Finding, width: number): Line[] {
  return linesOf(message).flatMap((each) => prose(each, width));
}

function injectionLine({ injection }: Finding): Line | undefined {
  if (!injection) return undefined;
  const { call, certain, description } = injection;
  const verb = certain ? "follows" : "may follow";
  return [span(`This ${verb} from what tfwire did to call ${call}: ${description}.`, INJECTED.style)];
}

/** Findings that have one cause, and then that cause. */
function linesOfOneCause(findings: readonly CitedFinding[], width: number): Line[] {
  const [first] = findings as [CitedFinding];
  const isTable = findings.length >= MIN_TABLE_ROWS && first.values !== undefined;
  const values = isTable
    ? [
        ...messageLines({ ...first, message: `${first.message} The same goes for the others here.` }, width),
        ...indent(stageTable(findings, width - 2)),
      ]
    : findings.flatMap((finding) => [
        ...messageLines(finding, width),
        ...indent([...valueLinesOf(finding, width - 2), ...outputLines(finding)]),
      ]);
  const cited = findings.find(({ http }) => http) ?? first;
  return [...values, ...causeLines(first.cause, width), ...citationLines(cited, width)];
}

/**
 * One group under one heading, with at most `limit` of its findings. Leave out its test where a heading above has named
 * that.
 */
export function findingGroupLines(
  group: Group<CitedFinding>,
  width: number,
  { namesTest = true, limit = Number.POSITIVE_INFINITY } = {},
): Line[] {
  const [first] = group;
  const shown = group.slice(0, limit);
  const byCause = groupBy(shown, ({ call, cause }) =>
    JSON.stringify([call, chainOf(cause).map(({ message }) => message)]),
  );
  const inProse = (each: Line): Line[] => prose(each, width - 2);
  const injection = group.map(injectionLine).find(Boolean);
  const body = [
    ...(injection ? inProse(injection) : []),
    ...(first.test && namesTest ? inProse(line(dim("In "), formatTest(first.test))) : []),
    ...[...byCause.values()].flatMap((findings) => linesOfOneCause(findings, width - 2)),
    ...(group.length > limit ? [[dim(`And ${group.length - limit} more, which \`tfwire explain --all\` lists.`)]] : []),
    ...(first.session === NOT_RECORDED ? [] : inProse(locationLine(group))),
    ...unique(shown.map(({ advice }) => advice).filter(Boolean)).flatMap((advice) => inProse(line(advice))),
  ];
  return [...wrap(findingHeading(first), width, 2), ...indent(body)];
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

/** Puts the items of a test under a heading for each of its steps, in the order in which they first appear. */
export function byTestStep<Item>(
  items: readonly Item[],
  findingOf: (item: Item) => Finding,
  width: number,
  linesOfStep: (items: readonly Item[], width: number) => Line[],
): Line[] {
  const headingOf = (item: Item): string | null => {
    const { test } = findingOf(item);
    return test && formatTest(test);
  };
  const byTest = groupBy(items, (item) => findingOf(item).test?.name);
  const steps = [...byTest.values()].flatMap((ofTest) => [...groupBy(ofTest, headingOf)]);
  return joinSections(
    steps.map(([heading, ofStep]) =>
      heading ? [[bold(heading)], ...indent(linesOfStep(ofStep, width - 2))] : linesOfStep(ofStep, width),
    ),
  );
}

/** All findings, with none folded into another. The worst step of a test comes first. */
export function findingsLines(findings: readonly CitedFinding[], width: number): Line[] {
  return byTestStep(findings.toSorted(bySeverity), (finding) => finding, width, linesOfOneTest);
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

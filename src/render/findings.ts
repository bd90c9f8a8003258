import { groupBy, unique } from "../collections.js";
import { bySeverity, type Evidence, type Finding } from "../model/findings.js";
import { diff } from "../values/diff.js";
import { addressable } from "../values/path.js";
import { isContainer, textOf } from "../values/value.js";
import { SEVERITY_STYLES } from "./call.js";
import { CELL_LENGTH, changeLines } from "./changes.js";
import { fields, table, wrap } from "./layout.js";
import { BLANK, bold, dim, indent, type Line, line, linesOf, span } from "./styled.js";
import { count } from "./units.js";
import { inlineValue, pathLabel } from "./value.js";

/** Prose is hard to read when it is wider. */
const PROSE_WIDTH = 110;
const MAX_OUTPUT_LINES = 16;
const MAX_LISTED_CALLS = 8;

export function findingSubject({ address, typeName, provider }: Finding): string {
  return address ?? (typeName || provider);
}

function prose(lines: readonly Line[], width: number): Line[] {
  return lines.flatMap((each) => wrap(each, Math.min(width, PROSE_WIDTH)));
}

function evidenceLines({ expected, actual, prior }: Finding, width: number): Line[] {
  const [before, after] = [expected?.value, actual?.value];
  const inside =
    before && after && isContainer(before) && isContainer(after)
      ? diff(before, after).filter(({ path }) => addressable(path).length < path.length)
      : [];
  if (expected && actual && inside.length > 0) return changeLines(inside, [expected.label, actual.label], width);
  const shown = [expected, actual, prior].filter((each): each is Evidence => each !== undefined);
  return fields(
    shown.map(({ label, value }) => [label, inlineValue(value, 600)]),
    width,
  );
}

function outputLines({ details = {} }: Finding): Line[] {
  return ["printed", "panic", "stderr"].flatMap((name) => {
    const lines = textOf(details[name]) ? linesOf(textOf(details[name])) : [];
    const more =
      lines.length > MAX_OUTPUT_LINES
        ? [[dim(`… ${lines.length - MAX_OUTPUT_LINES} more lines: tfwire logs --level error`)]]
        : [];
    return lines.length > 0 ? [[dim(name)], ...indent([...lines.slice(0, MAX_OUTPUT_LINES), ...more])] : [];
  });
}

function whereLine(group: readonly Finding[]): Line {
  const [first] = group as [Finding];
  const calls = unique(group.flatMap((finding) => finding.calls));
  const listed =
    calls.slice(0, MAX_LISTED_CALLS).join(", ") +
    (calls.length > MAX_LISTED_CALLS ? ` and ${calls.length - MAX_LISTED_CALLS} more` : "");
  const where = `${calls.length > 0 ? `${calls.length > 1 ? "Calls" : "Call"} ${listed}` : `Launch ${first.launch}`}, session ${first.session}.`;
  return [dim(first.title && first.severity === "error" ? `${where} Core says: ${first.title}` : where)];
}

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

/** Findings of one rule in one call, under one heading. */
export function findingGroupLines(group: readonly Finding[], width: number): Line[] {
  const [first] = group as [Finding];
  const body = group.flatMap((finding) => [
    ...prose(linesOf(finding.message), width - 2),
    ...indent([...evidenceLines(finding, width - 4), ...outputLines(finding)]),
  ]);
  return [
    ...wrap(findingHeading(first), width, 2),
    ...indent([...body, ...prose([whereLine(group), line(first.advice)], width - 2)]),
  ];
}

const HARMLESS: Readonly<Record<string, string>> = {
  empty: "null against empty",
  default: "defaults that the provider filled in",
};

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

export function groupFindings(findings: readonly Finding[]): Finding[][] {
  return [
    ...groupBy(
      [...findings].sort(bySeverity),
      ({ launch, call, rule, severity, blame }) => `${launch} ${call} ${rule} ${severity} ${blame}`,
    ).values(),
  ];
}

/** Worst first, with what is tolerated and harmless set apart at the end. */
export function findingsLines(findings: readonly Finding[], width: number): Line[] {
  const byCategory = groupBy(
    findings,
    ({ severity, details }) => (severity === "tolerated" && HARMLESS[textOf(details?.category)]) || "",
  );
  const sections = [
    ...groupFindings(byCategory.get("") ?? []).map((group) => findingGroupLines(group, width)),
    ...Object.values(HARMLESS).flatMap((title) =>
      byCategory.has(title) ? [harmlessLines(title, byCategory.get(title) ?? [], width)] : [],
    ),
  ];
  return sections.flatMap((section, index) => (index > 0 ? [BLANK, ...section] : section));
}

/** Such as `1 error, 7 tolerated`. */
export function findingsSummary(findings: readonly Finding[]): string {
  const groups = [...groupBy([...findings].sort(bySeverity), ({ severity }) => severity)];
  return (
    groups
      .map(([severity, { length }]) => (severity === "tolerated" ? `${length} tolerated` : count(length, severity)))
      .join(", ") || "no findings"
  );
}

/** What a finding rests on, as text: its values, its cause, and what the provider printed or logged. */
import type { CitedFinding } from "../analysis/citations.js";
import { type Cause, chainOf } from "../model/cause.js";
import { detailOf, type Evidence, type Finding, NOT_RECORDED } from "../model/findings.js";
import { reportKind } from "../protocol/log-lines.js";
import { type Change, deepDiff } from "../values/diff.js";
import { same } from "../values/equality.js";
import { truncateAtSet } from "../values/path.js";
import { isContainer, textOf, type Value, withoutNullMembers } from "../values/value.js";
import { CELL_LENGTH, changeLines } from "./changes.js";
import { exchangeTitle } from "./http.js";
import { fields, prose, table } from "./layout.js";
import { bold, dim, indent, type Line, line, linesOf, plainText } from "./styled.js";
import { inlineValue, pathLabel } from "./value.js";

const MAX_OUTPUT_LINES = 16;
const MAX_CHANGES_INSIDE = 12;
/** A longer value is cut short. `tfwire show` prints all of it. */
const MAX_VALUE_CHARACTERS = 600;
/** The stages of a value take a line each, so they are cut much sooner. */
const MAX_STAGE_CHARACTERS = 90;
/** A longer value that an earlier stage has too is not written out again. */
const MAX_REPEATED_CHARACTERS = 40;

/** The details that hold what a provider printed. */
const OUTPUT_DETAILS = ["printed", "panic", "stderr"] as const;

/** The changes inside two sets, lists or JSON documents. They are hard to see in the values as wholes. */
function changesInside(before: Value | undefined, after: Value | undefined): Change[] {
  if (!before || !after || isContainer(before) !== isContainer(after)) return [];
  return deepDiff(before, after).filter(({ path, inner }) => inner || truncateAtSet(path).length < path.length);
}

function stageLines(stages: readonly Evidence[], width: number): Line[] {
  const rows = stages.map(({ label, value }): [string, Line] => {
    const shown = inlineValue(
      value && withoutNullMembers(value),
      stages.length > 1 ? MAX_STAGE_CHARACTERS : MAX_VALUE_CHARACTERS,
    );
    const firstAlike = stages.find((stage) => stage.value && value && same(stage.value, value));
    const isRepeated = firstAlike && firstAlike.label !== label && plainText(shown).length > MAX_REPEATED_CHARACTERS;
    return [label, isRepeated ? [dim(`as ${firstAlike.label}`)] : shown];
  });
  return fields(rows, width);
}

function limited(lines: readonly Line[], limit: number, rest: (count: number) => string): Line[] {
  return lines.length > limit ? [...lines.slice(0, limit), [dim(rest(lines.length - limit))]] : [...lines];
}

/** The values of a finding. */
export function valueLinesOf({ path = [], expected, actual, prior, values, cause }: Finding, width: number): Line[] {
  const changes = cause?.kind === "reordered" ? [] : changesInside(expected?.value, actual?.value);
  const located = changes.map((change) => (change.path.length === 0 ? { ...change, path } : change));
  const inside =
    expected && actual && changes.length > 0 ? changeLines(located, [expected.label, actual.label], width) : [];
  const shownInside = limited(inside, MAX_CHANGES_INSIDE + 1, (count) => `… and ${count} more`);
  if (values) {
    const isCut = (side: Evidence | undefined): boolean =>
      plainText(inlineValue(side?.value, MAX_STAGE_CHARACTERS)).includes("…");
    return [...stageLines(values, width), ...(isCut(expected) || isCut(actual) ? shownInside : [])];
  }
  const isInSet = inside.length > 0 && expected?.value?.kind !== "string";
  const wholes = isInSet ? [] : [expected, actual, prior].filter((evidence) => evidence !== undefined);
  const rows = wholes.map(({ label, value }) => [label, inlineValue(value, MAX_VALUE_CHARACTERS)] as const);
  return [...fields(rows, width), ...shownInside];
}

/** The stages of several values of one plan, with a row for each. */
export function stageTable(findings: readonly Finding[], width: number): Line[] {
  const labels = (findings[0]?.values ?? []).map(({ label }) => label);
  const columns = [
    { title: "PATH", min: 16, keepsEnd: true },
    ...labels.map((label) => ({ title: label.toUpperCase(), min: 7 })),
  ];
  const rows = findings.map(({ path = [], innerPath, values = [] }) => [
    pathLabel(path, innerPath),
    ...values.map(({ value }) => inlineValue(value, Math.min(CELL_LENGTH, MAX_REPEATED_CHARACTERS))),
  ]);
  return table(columns, rows, width);
}

/** The most telling lines of a provider's output. A traceback has its innermost frames and its exception at the end. */
function shortOutput(text: string, hint: string): Line[] {
  const rest = (count: number): string => `… ${count} more lines${hint}`;
  if (reportKind(text) !== "traceback") return limited(linesOf(text), MAX_OUTPUT_LINES, rest);
  return limited(linesOf(text).toReversed(), MAX_OUTPUT_LINES, rest).toReversed();
}

/** What the provider printed. The rest of a long text is in the recording, if there is one. */
export function outputLines(finding: Finding): Line[] {
  const hint = finding.session === NOT_RECORDED ? "" : ": tfwire logs --level error";
  return OUTPUT_DETAILS.flatMap((name) => {
    const text = textOf(detailOf(finding, name));
    return text ? [[dim(name)], ...indent(shortOutput(text, hint))] : [];
  });
}

/** A cause, and below it those behind it. Each of these starts with the resource that it is about. */
export function causeLines(cause: Cause | undefined, width: number): Line[] {
  const chain = chainOf(cause);
  return chain.flatMap(({ kind, certain, message }, index) => {
    if (index === 0) return prose(line(bold(`${certain ? "Cause" : "Likely cause"}: ${kind}. `), message), width);
    const { kind: kindBefore, address } = chain[index - 1] as Cause;
    const subject = kindBefore === "upstream" || kindBefore === "requested" ? address : undefined;
    const start = `${subject ? `${subject}: ` : ""}${certain ? "" : "(a guess) "}`;
    return prose(line("  ", dim("↳ "), start, message), width, 2);
  });
}

/** The exchange or the line of the provider's log that a finding cites. */
export function citationLines(finding: CitedFinding, width: number): Line[] {
  const { http, logLine } = finding;
  if (http) return prose(line(dim("HTTP: "), exchangeTitle(http.exchange), dim(`  ${http.reason}`)), width, 2);
  const message = logLine?.message ?? textOf(detailOf(finding, "log_line"));
  const label = logLine?.guess ? "Logged at that time: " : "Logged: ";
  return message ? prose(line(dim(label), message.slice(0, MAX_VALUE_CHARACTERS)), width, 2) : [];
}

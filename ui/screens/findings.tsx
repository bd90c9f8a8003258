import type { ReactElement } from "react";
import { ensure } from "../../src/collections.js";
import { type Finding, findingJson } from "../../src/model/findings.js";
import { hasTests } from "../../src/model/session-rows.js";
import { formatTest } from "../../src/model/tests.js";
import { INJECTED, marker } from "../../src/render/call.js";
import { findingGroupLines, findingSubject } from "../../src/render/findings.js";
import type { Column } from "../../src/render/layout.js";
import { dim, type Line, line } from "../../src/render/styled.js";
import { inlineValue, pathLabel } from "../../src/render/value.js";
import { printJson } from "../../src/values/json.js";
import { formatPath } from "../../src/values/path.js";
import { RowList } from "../components/row-list.js";
import { type Shell, useArea, useShell, useSnapshot } from "../context.js";
import type { Reader } from "../data/reader.js";
import { onceAnalysed, type Snapshot } from "../data/snapshot.js";
import { useFindingKeys } from "../hooks/use-finding-keys.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import type { CallFocus, Screen } from "../navigation.js";
import type { Content, Row } from "../rows/content.js";
import { lazyTable, NARROW_WIDTH, type TableRow } from "../rows/lazy-table.js";

const COLUMNS: readonly Column[] = [
  { title: "" },
  { title: "TEST", min: 12, keepsEnd: true },
  { title: "RESOURCE", min: 16, keepsEnd: true },
  { title: "PATH", min: 12, keepsEnd: true },
  { title: "RULE", min: 12 },
  { title: "WHAT", min: 14 },
];

/** A finding's text is the point of this view, so it gets all the lines that the list leaves. */
const DETAIL_LINES = 200;

interface RowOfFinding extends Row {
  readonly finding?: Finding;
}

function cellsOf(finding: Finding): Line[] {
  const { severity, rule, path, innerPath, expected, actual, message, test, injection } = finding;
  const summary =
    expected && actual
      ? line(inlineValue(expected.value, 40), dim(" → "), inlineValue(actual.value, 40))
      : line(message.slice(0, 200));
  return [
    line(marker(severity), injection && INJECTED),
    line(test ? formatTest(test) : ""),
    line(findingSubject(finding)),
    path ? pathLabel(path, innerPath) : [],
    [dim(rule)],
    summary,
  ];
}

function screenOf(finding: Finding, width: number): Screen {
  if (finding.call === null) return { kind: "text", lines: findingGroupLines([finding], width) };
  return { kind: "call", id: finding.call, focus: focusOf(finding) };
}

/** The tab that best shows a finding: its two values side by side, or else its attribute, or else its text. */
function focusOf({ rule, path, expected, actual }: Finding): CallFocus {
  if (expected && actual) return { tab: "Diff", path, expected: expected.label };
  return { tab: path?.length && rule !== "diagnostic" ? "Values" : "Diagnostics", path };
}

function findingTable(reader: Reader, snapshot: Snapshot, width: number, shell: Shell): Content<RowOfFinding> {
  const { sessions, selected, isIndexed } = snapshot;
  const ids = isIndexed ? snapshot.findings : [];
  const showsTests = sessions.some((session) => selected.includes(session.id) && hasTests(session));
  // A narrow table can do without the summary, since the selected finding's whole text is below it.
  const hidden = [!showsTests && "TEST", width < NARROW_WIDTH && "WHAT"];
  const isShown = (_: unknown, index: number): boolean => !hidden.includes(COLUMNS[index]?.title ?? "");
  // Masking a finding decodes its call, which would be slow to do for every key.
  const read = new Map<number, Finding | undefined>();
  const rowAt = (index: number): TableRow<RowOfFinding> => {
    const finding = ensure(read, index, () => reader.finding(ids[index]?.id ?? 0));
    if (!finding) return { cells: [] };
    return {
      finding,
      cells: cellsOf(finding).filter(isShown),
      path: finding.path && formatPath(finding.path),
      value: () => printJson(findingJson(finding)),
      detail: () => findingGroupLines([finding], width),
      open: () => shell.open(screenOf(finding, width)),
    };
  };
  return {
    ...lazyTable(COLUMNS.filter(isShown), ids.length, rowAt, width),
    detailLines: DETAIL_LINES,
    empty: onceAnalysed(snapshot, "No findings in these sessions."),
  };
}

/** The findings of the selected sessions, worst first and then by test. */
export function FindingsScreen(): ReactElement {
  const shell = useShell();
  const snapshot = useSnapshot();
  const { width } = useArea();
  const list = useRowList(
    useQuery((reader) => findingTable(reader, snapshot, width, shell), [snapshot.version, width]),
  );
  useFindingKeys(list.selected?.finding);
  return <RowList list={list} />;
}

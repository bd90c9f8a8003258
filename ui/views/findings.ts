import { findingJson } from "../../src/model/findings.js";
import { hasTests } from "../../src/model/session-rows.js";
import { formatTest } from "../../src/model/tests.js";
import { marker } from "../../src/render/call.js";
import { findingGroupLines, findingSubject } from "../../src/render/findings.js";
import type { Column } from "../../src/render/layout.js";
import { dim, line } from "../../src/render/styled.js";
import { inlineValue, pathLabel } from "../../src/render/value.js";
import { printJson } from "../../src/values/json.js";
import { formatPath } from "../../src/values/path.js";
import { CallView } from "../call/call-view.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { TextView } from "./text.js";
import { type Content, View } from "./view.js";

const COLUMNS: readonly Column[] = [
  { title: "" },
  { title: "TEST", min: 12, keepsEnd: true },
  { title: "RESOURCE", min: 16, keepsEnd: true },
  { title: "PATH", min: 12, keepsEnd: true },
  { title: "RULE", min: 12 },
  { title: "WHAT", min: 14 },
];

/** The findings of the selected sessions, worst first and then by test. */
export class FindingsView extends View {
  readonly contexts = ["openable", "top"] as const;

  protected build(width: number): Content {
    const { host } = this;
    const { source } = host;
    const ids = source.isIndexed ? source.findingIds : [];
    const showsTests = source.sessions.some((session) => source.selected.includes(session.id) && hasTests(session));
    const isShown = (_: unknown, index: number): boolean => showsTests || COLUMNS[index]?.title !== "TEST";
    const rowAt = (index: number): TableRow => {
      const id = ids[index]?.id ?? 0;
      const finding = source.finding(id);
      if (!finding) return { cells: [] };
      const { severity, rule, path, innerPath, expected, actual, message, call } = finding;
      const summary =
        expected && actual
          ? line(inlineValue(expected.value, 40), dim(" → "), inlineValue(actual.value, 40))
          : line(message.slice(0, 200));
      // The finding is read again on each draw, so that the text follows when secrets are revealed or masked.
      const fullText = new TextView(host, (room) => findingGroupLines([source.finding(id) ?? finding], room));
      return {
        cells: [
          [marker(severity)],
          line(finding.test ? formatTest(finding.test) : ""),
          line(findingSubject(finding)),
          path ? pathLabel(path, innerPath) : [],
          [dim(rule)],
          summary,
        ].filter(isShown),
        path: path && formatPath(path),
        value: () => printJson(findingJson(finding)),
        detail: () => findingGroupLines([finding], width),
        open: () => host.push(call === null ? fullText : new CallView(host, call, finding)),
      };
    };
    const isDone = source.isIndexed && source.status === "";
    return {
      ...lazyTable(COLUMNS.filter(isShown), ids.length, rowAt, width),
      detailLines: 12,
      empty: isDone ? "No findings in these sessions." : "Analysing…",
    };
  }
}

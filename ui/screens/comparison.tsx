import type { ReactElement } from "react";
import { compareSessions } from "../../src/analysis/compare.js";
import { comparisonLines } from "../../src/render/changes.js";
import { bold, dim, line } from "../../src/render/styled.js";
import { count } from "../../src/render/units.js";
import { RowList } from "../components/row-list.js";
import { useArea, useSnapshot } from "../context.js";
import { onceAnalysed } from "../data/snapshot.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { textRows } from "../rows/content.js";

/** Two sessions, story by story, as `tfwire diff --sessions` has them. */
export function ComparisonScreen({ sessions }: { readonly sessions: readonly [number, number] }): ReactElement {
  const snapshot = useSnapshot();
  const { analysisVersion, isIndexed } = snapshot;
  const { width } = useArea();
  const [first, second] = sessions;
  const empty = onceAnalysed(snapshot, "No resource differs.");
  const content = useQuery(
    ({ recording }) => {
      if (!isIndexed) return textRows([], empty);
      const comparisons = compareSessions(recording, first, second);
      const total = dim(`: differences in ${count(comparisons.length, "resource")}`);
      const heading = line(bold(`Session ${first}`), dim(" against "), bold(`session ${second}`), total);
      return { ...textRows(comparisonLines(comparisons, sessions, width), empty), heading: [heading] };
    },
    [sessions, analysisVersion, isIndexed, width, empty],
  );
  return <RowList list={useRowList(content)} />;
}

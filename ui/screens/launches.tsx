import type { ReactElement } from "react";
import type { Launch } from "../../src/model/records.js";
import { LAUNCH_COLUMNS, launchCells, launchLines } from "../../src/render/sessions.js";
import { RowList } from "../components/row-list.js";
import { useArea, useShell, useSnapshot } from "../context.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import { lazyTable, type TableRow } from "../rows/lazy-table.js";

/** The provider processes of the selected sessions. */
export function LaunchesScreen(): ReactElement {
  const shell = useShell();
  const { sessions, selected, version } = useSnapshot();
  const { width } = useArea();
  const content = useQuery(
    (reader) => {
      const launches = reader.recording.launches(selected);
      const rowAt = (index: number): TableRow => {
        const launch = launches[index] as Launch;
        const isLive = sessions.some(({ id, live }) => live && id === launch.session);
        return {
          cells: launchCells(launch, reader.callCount(launch.id), isLive),
          path: launch.binary ?? "",
          value: () => launch.handshake ?? "",
          detail: () => launchLines(launch, isLive, width).slice(1),
          open: () => shell.open({ kind: "text", lines: launchLines(launch, isLive, width) }),
        };
      };
      const table = lazyTable(LAUNCH_COLUMNS, launches.length, rowAt, width);
      return { ...table, detailLines: 24, empty: "No provider was started." };
    },
    [version, width],
  );
  return <RowList list={useRowList(content)} />;
}

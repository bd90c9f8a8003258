import { type ReactElement, useState } from "react";
import { ensure, groupBy, sum } from "../../src/collections.js";
import type { Session } from "../../src/model/records.js";
import { type SessionRow, sessionRows } from "../../src/model/session-rows.js";
import { formatTest } from "../../src/model/tests.js";
import { fields } from "../../src/render/layout.js";
import { commandText, SESSION_COLUMNS, sessionCells, shownColumns, testRunCells } from "../../src/render/sessions.js";
import { type Line, span } from "../../src/render/styled.js";
import { formatDate } from "../../src/render/units.js";
import { RowList } from "../components/row-list.js";
import { type Shell, useArea, useShell, useSnapshot } from "../context.js";
import type { Reader } from "../data/reader.js";
import type { Snapshot } from "../data/snapshot.js";
import { useKeys } from "../hooks/use-keys.js";
import { useQuery } from "../hooks/use-query.js";
import { useRowList } from "../hooks/use-row-list.js";
import type { Content, Row } from "../rows/content.js";
import { lazyTable, NARROW_WIDTH, type TableRow } from "../rows/lazy-table.js";

/** Below `NARROW_WIDTH` these columns are left out. The detail under the table shows them anyway. */
const WIDE_ONLY = ["STARTED", "DIRECTORY"];

interface RowOfSession extends Row {
  readonly session: Session;
}

function sessionDetail(session: Session, width: number): Line[] {
  const { test, directory, startedAt, workspace, gap } = session;
  return fields(
    [
      ["command", commandText(session)],
      ["test", test && formatTest(test)],
      ["directory", directory],
      ["started", `${formatDate(startedAt)}, in workspace ${workspace}`],
      ["gap", gap && [span(gap, "error")]],
    ],
    width,
  );
}

function sessionTable(
  reader: Reader,
  { sessions, selected }: Snapshot,
  { width, marked, shell }: { width: number; marked: number | undefined; shell: Shell },
): Content<RowOfSession> {
  const launches = groupBy(reader.recording.launches(), ({ session }) => session);
  const rows = sessionRows(reader.recording, sessions.toReversed());
  const isShown = shownColumns(sessions, width >= NARROW_WIDTH ? [] : WIDE_ONLY);
  const callCounts = new Map<number, number>();
  const rowAt = (index: number): TableRow<RowOfSession> => {
    const { session, run } = rows[index] as SessionRow;
    const { id } = session;
    if (run) {
      const filter = `test=${JSON.stringify(`${run.test.name}/${run.test.step}`)}`;
      return { session, cells: [[], ...testRunCells(run).filter(isShown)], open: () => shell.showCalls([id], filter) };
    }
    const calls = ensure(callCounts, id, () =>
      sum((launches.get(id) ?? []).map((launch) => reader.callCount(launch.id))),
    );
    const sign = selected.includes(id) ? "▸" : "";
    return {
      session,
      cells: [[span(id === marked ? "●" : sign, "accent")], ...sessionCells(session, calls).filter(isShown)],
      path: session.directory,
      open: () => shell.showCalls([id]),
      detail: () => sessionDetail(session, width),
    };
  };
  const table = lazyTable([{ title: "" }, ...SESSION_COLUMNS.filter(isShown)], rows.length, rowAt, width, [1]);
  return { ...table, detailLines: 5 };
}

/** Every session of the recording, newest first and grouped by test. The selected ones have a marker. */
export function SessionsScreen(): ReactElement {
  const shell = useShell();
  const snapshot = useSnapshot();
  const { sessions, version } = snapshot;
  const { width } = useArea();
  const [marked, setMarked] = useState<number>();
  const content = useQuery(
    (reader) => sessionTable(reader, snapshot, { width, marked, shell }),
    [version, width, marked],
  );
  const list = useRowList(content);
  const session = list.selected?.session;

  const compare = ({ id, directory }: Session): void => {
    const previous = sessions.findLast((each) => each.id < id && each.directory === directory);
    const other = marked !== undefined && marked !== id ? marked : previous?.id;
    if (other === undefined) shell.say("No earlier session ran in this directory. m marks another to compare with.");
    else shell.open({ kind: "comparison", sessions: [Math.min(id, other), Math.max(id, other)] });
  };
  useKeys("sessions", {
    compare: session && (() => compare(session)),
    mark: session && (() => setMarked(session.id === marked ? undefined : session.id)),
    allSessions: () => shell.showCalls(sessions.map(({ id }) => id)),
    follow: () => shell.showCalls(undefined),
  });
  return <RowList list={list} />;
}

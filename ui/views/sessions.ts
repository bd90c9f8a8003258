import { groupBy, sum } from "../../src/collections.js";
import type { TestRun } from "../../src/model/recording.js";
import { type SessionRow, sessionRows } from "../../src/model/session-rows.js";
import { formatTest } from "../../src/model/tests.js";
import { fields } from "../../src/render/layout.js";
import { commandText, SESSION_COLUMNS, sessionCells, shownColumns, testRunCells } from "../../src/render/sessions.js";
import { span } from "../../src/render/styled.js";
import { formatDate } from "../../src/render/units.js";
import type { Action } from "../keys.js";
import { lazyTable, type TableRow } from "./lazy-table.js";
import { type Content, View } from "./view.js";

const NARROW_WIDTH = 110;
/** Below `NARROW_WIDTH` these columns are left out. The detail under the table shows them anyway. */
const WIDE_ONLY = ["STARTED", "DIRECTORY"];

/** Every session of the recording, newest first and grouped by test. The selected ones have a marker. */
export class SessionsView extends View {
  readonly contexts = ["openable", "sessions", "top"] as const;

  override act(action: Action): boolean {
    if (action === "allSessions") this.show(this.host.source.sessions.map(({ id }) => id));
    else if (action === "follow") this.show(undefined);
    else return super.act(action);
    return true;
  }

  protected build(width: number): Content {
    const { source } = this.host;
    const sessions = source.recording.sessions().reverse();
    const launches = groupBy(source.recording.launches(), ({ session }) => session);
    const rows = sessionRows(source.recording, sessions);
    const isShown = shownColumns(sessions, width >= NARROW_WIDTH ? [] : WIDE_ONLY);
    const rowAt = (index: number): TableRow => {
      const { session, run } = rows[index] as SessionRow;
      if (run) return { cells: [[], ...testRunCells(run).filter(isShown)], open: () => this.showRun(session.id, run) };
      const { id, directory, workspace, gap } = session;
      const calls = source.memo(`calls of ${id}`, () =>
        sum((launches.get(id) ?? []).map((launch) => source.stored?.callCount(launch.id) ?? 0)),
      );
      return {
        cells: [
          [span(source.selected.includes(id) ? "▸" : "", "accent")],
          ...sessionCells(session, calls).filter(isShown),
        ],
        path: directory,
        open: () => this.show([id]),
        detail: () =>
          fields(
            [
              ["command", commandText(session)],
              ["test", session.test && formatTest(session.test)],
              ["directory", directory],
              ["started", `${formatDate(session.startedAt)}, in workspace ${workspace}`],
              ["gap", gap && [span(gap, "error")]],
            ],
            width,
          ),
      };
    };
    return {
      ...lazyTable([{ title: "" }, ...SESSION_COLUMNS.filter(isShown)], rows.length, rowAt, width, [1]),
      detailLines: 5,
    };
  }

  /** Selects sessions and goes to their calls. With no ids, the newest run is followed. */
  private show(ids: readonly number[] | undefined): void {
    this.host.source.select(ids);
    this.host.showCalls();
  }

  private showRun(session: number, { test }: TestRun): void {
    this.host.source.select([session]);
    this.host.showCalls(`test=${JSON.stringify(`${test.name}/${test.step}`)}`);
  }
}

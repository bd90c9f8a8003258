import type { Command } from "commander";
import { sessionJson } from "../../model/json.js";
import type { Recording } from "../../model/recording.js";
import type { Session } from "../../model/records.js";
import { type SessionRow, sessionRows, testRunsOf } from "../../model/session-rows.js";
import { table } from "../../render/layout.js";
import { launchLines, SESSION_COLUMNS, sessionCells, shownColumns, testRunCells } from "../../render/sessions.js";
import { joinSections, type Line } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, withReadingOptions, withRecording, withTestOption } from "../reading.js";

interface Options extends ReadingOptions {
  readonly launches?: boolean;
}

function jsonLine(recording: Recording, session: Session): string {
  const { id } = session;
  const testRuns = testRunsOf(recording, session);
  return printJson(sessionJson(session, recording.launches([id]), recording.sessionCallCount(id), testRuns));
}

function rowCells(recording: Recording, { session, run }: SessionRow): Line[] {
  return run ? testRunCells(run) : sessionCells(session, recording.sessionCallCount(session.id));
}

function launchSections(recording: Recording, { id, live }: Session): Line[][] {
  return recording.launches([id]).map((launch) => launchLines(launch, live, widthOf()));
}

function run(options: Options): Promise<void> {
  // The plain list covers every session by default. With --launches that would be too long, so it is the latest run.
  const defaultSessions = options.launches ? undefined : "all";
  return withRecording({ ...options, session: options.session ?? defaultSessions }, (recording, ids) => {
    const sessions = recording.sessions().filter(({ id }) => ids.includes(id));
    if (options.json) return print(sessions.map((session) => jsonLine(recording, session)));

    const isShown = shownColumns(sessions);
    const rows = sessionRows(recording, sessions).map((row) => rowCells(recording, row).filter(isShown));
    const launches = options.launches ? sessions.flatMap((session) => launchSections(recording, session)) : [];
    return print(joinSections([table(SESSION_COLUMNS.filter(isShown), rows, widthOf()), ...launches]));
  });
}

export function register(program: Command): void {
  withTestOption(
    withReadingOptions(
      describe(
        program.command("sessions"),
        "list the recorded commands",
        "tfwire sessions",
        "tfwire sessions --launches --session 3",
      ).option("--launches", "also show each provider process: binary, handshake, TLS and exit"),
    ),
  ).action(run);
}

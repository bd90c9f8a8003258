import type { Command } from "commander";
import { sessionJson } from "../../model/json.js";
import { table } from "../../render/layout.js";
import { launchLines, SESSION_COLUMNS, sessionCells } from "../../render/sessions.js";
import { BLANK } from "../../render/styled.js";
import { printJson } from "../../values/json.js";
import { describe } from "../options.js";
import { print, widthOf } from "../output.js";
import { type ReadingOptions, reading, withReadingOptions } from "../reading.js";

function run(options: ReadingOptions & { launches?: boolean }): Promise<void> {
  return reading(
    { ...options, session: options.session ?? (options.launches ? undefined : "all") },
    (recording, ids) => {
      const sessions = recording.sessions().filter(({ id }) => ids.includes(id));
      const calls = (id: number): number => recording.callIds({ sessions: [id] }).length;
      if (options.json)
        return print(
          sessions.map((session) =>
            printJson(sessionJson(session, recording.launches([session.id]), calls(session.id))),
          ),
        );
      const launches = options.launches
        ? sessions.flatMap(({ id, live }) =>
            recording.launches([id]).flatMap((launch) => [BLANK, ...launchLines(launch, live, widthOf())]),
          )
        : [];
      return print([
        ...table(
          SESSION_COLUMNS,
          sessions.map((session) => sessionCells(session, calls(session.id))),
          widthOf(),
        ),
        ...launches,
      ]);
    },
  );
}

export function register(program: Command): void {
  withReadingOptions(
    describe(
      program.command("sessions"),
      "list the recorded commands",
      "tfwire sessions",
      "tfwire sessions --launches --session 3",
    ).option("--launches", "also show each provider process: binary, handshake, TLS and exit"),
  ).action(run);
}

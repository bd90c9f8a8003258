import { gzipSync } from "node:zlib";
import type { DecodedCall } from "../model/records.js";
import { NO_SCHEMA } from "../protocol/schema.js";
import { openInMemory } from "../store/database.js";
import { batchWriter, type Columns, Row, type Table, type Write } from "../store/rows.js";
import { StoredRecording } from "../store/stored-recording.js";
import type { Contents } from "../store/wire-contents.js";
import { type Fixture, readFixture } from "./fixture-read.js";

function rowsOf({ sessions, launches, calls }: Fixture): Write[] {
  const row = (table: Table, columns: Columns): Write => ({ row: new Row(table), isNew: true, columns });
  const times = (each: { startedAt: number; endedAt: number | null }): Columns => ({
    started_at: each.startedAt,
    ended_at: each.endedAt,
  });
  return [
    ...sessions.map((session) => {
      const { id, command, directory, workspace, coreVersion, exitCode, signal, gap } = session;
      return row("sessions", {
        id,
        command: JSON.stringify(command),
        directory,
        workspace,
        core_version: coreVersion,
        exit_code: exitCode,
        signal,
        gap,
        ...times(session),
      });
    }),
    ...launches.flatMap((launch) => {
      const {
        id,
        session,
        provider,
        binary,
        version,
        readyAt,
        handshake,
        mutualTls,
        tls,
        exitCode,
        signal,
        error,
        stderr,
      } = launch;
      const columns = {
        id,
        session,
        provider,
        binary,
        version,
        ready_at: readyAt,
        handshake,
        mutual_tls: Number(mutualTls),
        tls: JSON.stringify(tls),
        exit_code: exitCode,
        signal,
        error,
      };
      const output = stderr
        ? [
            row("output", {
              launch: id,
              stream: "stderr",
              at: launch.endedAt ?? launch.startedAt,
              data: gzipSync(stderr),
            }),
          ]
        : [];
      return [row("launches", { ...columns, ...times(launch) }), ...output];
    }),
    ...calls.map(({ call }) => {
      const { id, launch, method, status, statusMessage, requestBytes, responseBytes } = call;
      const sizes = { request_bytes: requestBytes, response_bytes: responseBytes };
      return row("calls", {
        id,
        launch,
        method: method.path,
        status: call.endedAt === null ? null : status,
        status_message: statusMessage,
        ...sizes,
        ...times(call),
      });
    }),
  ];
}

/** A fixture as a recording in memory, so that every query, rule and view serves both. */
export function fixtureRecording(fixture: Fixture): StoredRecording {
  const calls = new Map(fixture.calls.map((decoded) => [decoded.call.id, decoded]));
  const launches = new Map(fixture.launches.map((launch) => [launch.id, launch]));
  const contents: Contents = {
    firstFreeSecret: fixture.firstFreeSecret,
    decode: (call) => ({ ...(calls.get(call.id) as DecodedCall), call }),
    annotate: () => [],
    schemas: (launch) => launches.get(launch)?.schemas ?? NO_SCHEMA,
    knownAddress: (id) => calls.get(id)?.call.address ?? null,
    refresh: () => {},
  };
  const db = openInMemory();
  batchWriter(db)(rowsOf(fixture));
  return new StoredRecording(db, fixture.path, "fixture", contents);
}

export function openFixture(path: string): StoredRecording {
  return fixtureRecording(readFixture(path));
}

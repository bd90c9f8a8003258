/** The rows of a list of sessions, grouped by test. */
import { groupBy } from "../collections.js";
import { parseCoreCommand } from "./command-line.js";
import type { Recording, TestRun } from "./recording.js";
import type { Session } from "./records.js";

/** A session or, with `run`, one run block within it. */
export interface SessionRow {
  readonly session: Session;
  readonly run?: TestRun;
}

/** Whether a session is a `terraform test` or a `tofu test`. */
export function runsTestFiles({ command }: Session): boolean {
  return parseCoreCommand(command).subcommand === "test";
}

/** Whether a session is part of a Go test, or is a `terraform test`. */
export function hasTests(session: Session): boolean {
  return session.test !== null || runsTestFiles(session);
}

/** The run blocks of a session. Asking the recording would read all its calls, so other commands are left out first. */
export function testRunsOf(recording: Recording, session: Session): TestRun[] {
  return runsTestFiles(session) ? recording.testRuns(session.id) : [];
}

/** Keeps the order of `sessions`, except that those of one Go test come together, since tests can run in parallel. */
export function sessionRows(recording: Recording, sessions: readonly Session[]): SessionRow[] {
  const groups = groupBy(sessions, ({ id, run, test }) => (test ? `${run} ${test.name}` : id));
  return [...groups.values()].flat().flatMap((session) => {
    const runs = testRunsOf(recording, session).filter(({ test }) => test.step !== undefined);
    return [{ session }, ...runs.map((run) => ({ session, run }))];
  });
}

/** Reads the state that a recorded session started from. */
import { gunzipSync } from "node:zlib";
import { parseCoreCommand } from "../model/command-line.js";
import type { Session } from "../model/records.js";
import { appliesSavedPlan } from "../model/saved-plans.js";
import type { StartState } from "../model/start-state.js";
import { stateContents } from "../terraform/state-contents.js";
import { parseJson } from "../values/json.js";
import type { StoredRecording } from "./stored-recording.js";

/** Other commands have no state, as `test` and `validate`, or are not recorded with it. */
const COMMANDS_WITH_STATE: ReadonlySet<string> = new Set(["plan", "apply", "destroy", "refresh", "import"]);

/** Whether a replay of the session has to be given a state. A saved plan has its own. */
export function needsStartState(session: Pick<Session, "command">): boolean {
  return COMMANDS_WITH_STATE.has(parseCoreCommand(session.command).subcommand) && !appliesSavedPlan(session);
}

/** Core has the provider upgrade each object that it finds in state, before it does anything else with it. */
function foundObjects(recording: StoredRecording, session: number): boolean {
  for (const { method } of recording.calls({ sessions: [session] })) {
    if (method.kind === "UpgradeResourceState" || method.kind === "MoveResourceState") return true;
    if (method.kind === "ApplyResourceChange") return false;
  }
  return false;
}

/** The session before this one in its workspace, if the last state that was seen of it has this digest. */
function sessionThatLeft({ sql }: StoredRecording, session: Session, digest: string): number | null {
  const last = sql<{ session: number; digest: string }>(
    `SELECT n.session, n.digest FROM snapshots n JOIN sessions s ON s.id = n.session
     WHERE n.kind = 'state' AND s.id < ? AND s.directory = ? AND s.workspace = ? ORDER BY s.id DESC, n.id DESC LIMIT 1`,
  ).get(session.id, session.directory, session.workspace);
  return last?.digest === digest ? last.session : null;
}

export function recordedStartState(recording: StoredRecording, id: number): StartState | undefined {
  const session = recording.sessions().find((each) => each.id === id);
  if (!session || !needsStartState(session)) return undefined;
  const stored = recording
    .sql<{ digest: string; data: Buffer }>(
      "SELECT digest, data FROM snapshots JOIN blobs ON hash = state_blob WHERE session = ? ORDER BY id DESC",
    )
    .get(id);
  if (!stored) return foundObjects(recording, id) ? undefined : { objects: [], outputs: [], leftBy: null };
  const contents = stateContents(parseJson(gunzipSync(stored.data).toString()));
  return { ...contents, leftBy: sessionThatLeft(recording, session, stored.digest) };
}

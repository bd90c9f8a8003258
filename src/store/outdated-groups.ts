/**
 * Finds the groups of sessions that must be analysed again. The index keeps a hash of all that each group's analysis
 * was made from, and a group is out of date when that hash changes. So recorders need not say what they have changed.
 * The work here grows with the number of sessions and launches, but not with the number of calls.
 */
import { hash } from "node:crypto";
import { GivenFiles, groupSessions } from "../analysis/stories/session-groups.js";
import { groupBy } from "../collections.js";
import type { Session, Snapshot } from "../model/records.js";
import { readEntries } from "./call-index.js";
import type { StoredRecording, StoredSnapshot } from "./stored-recording.js";

/** A row of `index_sessions`. */
export interface AnalysedSession {
  readonly session: number;
  /** Changes when the session does, and when another file is given with `--state` or `--plan`. */
  readonly sessionHash: string;
  /** 1 or 0. It is kept because working it out reads all of the session's calls. */
  readonly matchesGivenFiles: number;
  /** Changes when any session of its group does. It is null while the group's analysis is being saved. */
  readonly groupHash: string | null;
}

export interface OutdatedGroup {
  readonly sessions: readonly Session[];
  readonly snapshots: readonly Snapshot[];
  /** The id of the recording's newest session, of whichever group. */
  readonly newestSession: number;
  /** The rows to save together with the group's new analysis. */
  readonly analysedSessions: readonly AnalysedSession[];
}

/**
 * Each query describes one part of every session, with a value that changes whenever that part does. Most rows are
 * only ever added, so the newest id stands for all. The exception is a call that is unfinished. Calls and schemas count
 * only once call-index.ts has dealt with them.
 */
const SESSION_PARTS: readonly string[] = [
  `SELECT session, json_group_array(json_array(
       id, ready_at, ended_at, handshake, exit_code, signal, error, usage,
       (SELECT max(id) FROM calls WHERE launch = l.id AND id <= (SELECT max(call) FROM index_calls)),
       (SELECT max(id) FROM output WHERE launch = l.id)))
   FROM launches l GROUP BY session`,
  `SELECT l.session, json_group_array(json_array(i.call, i.last_message))
   FROM index_calls i CROSS JOIN calls c ON c.id = i.call CROSS JOIN launches l ON l.id = c.launch
   WHERE i.last_message IS NOT NULL GROUP BY l.session`,
  "SELECT l.session, max(s.id) FROM launches l JOIN index_schemas s ON s.launch = l.id GROUP BY l.session",
  "SELECT session, max(id) FROM snapshots GROUP BY session",
  "SELECT session, max(id) FROM core_facts GROUP BY session",
  "SELECT session, 1 FROM configurations",
];

function hashOf(data: unknown): string {
  return hash("sha1", JSON.stringify(data), "base64");
}

function idsOf(rows: readonly { readonly id: number }[]): number[] {
  return rows.map(({ id }) => id);
}

function readAnalysedSessions({ sql }: StoredRecording): Map<number, AnalysedSession> {
  const rows = sql<AnalysedSession>(
    `SELECT session, session_hash AS sessionHash, matches_given_files AS matchesGivenFiles, group_hash AS groupHash
     FROM index_sessions`,
  ).all();
  return new Map(rows.map((row) => [row.session, row]));
}

type SessionState = Omit<AnalysedSession, "groupHash">;

function currentStates(
  recording: StoredRecording,
  sessions: readonly Session[],
  snapshotsBySession: ReadonlyMap<number | null, StoredSnapshot[]>,
  analysed: ReadonlyMap<number, AnalysedSession>,
): Map<number, SessionState> {
  const parts = SESSION_PARTS.map((query) => new Map(recording.sql<[number, unknown]>(query).raw().all()));
  const givenSnapshots = snapshotsBySession.get(null) ?? [];
  let givenFiles: GivenFiles | undefined;
  const matchesGivenFiles = ({ id }: Session): boolean => {
    if (givenSnapshots.length === 0) return false;
    givenFiles ??= new GivenFiles(givenSnapshots);
    return givenFiles.match(readEntries(recording, [id]), snapshotsBySession.get(id) ?? []);
  };

  const states = new Map<number, SessionState>();
  for (const session of sessions) {
    const hanging = session.live ? recording.hangingState(session.id) : "";
    const sessionHash = hashOf([session, hanging, parts.map((part) => part.get(session.id)), idsOf(givenSnapshots)]);
    const saved = analysed.get(session.id);
    const matches = saved?.sessionHash === sessionHash ? saved.matchesGivenFiles : Number(matchesGivenFiles(session));
    states.set(session.id, { session: session.id, sessionHash, matchesGivenFiles: matches });
  }
  return states;
}

/** Call this in a transaction, so that it sees the recording and the index at one moment. */
export function findOutdatedGroups(recording: StoredRecording): OutdatedGroup[] {
  const sessions = recording.sessions();
  const snapshots = recording.snapshots();
  const snapshotsBySession = groupBy(snapshots, ({ session }) => session);
  const analysed = readAnalysedSessions(recording);
  const states = currentStates(recording, sessions, snapshotsBySession, analysed);
  const matchingGivenFiles = new Set(idsOf(sessions).filter((id) => states.get(id)?.matchesGivenFiles));
  const newestSession = sessions.at(-1)?.id ?? 0;

  return groupSessions(sessions, snapshots, matchingGivenFiles).flatMap((group): OutdatedGroup[] => {
    const ids = idsOf(group);
    const groupStates = ids.flatMap((id) => states.get(id) ?? []);
    const usesGivenFiles = ids.some((id) => matchingGivenFiles.has(id));
    // Files from --state and --plan count as written in the newest session, so it matters whether the group has that.
    const hasGivenFilesAndNewestSession = usesGivenFiles && ids.includes(newestSession);
    const groupHash = hashOf([groupStates, hasGivenFilesAndNewestSession]);
    if (ids.every((id) => analysed.get(id)?.groupHash === groupHash)) return [];

    const snapshotOwners = usesGivenFiles ? [...ids, null] : ids;
    const groupSnapshots = snapshotOwners.flatMap((owner) => snapshotsBySession.get(owner) ?? []);
    groupSnapshots.sort((a, b) => a.id - b.id);
    const analysedSessions = groupStates.map((state) => ({ ...state, groupHash }));
    return [{ sessions: group, snapshots: groupSnapshots, newestSession, analysedSessions }];
  });
}

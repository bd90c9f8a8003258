/**
 * Brings a recording's index up to date, in two stages. call-index.ts decodes each new call once, and keeps its facts
 * and secrets. analysis-index.ts then makes stories and findings from the facts, for the sessions that are affected.
 */
import { isExpected } from "../errors.js";
import { analyseOutdatedGroups } from "./analysis-index.js";
import { indexCallsAndSnapshots, type Progress } from "./call-index.js";
import { ensureIndex, INDEX_VERSION, resetIndex } from "./index-format.js";
import { IndexConflict } from "./index-writer.js";
import type { StoredRecording } from "./stored-recording.js";

export type { Progress };

/**
 * Text that changes whenever anything that the analysis reads does. It is the number of writes so far, followed by
 * the sessions that are live, because a recorder that dies writes nothing. Neither does a call that hangs.
 */
export function revisionOf(recording: StoredRecording): string {
  const writes = recording.queryNumber("SELECT number FROM revision");
  return [writes, ...recording.liveSessionIds().map((id) => id + recording.hangingState(id))].join(" ");
}

function writesIn(revision: string): number {
  return Number.parseInt(revision, 10);
}

function analysedRevision({ sql }: StoredRecording): string | undefined {
  return (
    sql<string | null>("SELECT analysed FROM index_state WHERE version = ?").pluck().get(INDEX_VERSION) ?? undefined
  );
}

/** Whether the stories and findings are those of `revision`, which comes from `revisionOf`. */
export function isAnalysed(recording: StoredRecording, revision: string): boolean {
  return analysedRevision(recording) === revision;
}

/** Indexing relies on rows only being added. `prune` resets the index itself, but a user can also delete with SQL. */
function resetIfSessionsWereDeleted({ db, sql }: StoredRecording): void {
  const deleted = sql("SELECT 1 FROM index_sessions WHERE session NOT IN (SELECT id FROM sessions)").get();
  if (deleted) db.transaction(() => resetIndex(db)).immediate();
}

/** Runs `update` until it ends without a conflict with another process, or until that process has done the work. */
function retryOnConflict(recording: StoredRecording, update: () => void, isDone = (): boolean => false): void {
  do {
    try {
      ensureIndex(recording.db);
      resetIfSessionsWereDeleted(recording);
      update();
      return;
    } catch (error) {
      if (!isExpected(error, [IndexConflict])) throw error;
    }
  } while (!isDone());
}

/** Does only the first stage. That is enough to show values, since it finds the secrets that must be masked. */
export function indexCalls(recording: StoredRecording, onProgress?: Progress): void {
  retryOnConflict(recording, () => indexCallsAndSnapshots(recording, onProgress));
}

/** Makes the index cover all that was recorded before this call. The result is the same as that of a full rebuild. */
export function updateIndex(recording: StoredRecording, onProgress?: Progress): void {
  const wanted = revisionOf(recording);
  if (isAnalysed(recording, wanted)) return;

  const update = (): void => {
    const revision = revisionOf(recording);
    indexCallsAndSnapshots(recording, onProgress);
    analyseOutdatedGroups(recording, revision);
  };
  // While a recorder keeps writing, another reader's result is good enough if it is at least as new as `wanted`.
  const isDoneByOtherReader = (): boolean => {
    const analysed = analysedRevision(recording);
    return analysed !== undefined && (analysed === wanted || writesIn(analysed) > writesIn(wanted));
  };
  retryOnConflict(recording, update, isDoneByOtherReader);
}

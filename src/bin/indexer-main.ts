/**
 * Keeps a recording's index up to date for the UI. It runs in a process of its own, so that the UI stays responsive.
 * It ends when the index is current and no session is live, or when the UI has gone. Its argument is the recording.
 */
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { IndexerMessage } from "../../ui/data/indexer-process.js";
import { reasonOf } from "../errors.js";
import { openStored } from "../fixture/open.js";
import { indexCalls, isAnalysed, revisionOf, updateIndex } from "../store/indexer.js";
import { isDiskFailure, storeError } from "../store/store-error.js";
import type { StoredRecording } from "../store/stored-recording.js";
import { tryOrLog } from "../system/debug.js";
import { keepHeapSmall } from "../system/heap.js";

const POLL_INTERVAL_MS = 80;
/** While a session is live, the pause after an analysis is this many times as long as the analysis took. */
const ANALYSIS_PAUSE_FACTOR = 8;
/** Up to this many calls are indexed so quickly that showing progress would only flicker. */
const MAX_CALLS_WITHOUT_PROGRESS = 1000;
/** A lower priority than that of the UI and of the command that is being recorded. */
const NICENESS = 10;

/** Resolves when the message has been sent, or the UI has gone. */
function tellUi(message: IndexerMessage): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

function reportProgress(done: number, total: number): void {
  if (total > MAX_CALLS_WITHOUT_PROGRESS) tellUi({ kind: "progress", done, total });
}

async function keepIndexCurrent(recording: StoredRecording): Promise<void> {
  let indexedRevision = "";
  let nextAnalysisAt = 0;
  while (process.connected) {
    const revision = revisionOf(recording);
    const isLive = recording.liveSessionIds().length > 0;
    if (revision !== indexedRevision) {
      indexCalls(recording, reportProgress);
      indexedRevision = revision;
      await tellUi({ kind: "indexed" });
    }

    const isPausing = isLive && Date.now() < nextAnalysisAt;
    if (!isPausing && !isAnalysed(recording, revision)) {
      const startedAt = Date.now();
      updateIndex(recording);
      const tookMs = Date.now() - startedAt;
      nextAnalysisAt = Date.now() + tookMs * ANALYSIS_PAUSE_FACTOR;
      await tellUi({ kind: "analysed" });
    }

    await sleep(POLL_INTERVAL_MS);
    if (!isLive && isAnalysed(recording, revisionOf(recording))) return;
  }
}

const [path = ""] = process.argv.slice(2);
tryOrLog("lower the indexer's priority", () => setPriority(NICENESS));
keepHeapSmall();

try {
  const recording = await openStored(path);
  // An index in this process's memory would be of no use to the UI.
  if (recording.db.memory) await tellUi({ kind: "unwritable" });
  else await keepIndexCurrent(recording);
  recording.close();
} catch (error) {
  if (isDiskFailure(error)) await tellUi({ kind: "unwritable" });
  else await tellUi({ kind: "failed", reason: reasonOf(storeError(path, error)) });
}
if (process.connected) process.disconnect();

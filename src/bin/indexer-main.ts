/** Keeps a recording's index up to date for the UI, in a process of its own so that no key ever waits for it. */
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { IndexerNews } from "../../ui/source.js";
import { attemptAnything, reasonOf } from "../errors.js";
import { openStored } from "../fixture/open.js";
import { storeError } from "../store/database.js";
import { indexCalls, isAnalysed, revisionOf, updateIndex } from "../store/indexer.js";

const POLL_MS = 80;
/** While a run goes on, analysis takes at most one part in this many of the time. */
const ANALYSIS_SHARE = 8;

const [path = ""] = process.argv.slice(2);
const tell = (news: IndexerNews): Promise<unknown> => new Promise((resolve) => process.send?.(news, resolve));
attemptAnything(() => setPriority(10));

try {
  const recording = await openStored(path);
  const onProgress = (done: number, total: number): void =>
    void (total > 1000 && tell({ kind: "progress", done, total }));
  let [indexed, nextAnalysis] = ["", 0];
  for (
    let isLive = true;
    process.connected && (isLive || !isAnalysed(recording, revisionOf(recording)));
    await sleep(POLL_MS)
  ) {
    const revision = revisionOf(recording);
    isLive = recording.sessions().some(({ live }) => live);
    if (revision !== indexed) {
      indexCalls(recording, onProgress);
      indexed = revision;
      await tell({ kind: "indexed" });
    }
    if (isAnalysed(recording, revision) || (isLive && Date.now() < nextAnalysis)) continue;
    const startedAt = Date.now();
    updateIndex(recording);
    nextAnalysis = Date.now() + (Date.now() - startedAt) * ANALYSIS_SHARE;
    await tell({ kind: "analysed" });
  }
  recording.close();
} catch (error) {
  await tell({ kind: "failed", reason: reasonOf(storeError(path, error)) });
}
if (process.connected) process.disconnect();

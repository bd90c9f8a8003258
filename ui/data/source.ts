import { reasonOf } from "../../src/errors.js";
import type { OpenOptions } from "../../src/fixture/open.js";
import { latestSessions, selectSessions } from "../../src/model/selection.js";
import { Observable } from "../../src/observable.js";
import { isAnalysed, revisionOf, updateIndex } from "../../src/store/indexer.js";
import { type IndexerMessage, IndexerProcess } from "./indexer-process.js";
import { Reader } from "./reader.js";
import { RecordingFile } from "./recording-file.js";
import { EMPTY_SNAPSHOT, type Snapshot } from "./snapshot.js";

export interface SourceOptions extends OpenOptions {
  readonly path: string;
  /** As `--session`. Without it, the newest run is followed. */
  readonly session?: string;
  /** Leaves out the sessions that started earlier, until the user picks one. */
  readonly since?: number;
}

const POLL_MS = 120;
/** How often a running timer is drawn. */
const TICK_MS = 200;

type SessionFacts = Pick<Snapshot, "sessions" | "selected" | "isLive" | "findings" | "pending">;

/** The recording behind the UI: it waits for the file, has a child process index it, and publishes each change. */
export class Source {
  readonly snapshots: Observable<Snapshot>;
  readonly #file: RecordingFile;
  private readonly indexer: IndexerProcess;
  /** The sessions that the user picked, or undefined to follow the newest run. */
  private chosen: readonly number[] | undefined;
  /** The state of the recording and its index at the last poll. */
  private lastSeen = "";
  private pollTimer: NodeJS.Timeout | undefined;
  private hasFailed = false;
  private isClosed = false;

  constructor(readonly options: SourceOptions) {
    this.snapshots = new Observable({ ...EMPTY_SNAPSHOT, isRevealed: options.reveal ?? false });
    this.#file = new RecordingFile(options.path, options);
    this.indexer = new IndexerProcess(options.path, (message) => this.onIndexerMessage(message));
  }

  /** Throws if the file is there and cannot be opened. */
  async start(): Promise<void> {
    const { session } = this.options;
    await this.#file.addGiven();
    await this.refresh();
    const { stored } = this.#file;
    if (stored && (session !== undefined || stored.kind === "fixture")) this.select(selectSessions(stored, session));
    this.schedulePoll();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.pollTimer);
    this.indexer.stop();
    this.#file.stored?.close();
  }

  /** Sets the sessions that the screens show. With no ids, the newest run is followed. */
  select(ids: readonly number[] | undefined): void {
    this.chosen = ids;
    this.publish({});
  }

  setRevealed(isRevealed: boolean): void {
    this.publish({ isRevealed, reader: this.newReader(isRevealed) });
  }

  private newReader(isRevealed: boolean): Reader | undefined {
    const { stored } = this.#file;
    return stored && new Reader(stored, this.options.secrets, isRevealed);
  }

  /** The UI must survive a recording that has become unreadable, because the user's command runs under it. */
  private publish(changes: Partial<Snapshot>): void {
    if (this.isClosed) return;
    const previous = this.snapshots.value;
    const next = { ...previous, ...changes, version: previous.version + 1, now: Date.now() };
    try {
      this.snapshots.set({ ...next, ...this.readSessions(next) });
    } catch (error) {
      this.snapshots.set({ ...next, status: reasonOf(error) });
    }
  }

  private readSessions({ reader, selected: previous }: Snapshot): SessionFacts {
    const { since = 0 } = this.options;
    const sessions = reader?.recording.sessions() ?? [];
    const ids = this.chosen ?? latestSessions(sessions.filter(({ startedAt }) => startedAt >= since));
    const selected = ids.join() === previous.join() ? previous : ids;
    const live = sessions.flatMap(({ id, live }) => (live && selected.includes(id) ? [id] : []));
    return {
      sessions,
      selected,
      isLive: live.length > 0,
      findings: reader?.findingIds(selected) ?? [],
      pending: reader?.pendingCalls(live) ?? [],
    };
  }

  private schedulePoll(): void {
    if (this.isClosed) return;
    this.pollTimer = setTimeout(async () => {
      await this.refresh().catch((error: unknown) => this.fail(reasonOf(error)));
      const snapshot = this.snapshots.value;
      if (snapshot.isLive && Date.now() - snapshot.now >= TICK_MS) this.snapshots.set({ ...snapshot, now: Date.now() });
      this.schedulePoll();
    }, POLL_MS);
  }

  private fail(reason: string): void {
    this.hasFailed = true;
    if (this.snapshots.value.status !== reason) this.publish({ status: reason });
  }

  private async refresh(): Promise<void> {
    const outcome = await this.#file.refresh();
    // Another file has other sessions under the same ids.
    if (outcome === "replaced") this.chosen = undefined;
    if (outcome !== "unchanged") this.startOver();
    const { stored } = this.#file;
    if (!stored || this.isClosed) return;

    // The indexing process cannot reach a copy in this process's memory.
    if (stored.db.memory) updateIndex(stored);
    const revision = revisionOf(stored);
    const isCurrent = isAnalysed(stored, revision);
    // The indexer starts only with the first poll, so that it does not slow the first frame.
    if (!isCurrent && !this.hasFailed && this.pollTimer) this.indexer.start();
    // The index can become current without a message from our indexer, if another reader has updated it.
    const seen = `${revision} ${isCurrent}`;
    if (seen === this.lastSeen) return;
    this.lastSeen = seen;
    this.publish(isCurrent ? this.afterAnalysis() : {});
  }

  /** The recording has been opened again, or has gone. */
  private startOver(): void {
    this.indexer.stop();
    this.lastSeen = "";
    this.hasFailed = false;
    this.publish({ reader: this.newReader(this.snapshots.value.isRevealed), isIndexed: false, status: "" });
  }

  private afterAnalysis(): Partial<Snapshot> {
    return { isIndexed: true, status: "", analysisVersion: this.snapshots.value.analysisVersion + 1 };
  }

  private onIndexerMessage(message: IndexerMessage): void {
    switch (message.kind) {
      case "failed":
        this.fail(message.reason);
        break;
      case "unwritable":
        this.#file.needsCopy = true;
        break;
      case "progress":
        this.showProgress(`indexing ${Math.floor((100 * message.done) / message.total)}%`);
        break;
      case "indexed":
        // Another reader may have done the analysis already. The next poll then ends the status that is set here.
        this.lastSeen = "";
        this.publish({ isIndexed: true, status: this.snapshots.value.isLive ? "" : "analysing" });
        break;
      case "analysed":
        this.publish(this.afterAnalysis());
        break;
    }
  }

  /** The version stays, so that screens do not read the recording again for each percent. */
  private showProgress(status: string): void {
    const snapshot = this.snapshots.value;
    if (status !== snapshot.status) this.snapshots.set({ ...snapshot, status });
  }
}

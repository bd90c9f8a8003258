import { type ChildProcess, fork } from "node:child_process";
import { statSync } from "node:fs";
import { ensure } from "../src/collections.js";
import { attemptAnything, reasonOf } from "../src/errors.js";
import { maskRecording, type OpenOptions, openIndexed, openStored } from "../src/fixture/open.js";
import type { Finding, Story } from "../src/model/findings.js";
import type { Recording } from "../src/model/recording.js";
import type { Session } from "../src/model/records.js";
import { latestSessions, selectSessions } from "../src/model/selection.js";
import type { MaskedRecording } from "../src/secrets/masked-recording.js";
import { isAnalysed, revisionOf, updateIndex } from "../src/store/indexer.js";
import type { StoredRecording } from "../src/store/stored-recording.js";
import { packageFile } from "../src/system/package-file.js";

/** What the indexing process tells the UI. */
export type IndexerNews =
  | { readonly kind: "progress"; readonly done: number; readonly total: number }
  | { readonly kind: "indexed" | "analysed" }
  | { readonly kind: "failed"; readonly reason: string };

export interface SourceOptions extends OpenOptions {
  readonly path: string;
  /** As `--session`. Without it, the newest run is followed. */
  readonly session?: string;
  /** Leaves out the sessions that started earlier, until the user picks one. */
  readonly since?: number;
}

const POLL_MS = 120;

/** The recording behind the UI: it waits for the file, notices changes, and has them indexed elsewhere. */
export class Source {
  stored: StoredRecording | undefined;
  isRevealed: boolean;
  /** Goes up whenever anything that a view shows may have changed. */
  version = 0;
  /** Goes up when stories and findings have been worked out again. */
  analyses = 0;
  /** Until every call has been looked through for secrets, no value can be shown. */
  isIndexed = false;
  /** What is going on in the background, or what went wrong there. */
  status = "";
  private chosen: readonly number[] | undefined;
  private masked: { recording: MaskedRecording; secrets: number } | undefined;
  private memos = new Map<string, unknown>();
  private revision = "";
  private inode: number | undefined;
  private indexer: ChildProcess | undefined;
  private timer: NodeJS.Timeout | undefined;
  private hasFailed = false;
  private isClosed = false;

  constructor(
    readonly options: SourceOptions,
    private readonly onChange: () => void,
  ) {
    this.isRevealed = options.reveal ?? false;
  }

  /** Throws if the file is there and cannot be opened. */
  async start(): Promise<void> {
    const { path, files = [], session } = this.options;
    if (files.length > 0) (await openIndexed(path, { files })).close();
    await this.refresh();
    if (this.stored && (session !== undefined || this.stored.kind === "fixture"))
      this.choose(selectSessions(this.stored, session));
    this.schedule();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.indexer?.kill();
    this.stored?.close();
  }

  /** The recording as it is to be shown. Only for views, which exist only once there is one. */
  get recording(): Recording {
    return this.isRevealed ? (this.stored as StoredRecording) : this.maskedRecording();
  }

  get sessions(): Session[] {
    return this.memo("sessions", () => this.stored?.sessions() ?? []);
  }

  /** The ids of the sessions that the views show. */
  get selected(): readonly number[] {
    const { since = 0 } = this.options;
    return (
      this.chosen ??
      this.memo("selected", () => latestSessions(this.sessions.filter(({ startedAt }) => startedAt >= since)))
    );
  }

  get isLive(): boolean {
    return this.sessions.some(({ id, live }) => live && this.selected.includes(id));
  }

  get isFollowing(): boolean {
    return this.chosen === undefined;
  }

  /** With no ids, the newest run is followed. */
  choose(ids: readonly number[] | undefined): void {
    this.chosen = ids;
    this.changed();
  }

  toggleReveal(): void {
    this.isRevealed = !this.isRevealed;
    this.changed();
  }

  story(id: number): Story | undefined {
    const story = this.stored?.story(id);
    return story && !this.isRevealed ? this.maskedRecording().maskStory(story) : story;
  }

  finding(id: number): Finding | undefined {
    return this.memo(`finding ${id}`, () => {
      const finding = this.stored?.finding(id);
      return finding && !this.isRevealed ? this.maskedRecording().maskFinding(finding) : finding;
    });
  }

  get findingIds(): ReturnType<StoredRecording["findingIds"]> {
    return this.memo("findings", () => this.stored?.findingIds(this.selected) ?? []);
  }

  /** Computes something once for each version. */
  memo<T>(key: string, compute: () => T): T {
    return ensure(this.memos, key, compute) as T;
  }

  /** Changes when the same value would be shown differently. */
  get maskVersion(): number {
    return this.isRevealed ? -1 : this.memo("secrets", () => this.stored?.secretCount() ?? 0);
  }

  private maskedRecording(): MaskedRecording {
    const [stored, secrets] = [this.stored as StoredRecording, this.maskVersion];
    if (!this.masked || this.masked.secrets !== secrets)
      this.masked = { recording: maskRecording(stored, this.options.secrets), secrets };
    return this.masked.recording;
  }

  private changed(): void {
    this.memos = new Map();
    this.version++;
    this.onChange();
  }

  private schedule(): void {
    if (this.isClosed) return;
    this.timer = setTimeout(async () => {
      await this.refresh().catch((error: unknown) => this.fail(reasonOf(error)));
      this.schedule();
    }, POLL_MS);
  }

  private fail(reason: string): void {
    const isNews = this.status !== reason;
    [this.status, this.hasFailed] = [reason, true];
    if (isNews) this.changed();
  }

  private async refresh(): Promise<void> {
    const stats = attemptAnything(() => statSync(this.options.path));
    // A file with nothing in it yet is being made by a recorder.
    const inode = stats?.size ? stats.ino : undefined;
    if (inode !== this.inode) await this.reopen(inode);
    const { stored } = this;
    if (!stored || this.isClosed) return;

    const revision = revisionOf(stored);
    const isCurrent = isAnalysed(stored, revision);
    if (!isCurrent && !this.indexer && !this.hasFailed) this.startIndexer();
    // Another reader may have done the work.
    const stamp = `${revision} ${isCurrent}`;
    if (stamp === this.revision) return;
    this.revision = stamp;
    if (isCurrent) [this.isIndexed, this.analyses, this.status] = [true, this.analyses + 1, ""];
    this.changed();
  }

  private async reopen(inode: number | undefined): Promise<void> {
    const opened = inode === undefined ? undefined : await openStored(this.options.path);
    // A fixture, or a copy of a read-only file, is in this process's memory, where no other can index it.
    if (opened?.db.memory) updateIndex(opened);
    this.indexer?.kill();
    this.stored?.close();
    [this.stored, this.inode, this.masked, this.revision] = [opened, inode, undefined, ""];
    [this.isIndexed, this.hasFailed, this.status] = [false, false, ""];
    this.changed();
  }

  private startIndexer(): void {
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
    // Out of the terminal's reach, where Ctrl-C is for the user's command. A small young generation keeps its memory down.
    const child = fork(packageFile("dist/src/bin/indexer-main.js"), [this.options.path], {
      env,
      detached: true,
      stdio: "ignore",
      execArgv: ["--max-semi-space-size=2"],
    });
    this.indexer = child;
    child.on("error", (error) => this.fail(reasonOf(error)));
    child.on("exit", (code, signal) => {
      this.indexer = undefined;
      if (code !== 0 && !child.killed) this.fail(`indexing stopped (${signal ?? code})`);
    });
    child.on("message", (news: IndexerNews) => {
      if (this.isClosed) return;
      if (news.kind === "failed") return this.fail(news.reason);
      this.status =
        news.kind === "progress"
          ? `indexing ${Math.floor((100 * news.done) / news.total)}%`
          : news.kind === "indexed" && !this.isLive
            ? "analysing"
            : "";
      this.isIndexed ||= news.kind !== "progress";
      if (news.kind === "analysed") this.analyses++;
      this.changed();
    });
  }
}

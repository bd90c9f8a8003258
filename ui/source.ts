import { type ChildProcess, fork } from "node:child_process";
import { statSync } from "node:fs";
import { ensure } from "../src/collections.js";
import { reasonOf } from "../src/errors.js";
import {
  isHeaderOnly,
  maskRecording,
  type OpenOptions,
  openIndexed,
  openStored,
  revealRecording,
} from "../src/fixture/open.js";
import type { Finding, Story } from "../src/model/findings.js";
import type { Session } from "../src/model/records.js";
import { latestSessions, selectSessions } from "../src/model/selection.js";
import type { ShownRecording } from "../src/secrets/masked.js";
import type { MaskedRecording } from "../src/secrets/masked-recording.js";
import { isAnalysed, revisionOf, updateIndex } from "../src/store/indexer.js";
import { secretsVersion } from "../src/store/secret-index.js";
import type { StoredRecording } from "../src/store/stored-recording.js";
import { tryOrLog } from "../src/system/debug.js";
import { packageFile } from "../src/system/package-file.js";

/** What the indexing process tells the UI. */
export type IndexerMessage =
  | { readonly kind: "progress"; readonly done: number; readonly total: number }
  | { readonly kind: "indexed" | "analysed" }
  /** The index cannot be written to the file, as on a full disk. */
  | { readonly kind: "unwritable" }
  | { readonly kind: "failed"; readonly reason: string };

export interface SourceOptions extends OpenOptions {
  readonly path: string;
  /** As `--session`. Without it, the newest run is followed. */
  readonly session?: string;
  /** Leaves out the sessions that started earlier, until the user picks one. */
  readonly since?: number;
}

const POLL_MS = 120;
/** Copying a recording into memory blocks the UI. So the pause before the next copy is this many times as long. */
const COPY_PAUSE_FACTOR = 8;

/** Text that changes when a recording is written to. Writes go to its write-ahead log, while it has one. */
function writeStamp(path: string): string {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  const stats = log?.size ? log : statSync(path, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

/** The recording behind the UI: it waits for the file, notices changes, and has a child process index them. */
export class Source {
  stored: StoredRecording | undefined;
  isRevealed: boolean;
  /** Goes up whenever anything that a view shows may have changed. */
  version = 0;
  /** Goes up when stories and findings have been computed again. */
  analysisVersion = 0;
  /** Whether every call has been searched for secrets. Until then, no value may be shown. */
  isIndexed = false;
  /** What is going on in the background, or what went wrong there. */
  status = "";
  /** The sessions that the user picked, or undefined to follow the newest run. */
  private chosen: readonly number[] | undefined;
  private masked: MaskedRecording | undefined;
  private memos = new Map<string, unknown>();
  /** The state of the recording and its index at the last poll. */
  private lastSeen = "";
  /** Identifies the open file, so that it is opened again if it is deleted or replaced. */
  private inode: number | undefined;
  /** Whether the index cannot be kept in the file, so that a copy in memory is shown. */
  private needsCopy = false;
  /** The `writeStamp` of the file when it was last copied, and the earliest time for the next copy. */
  private lastCopy: { stamp: string; nextAt: number } | undefined;
  private indexer: ChildProcess | undefined;
  private pollTimer: NodeJS.Timeout | undefined;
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
    const { path, files = [], secrets, session } = this.options;
    if (files.length > 0 || secrets?.publicValues?.length) {
      // Opening it with these files and values stores them in the recording, where the indexer finds them.
      const indexed = await openIndexed(path, { files, secrets });
      this.needsCopy = indexed.db.memory;
      indexed.close();
    }
    await this.refresh();
    if (this.stored && (session !== undefined || this.stored.kind === "fixture"))
      this.select(selectSessions(this.stored, session));
    this.schedulePoll();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.pollTimer);
    this.indexer?.kill();
    this.stored?.close();
  }

  /** The recording, masked unless secrets are revealed. Use it only while `stored` is set, as the views do. */
  get recording(): ShownRecording {
    return this.isRevealed ? revealRecording(this.stored as StoredRecording) : this.maskedRecording();
  }

  get sessions(): Session[] {
    return this.memo("sessions", () => (this.stored ? this.recording.sessions() : []));
  }

  /** The ids of the sessions that the views show. */
  get selected(): readonly number[] {
    if (this.chosen) return this.chosen;
    const { since = 0 } = this.options;
    return this.memo("selected", () => latestSessions(this.sessions.filter(({ startedAt }) => startedAt >= since)));
  }

  get isLive(): boolean {
    return this.sessions.some(({ id, live }) => live && this.selected.includes(id));
  }

  isSessionLive(session: number): boolean {
    return this.sessions.some(({ id, live }) => live && id === session);
  }

  /** Sets the sessions that the views show. With no ids, the newest run is followed. */
  select(ids: readonly number[] | undefined): void {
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

  /** Keeps the result of `compute` under `key` until `version` changes. */
  memo<T>(key: string, compute: () => T): T {
    return ensure(this.memos, key, compute) as T;
  }

  /** Changes when the same value would be shown differently. */
  get maskVersion(): string {
    return this.isRevealed || !this.stored ? "" : secretsVersion(this.stored);
  }

  private maskedRecording(): MaskedRecording {
    this.masked ??= maskRecording(this.stored as StoredRecording, this.options.secrets);
    return this.masked;
  }

  private changed(): void {
    this.memos = new Map();
    this.version++;
    this.onChange();
  }

  private schedulePoll(): void {
    if (this.isClosed) return;
    this.pollTimer = setTimeout(async () => {
      await this.refresh().catch((error: unknown) => this.fail(reasonOf(error)));
      this.schedulePoll();
    }, POLL_MS);
  }

  private fail(reason: string): void {
    this.hasFailed = true;
    if (this.status === reason) return;
    this.status = reason;
    this.changed();
  }

  private async refresh(): Promise<void> {
    const stats = tryOrLog("look for the recording", () => statSync(this.options.path, { throwIfNoEntry: false }));
    // A file with no tables counts as missing: a recorder has only just created it.
    const inode = stats?.size && !isHeaderOnly(this.options.path) ? stats.ino : undefined;
    if (inode !== this.inode || this.isCopyDue()) await this.reopen(inode);
    const { stored } = this;
    if (!stored || this.isClosed) return;

    // The indexing process cannot reach a copy in this process's memory.
    if (stored.db.memory) updateIndex(stored);
    const revision = revisionOf(stored);
    const isCurrent = isAnalysed(stored, revision);
    if (!isCurrent && !this.indexer && !this.hasFailed) this.startIndexer();
    // The index can become current without a message from our indexer, if another reader has updated it.
    const seen = `${revision} ${isCurrent}`;
    if (seen === this.lastSeen) return;
    this.lastSeen = seen;
    if (isCurrent) {
      this.isIndexed = true;
      this.analysisVersion++;
      this.status = "";
    }
    this.changed();
  }

  private isCopyDue(): boolean {
    const { stored, lastCopy } = this;
    if (!this.needsCopy || stored?.kind !== "recording") return false;
    if (!stored.db.memory || !lastCopy) return true;
    return Date.now() >= lastCopy.nextAt && writeStamp(stored.path) !== lastCopy.stamp;
  }

  private async open(): Promise<StoredRecording> {
    const { path, files } = this.options;
    const startedAt = Date.now();
    const stamp = writeStamp(path);
    const opened = this.needsCopy ? await openIndexed(path, { files }, { inMemory: true }) : await openStored(path);
    if (!opened.db.memory) return opened;
    // A fixture, or a copy of a recording, is in this process's memory, so it has to be indexed here.
    updateIndex(opened);
    this.needsCopy = true;
    this.lastCopy = { stamp, nextAt: Date.now() + (Date.now() - startedAt) * COPY_PAUSE_FACTOR };
    return opened;
  }

  private async reopen(inode: number | undefined): Promise<void> {
    // The disk may have room for a new file's index.
    if (inode === undefined) this.needsCopy = false;
    const opened = inode === undefined ? undefined : await this.open();
    this.indexer?.kill();
    this.stored?.close();
    this.stored = opened;
    this.inode = inode;
    this.masked = undefined;
    this.lastSeen = "";
    this.isIndexed = false;
    this.hasFailed = false;
    this.status = "";
    this.changed();
  }

  private startIndexer(): void {
    // Node would spend time loading these certificates at start-up, and the indexer makes no connections.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
    const child = fork(packageFile("dist/src/bin/indexer-main.js"), [this.options.path], {
      env,
      // In its own process group, it does not get the SIGINT that is meant for the user's command.
      detached: true,
      stdio: "ignore",
      // A small young generation in V8's heap keeps its memory use down.
      execArgv: ["--max-semi-space-size=2"],
    });
    this.indexer = child;
    child.on("error", (error) => this.fail(reasonOf(error)));
    child.on("exit", (code, signal) => {
      this.indexer = undefined;
      if (code !== 0 && !child.killed) this.fail(`indexing stopped (${signal ?? code})`);
    });
    child.on("message", (message: IndexerMessage) => this.onIndexerMessage(message));
  }

  private onIndexerMessage(message: IndexerMessage): void {
    if (this.isClosed) return;
    switch (message.kind) {
      case "failed":
        this.fail(message.reason);
        return;
      case "unwritable":
        this.needsCopy = true;
        return;
      case "progress":
        this.status = `indexing ${Math.floor((100 * message.done) / message.total)}%`;
        break;
      case "indexed":
        this.status = this.isLive ? "" : "analysing";
        this.isIndexed = true;
        break;
      case "analysed":
        this.status = "";
        this.isIndexed = true;
        this.analysisVersion++;
        break;
    }
    this.changed();
  }
}

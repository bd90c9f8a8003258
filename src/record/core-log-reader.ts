/** Follows the file to which core writes its log, and stores the facts in it while the command runs. */
import { rmSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import type { CoreFact } from "../model/core-log.js";
import { OutputFile } from "../shim/output-file.js";
import type { SessionWriter } from "../store/writer.js";
import { debug, tryOrLog } from "../system/debug.js";
import { assertRoom } from "../system/private-directory.js";
import { now } from "../system/timers.js";
import { CoreLogParser } from "../terraform/core-log.js";
import { resolveLinks } from "../terraform/workspace.js";
import { MIN_FREE_BYTES_FOR_LOG } from "./core-log-file.js";

/** Each read is stored as a row, so reading more often would cost a large plan more time. */
const POLL_MS = 250;
/** The file cannot be shortened without losing lines, so it keeps its room until core exits. See docs/recording.md. */
const MAX_LOG_BYTES = 1024 ** 3;
/** A line with a fact is short. One that grows past this, such as the dump of a value, is dropped. */
const MAX_LINE_BYTES = 1024 * 1024;

const NOTHING = Buffer.alloc(0);

interface ReaderOptions {
  /** The root module's directory, with its links resolved. */
  readonly directory: string;
  readonly minFreeBytes?: number;
}

export class CoreLogReader {
  /** Once this is set, what core writes is thrown away. */
  isFull = false;
  private readonly parser = new CoreLogParser();
  private readonly file: OutputFile;
  private readonly timer: NodeJS.Timeout;
  private totalBytes = 0;
  private unfinishedLine: Buffer = NOTHING;
  private newFacts: CoreFact[] = [];
  private coveredCallCount = 0;

  constructor(
    private readonly path: string,
    private readonly session: SessionWriter,
    private readonly options: ReaderOptions,
  ) {
    this.file = new OutputFile(path, this);
    this.timer = setInterval(() => tryOrLog("read core's log", () => this.poll()), POLL_MS);
  }

  /**
   * Call this once core has opened the file. The log holds secrets, and without a name no other program can read it.
   * Nor can another core, which a provisioner may run, add its own lines.
   */
  removeName(): void {
    tryOrLog("remove core's log", () => rmSync(this.path, { force: true }));
  }

  /** Takes the next bytes of the file. The caller reuses `data`. */
  write(data: Buffer): void {
    this.totalBytes += data.length;
    const text = Buffer.concat([this.unfinishedLine, data]);
    const end = text.lastIndexOf("\n") + 1;
    this.unfinishedLine = text.length - end > MAX_LINE_BYTES ? NOTHING : text.subarray(end);

    const knownName = this.parser.coreName;
    // Calls are timed by a clock that stands still while a laptop sleeps. Core's times are converted to that clock.
    const clockOffset = Math.floor(now() - Date.now());
    for (const fact of this.parser.read(text.toString("utf8", 0, end))) {
      this.newFacts.push({ ...this.withRelativePath(fact), at: fact.at + clockOffset });
    }
    if (this.parser.coreName && !knownName) this.session.setCoreName(this.parser.coreName);
  }

  close(): void {
    clearInterval(this.timer);
    this.removeName();
    tryOrLog("read core's log", () => this.poll({ isLast: true }));
    tryOrLog("close core's log", () => this.file.close());
  }

  private poll({ isLast = false } = {}): void {
    // Core logs a step before it makes the call, so this read finds the steps of all calls that began before now.
    const until = now();
    const { callCount } = this.session;
    this.file.readNew(MAX_LOG_BYTES - this.totalBytes);
    if (this.isFull) return;
    if (this.totalBytes >= MAX_LOG_BYTES || !this.hasRoom()) {
      debug(`stopped reading core's log after ${this.totalBytes} bytes`);
      this.isFull = true;
      return;
    }

    // The last row shows readers that the log is whole.
    const hasNews = isLast || this.newFacts.length > 0 || callCount > this.coveredCallCount;
    // A core that is too old to write this log leaves the file empty.
    if (!hasNews || this.totalBytes === 0) return;
    this.session.coreLog({ facts: this.newFacts, until });
    this.newFacts = [];
    this.coveredCallCount = callCount;
  }

  /** Some commands, such as `import`, log the absolute path of a file. */
  private withRelativePath(fact: CoreFact): CoreFact {
    if (fact.kind !== "source" || !isAbsolute(fact.source.file)) return fact;
    const file = relative(this.options.directory, resolveLinks(fact.source.file));
    return { ...fact, source: { ...fact.source, file } };
  }

  private hasRoom(): boolean {
    const check = (): boolean => {
      assertRoom(dirname(this.path), this.options.minFreeBytes ?? MIN_FREE_BYTES_FOR_LOG);
      return true;
    };
    return tryOrLog("find room for core's log", check) ?? false;
  }
}

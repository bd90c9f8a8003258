import { append } from "../../collections.js";
import type { TestStep } from "../../model/tests.js";
import { peekTypeName } from "../../protocol/decode.js";
import { parseEntry, type TestLogEntry } from "../../protocol/test-log.js";
import type { Addon, LiveLaunch } from "../../proxy/addon.js";
import type { Hooks } from "../../proxy/hooks.js";
import { OutputLines } from "../../proxy/output-lines.js";
import { tryOrLog } from "../../system/debug.js";
import { LogFile } from "./log-file.js";
import { RequestRouter } from "./request-router.js";
import { TestSteps } from "./test-steps.js";

/** The log is read at each call's start and end. This is for the entries of a call that takes long. */
const READ_INTERVAL_MS = 250;

/** A session whose test writes this log. */
export interface TestSession {
  readonly hooks: Pick<Hooks, "emit">;
  /** Whether no other test is running in its process, or writing to its log. */
  isAlone(): boolean;
}

/** Core copies the log of a provider that it launched into its own. The shim has recorded that already. */
function isCopiedByCore(entry: TestLogEntry): boolean {
  return String(entry["@module"]).startsWith("provider.terraform-provider-");
}

/** Reads one log of acceptance tests, and passes the in-process provider's entries on as the stderr of its launches. */
export class TestLog {
  private readonly file: LogFile;
  private readonly steps: TestSteps;
  private router = this.createRouter();
  private readonly launches = new Map<LiveLaunch, { readonly session: TestSession; readonly stderr: OutputLines }>();
  /** Entries are passed on together, since each write is a row in the recording. */
  private readonly unwritten = new Map<LiveLaunch, TestLogEntry[]>();
  private lastTimestamp: unknown;

  /** tfwire may empty the file if it `isOwn`. Entries from before `since` are those of an earlier run. */
  constructor(
    path: string,
    private readonly isOwn: boolean,
    since: number,
  ) {
    this.file = new LogFile(path);
    this.steps = new TestSteps(since);
  }

  /** The test that has just started core in `cwd`. */
  testIn(cwd: string): TestStep | undefined {
    this.readNew();
    return this.steps.testIn(cwd);
  }

  /** The hooks with which a session gets its part of the log. */
  addonFor(session: TestSession): Addon {
    const timer = setInterval(() => this.readNew(), READ_INTERVAL_MS).unref();
    return {
      launchStarted: (launch) => {
        const isInProcess = launch.binary === null;
        if (isInProcess)
          this.launches.set(launch, { session, stderr: new OutputLines(session.hooks, launch, "stderr") });
      },
      callStarted: () => this.readNew(),
      messageSent: (call, { side, data }) => {
        if (side !== "request" || !this.launches.has(call.launch)) return;
        this.router.requestSent(call, peekTypeName(call.method, data));
      },
      callEnded: (call, { status }) => {
        this.readNew();
        this.router.callEnded(call, status === "OK");
        this.writeRouted();
      },
      launchEnded: (launch) => {
        this.readNew();
        this.launches.delete(launch);
        if (this.launches.size === 0) this.router = this.createRouter();
      },
      sessionEnded: () => {
        clearInterval(timer);
        this.readNew();
        // The test waits for its command to end, so it is not writing now.
        if (this.isOwn && session.isAlone()) tryOrLog("empty a test's log", () => this.file.empty());
      },
    };
  }

  private createRouter(): RequestRouter {
    return new RequestRouter((launch, entry) => append(this.unwritten, launch, entry));
  }

  private readNew(): void {
    for (const text of tryOrLog("read a test's log", () => this.file.readNew()) ?? []) {
      const entry = parseEntry(text);
      this.steps.note(entry);
      this.lastTimestamp = entry["@timestamp"] ?? this.lastTimestamp;
      if (entry["@timestamp"] === undefined) this.routeStandardEntry(entry);
      else if (entry.tf_req_id !== undefined && !isCopiedByCore(entry)) this.router.add(entry);
    }
    this.writeRouted();
  }

  /** A process has one standard logger, which writes the entries of all its tests to the file of the latest. */
  private routeStandardEntry(entry: TestLogEntry): void {
    const launch = this.router.busyLaunch;
    if (!launch || !this.launches.get(launch)?.session.isAlone()) return;
    // It has no time of its own, and was written no earlier than the entry before it.
    append(this.unwritten, launch, { ...entry, "@timestamp": this.lastTimestamp });
  }

  private writeRouted(): void {
    for (const [launch, entries] of this.unwritten) {
      const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
      this.launches.get(launch)?.stderr.write(Buffer.from(lines.join("")));
    }
    this.unwritten.clear();
  }
}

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
  private router = new RequestRouter();
  private readonly launches = new Map<LiveLaunch, { readonly session: TestSession; readonly stderr: OutputLines }>();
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
        this.router.requestSent(call, session, peekTypeName(call.method, data));
      },
      callEnded: (call) => {
        this.readNew();
        this.router.callEnded(call);
      },
      launchEnded: (launch) => {
        this.readNew();
        this.launches.delete(launch);
        if (this.launches.size === 0) this.router = new RequestRouter();
      },
      sessionEnded: () => {
        clearInterval(timer);
        this.readNew();
        // The test waits for its command to end, so it is not writing now.
        if (this.isOwn && session.isAlone()) tryOrLog("empty a test's log", () => this.file.empty());
      },
    };
  }

  private readNew(): void {
    const linesByLaunch = new Map<LiveLaunch, string[]>();
    for (const text of tryOrLog("read a test's log", () => this.file.readNew()) ?? []) {
      const entry = parseEntry(text);
      this.steps.note(entry);
      // An entry without a time was written no earlier than the one before it.
      this.lastTimestamp = entry["@timestamp"] ?? this.lastTimestamp;
      for (const launch of this.launchesOf(entry)) {
        append(linesByLaunch, launch, `${JSON.stringify({ "@timestamp": this.lastTimestamp, ...entry })}\n`);
      }
    }
    for (const [launch, lines] of linesByLaunch) this.launches.get(launch)?.stderr.write(Buffer.from(lines.join("")));
  }

  private launchesOf(entry: TestLogEntry): readonly LiveLaunch[] {
    if (entry.tf_req_id !== undefined) return isCopiedByCore(entry) ? [] : this.router.launchesOf(entry);
    const isFromStandardLogger = entry["@timestamp"] === undefined;
    const launch = isFromStandardLogger ? this.router.busyLaunch : undefined;
    // A process has one standard logger, which writes the entries of all its tests to the file of the latest.
    return launch && this.launches.get(launch)?.session.isAlone() ? [launch] : [];
  }
}

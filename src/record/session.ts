import type { Exit } from "../model/records.js";
import type { Hooks } from "../proxy/hooks.js";
import type { SessionDetails, SessionWriter } from "../store/writer.js";
import { logFailure, tryOrLog } from "../system/debug.js";
import { UNKNOWN_EXIT } from "../system/processes.js";
import { Latch, now } from "../system/timers.js";
import { askVersion } from "../terraform/core-version.js";
import { ConfigurationSaver } from "./configuration.js";
import { type CoreFile, type ObservedCommand, readCoreFiles } from "./core-files.js";
import { CoreLogReader } from "./core-log-reader.js";
import { SnapshotSaver } from "./snapshots.js";

export interface Closable {
  /** Resolves once addons have had its last event. */
  close(): Promise<void>;
}

export interface SessionStart extends SessionDetails {
  /** Absent under `attach`, which cannot see core. */
  readonly observed?: ObservedCommand;
}

/** The session of one core command: its addons, core's log, and its state and plan files before and after. */
export class RecordedSession {
  /** Opens once all of the session is queued for writing. */
  readonly ended = new Latch();
  exit: Exit = UNKNOWN_EXIT;
  private readonly servers: Closable[] = [];
  private readonly snapshots: SnapshotSaver;
  private readonly coreLog: CoreLogReader | undefined;
  private readonly configuration: ConfigurationSaver | undefined;
  private ending: Promise<void> | undefined;

  constructor(
    readonly writer: SessionWriter,
    readonly hooks: Hooks,
    private readonly start: SessionStart,
  ) {
    this.snapshots = new SnapshotSaver(writer);
    void this.snapshots.save("start", start.observed?.filesAtStart ?? []);
    if (start.observed) {
      const { workspace, variables } = start.observed;
      this.configuration = new ConfigurationSaver({ workspace, variables }, writer);
    }
    const logPath = start.observed?.coreLog;
    this.coreLog = logPath
      ? tryOrLog("open core's log", () => new CoreLogReader(logPath, writer, { directory: start.directory }))
      : undefined;
    hooks.add("core-evidence", () => ({ launchStarted: () => this.onLaunch() }));
  }

  /** Has `end` close a server that only this session uses. Returns the server. */
  closeAtEnd<Server extends Closable>(server: Server): Server {
    this.servers.push(server);
    return server;
  }

  /** Resolves once all of the session is queued for writing. Only the first call counts. */
  end(exit: Exit, endedAt: number = now()): Promise<void> {
    this.ending ??= this.finish(exit, endedAt);
    return this.ending;
  }

  /** The user has answered core's prompt for a variable. */
  variableTyped(name: string, text: string): void {
    this.configuration?.saveTypedValue(name, text);
  }

  /** A launch shows that core has opened its log, and that there will be calls to give addresses to. */
  private onLaunch(): void {
    this.coreLog?.removeName();
    this.configuration?.save();
  }

  private async finish(exit: Exit, endedAt: number): Promise<void> {
    const { observed, startedAt } = this.start;
    // The files are read at once, since the user's next command may change them.
    const files = observed ? readCoreFiles(observed.workspace, "end", startedAt) : [];
    await Promise.all([this.saveEndState(files, exit), ...this.servers.map((server) => server.close())]);
    this.coreLog?.close();
    await this.configuration?.finished();
    this.hooks.emit("sessionEnded");
    // Core tells its version when it configures a provider, which a command such as `validate` never does.
    if (!this.writer.coreVersion && observed?.program) {
      const answer = await askVersion(observed.program).catch(logFailure("ask core for its version"));
      if (answer?.version) this.writer.setCoreVersion(answer.version);
    }
    this.exit = exit;
    this.writer.end(exit, endedAt);
    this.ended.open();
  }

  private async saveEndState(files: readonly CoreFile[], { signal }: Exit): Promise<void> {
    // Whoever killed core does not want to wait for another, and a command without calls has nothing to name.
    const withPulledState =
      signal === null && this.writer.callCount > 0 ? this.start.observed?.withPulledState : undefined;
    await this.snapshots.save("end", (await withPulledState?.(files)) ?? files);
  }
}

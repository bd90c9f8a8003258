import { type AddonFactory, loadAddons } from "../addons/index.js";
import { sum } from "../collections.js";
import type { TfwireError } from "../errors.js";
import { type CommandExit, succeededWithChanges } from "../model/verdict.js";
import { Backlog } from "../proxy/backlog.js";
import { Hooks } from "../proxy/hooks.js";
import { publicValueColumns } from "../store/declared-values.js";
import { WriteQueue } from "../store/write-queue.js";
import { SessionWriter } from "../store/writer.js";
import { UNKNOWN_EXIT } from "../system/processes.js";
import { type Closable, RecordedSession, type SessionStart } from "./session.js";

export interface RecorderOptions {
  /** The absolute path of the recording. */
  readonly recording: string;
  /** Shows the user a message. */
  readonly tell: (message: string) => void;
  /** Called at the first failure to write, and if the file is gone at the end. `close` returns that failure in any case. */
  readonly onWriteFailure?: (failure: TfwireError) => void;
  /** The default is every addon in src/addons. */
  readonly addons?: ReadonlyMap<string, AddonFactory>;
  /** The addon that changes calls, if the user has asked for that. */
  readonly injector?: AddonFactory;
}

export interface RecordingSummary {
  /** The ids of the sessions that reached the file. */
  readonly sessions: readonly number[];
  readonly calls: number;
  readonly failure: TfwireError | undefined;
  /** Whether some traffic was missed, of which the user has been told. */
  readonly hasGap: boolean;
  /** Whether `plan -detailed-exitcode` found changes, and no core command failed. */
  readonly succeededWithChanges: boolean;
}

/** Joins the proxy to a recording, for `run`, `attach` and standing shims alike. */
export class Recorder {
  private readonly queue: WriteQueue;
  private readonly backlog = new Backlog();
  /** A session holds copies of its state and plan files, so only its writer is kept once it has ended. */
  private readonly openSessions = new Set<RecordedSession>();
  private readonly writers: SessionWriter[] = [];
  private readonly exits: CommandExit[] = [];
  private readonly servers: Closable[] = [];
  private readonly toldGaps = new Set<string>();

  private constructor(
    private readonly options: RecorderOptions,
    private readonly addons: ReadonlyMap<string, AddonFactory>,
  ) {
    this.queue = new WriteQueue(options.recording, options.onWriteFailure);
  }

  static async start(options: RecorderOptions): Promise<Recorder> {
    return new Recorder(options, options.addons ?? (await loadAddons()));
  }

  /** Starts the session of one core command, with a new instance of each addon. */
  openSession(start: SessionStart): RecordedSession {
    const { tell, injector } = this.options;
    const writer = new SessionWriter(this.queue, start);
    const hooks = new Hooks(this.backlog, tell);
    for (const [name, createAddon] of this.addons) hooks.add(name, () => createAddon({ session: writer, tell }));
    if (injector) hooks.add("injector", () => injector({ session: writer, tell }));
    hooks.add("gap-notice", () => ({ trafficMissed: (description) => this.tellGap(description) }));
    const session = new RecordedSession(writer, hooks, start);
    this.writers.push(writer);
    this.openSessions.add(session);
    void session.ended.opened.then(() => {
      this.openSessions.delete(session);
      this.exits.push({ command: start.command, ...session.exit });
    });
    return session;
  }

  /** The user has answered a prompt for a variable. Which of the open sessions asked is not known. */
  variableTyped(name: string, text: string): void {
    for (const session of this.openSessions) session.variableTyped(name, text);
  }

  /** Has the recording remember that these values are not secret. */
  declarePublic(texts: readonly string[]): void {
    for (const text of texts) this.queue.insert("declared_values", publicValueColumns(text));
  }

  /** Has `close` close a server that outlives single sessions. Returns the server. */
  closeAtEnd<Server extends Closable>(server: Server): Server {
    this.servers.push(server);
    return server;
  }

  /** Stops all traffic, ends the sessions that are still open, and resolves once everything is in the file. */
  async close(): Promise<RecordingSummary> {
    await Promise.all(this.servers.map((server) => server.close()));
    await Promise.all([...this.openSessions].map((session) => session.end(UNKNOWN_EXIT)));
    await this.queue.close();
    return {
      sessions: this.writers.flatMap(({ row }) => row.id ?? []),
      calls: sum(this.writers.map(({ callCount }) => callCount)),
      failure: this.queue.failure,
      hasGap: this.toldGaps.size > 0,
      succeededWithChanges: succeededWithChanges(this.exits),
    };
  }

  /** Each launch can miss traffic for the same reason, and the user needs to hear that only once. */
  private tellGap(description: string): void {
    if (!this.toldGaps.has(description)) this.options.tell(description);
    this.toldGaps.add(description);
  }
}

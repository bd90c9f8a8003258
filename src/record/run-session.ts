import type { Exit } from "../model/records.js";
import type { ProviderRoutes } from "../shim/routes.js";
import type { Environment } from "../system/files.js";
import type { AcceptanceTests } from "./acceptance/acceptance-tests.js";
import type { TestCommand } from "./acceptance/test-command.js";
import type { ObservedCommand } from "./core-files.js";
import type { Recorder } from "./recorder.js";
import type { Closable, RecordedSession, SessionStart } from "./session.js";

/** One core command under `run`. */
export interface RunCommand {
  /** The name by which its shims refer to its session. */
  readonly key: string;
  readonly start: SessionStart & { readonly observed: ObservedCommand };
  readonly routes: ProviderRoutes;
  /** The environment that core would have had without `routes`. */
  readonly userEnv: Environment;
  /** Set if a Go acceptance test has run the command. */
  readonly test?: TestCommand;
  /** Set if core is a launcher, such as a version manager. It says whether that has run a command with its own session. */
  readonly wasPassedOn?: () => boolean;
}

/** A command's session, which is opened when it is first needed, and the servers that proxy its providers. */
export class RunSession {
  readonly servers: Closable[] = [];
  private session: RecordedSession | undefined;

  constructor(
    private readonly recorder: Recorder,
    private readonly tests: AcceptanceTests,
    private readonly command: RunCommand,
  ) {}

  open(): RecordedSession {
    if (this.session) return this.session;
    this.session = this.recorder.openSession(this.command.start);
    for (const gap of this.command.routes.gaps) this.session.hooks.emit("trafficMissed", gap);
    const { test, start } = this.command;
    if (test) this.tests.follow(this.session, test, start.observed.workspace.command.subcommand);
    return this.session;
  }

  /** A launcher that only passed the command on gets no session, which would be an empty twin of the real one. */
  async end(exit: Exit): Promise<void> {
    if (!this.session && this.command.wasPassedOn?.()) {
      await Promise.all(this.servers.map((server) => server.close()));
      return;
    }
    const session = this.open();
    for (const server of this.servers) session.closeAtEnd(server);
    await session.end(exit);
  }
}

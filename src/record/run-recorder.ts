/** The part of `run` that needs TLS and SQLite. It is loaded while core is starting, so core does not wait for it. */
import { join } from "node:path";
import type { OpenSession } from "../host/wrappers.js";
import type { Listener } from "../proxy/listener.js";
import type { ProviderRoutes } from "../shim/overrides.js";
import { ShimServer } from "../shim/server.js";
import type { Environment } from "../system/files.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import type { ObservedCommand } from "./core-files.js";
import { Recorder, type RecorderOptions, type RecordingSummary } from "./recorder.js";
import type { RecordedSession, SessionStart } from "./session.js";

/** One core command under `run`. */
export interface RunCommand {
  /** The name by which its shims refer to its session. */
  readonly key: string;
  readonly start: SessionStart & { readonly observed: ObservedCommand };
  readonly routes: ProviderRoutes;
  /** Core's environment, except for the proxies of reattached providers. */
  readonly env: Environment;
}

export class RunRecorder {
  private constructor(
    private readonly recorder: Recorder,
    private readonly shims: ShimServer,
    private readonly directory: string,
  ) {}

  /** `directory` is the run's private directory. */
  static async start(directory: string, options: RecorderOptions): Promise<RunRecorder> {
    const recorder = await Recorder.start(options);
    return new RunRecorder(recorder, recorder.closeAtEnd(new ShimServer(directory)), directory);
  }

  async open(command: RunCommand): Promise<OpenSession> {
    const { key, start, routes, env } = command;
    const session = this.recorder.openSession(start);
    session.closeAtEnd(this.shims.openSession(key, session.hooks));

    const needsReattach = routes.legacy.length > 0 || routes.running.some(({ isRecorded }) => isRecorded);
    const entries = needsReattach ? await this.startReattachProxies(command, session) : undefined;
    return {
      env: entries ? { ...env, TF_REATTACH_PROVIDERS: formatReattach(entries) } : env,
      end: (exit) => session.end(exit),
    };
  }

  close(): Promise<RecordingSummary> {
    return this.recorder.close();
  }

  /** Returns the entries of core's `TF_REATTACH_PROVIDERS`, with the recorded providers behind proxies. */
  private async startReattachProxies(command: RunCommand, session: RecordedSession): Promise<Reattachment[]> {
    // Most runs have only shims, and so do not load node:http2.
    const { proxyLegacyProvider, proxyRunningProvider } = await import("./reattach.js");
    const { key, start, routes, env } = command;
    const { workspace } = start.observed;
    const { directory } = this;
    const { hooks } = session;

    const entries: Reattachment[] = routes.running.filter(({ isRecorded }) => !isRecorded);
    const addEntry = async (entry: Omit<Reattachment, "endpoint">, proxy: Listener): Promise<void> => {
      const address = join(directory, `${key}.${entries.length}.sock`);
      const endpoint = await session.closeAtEnd(proxy).listen({ network: "unix", address });
      entries.push({ ...entry, endpoint });
    };
    for (const running of routes.running.filter(({ isRecorded }) => isRecorded)) {
      const provider = fullAddress(running.provider, workspace.flavour);
      await addEntry(running, proxyRunningProvider(provider, running.endpoint, { connected: () => hooks }));
    }
    const legacyOptions = { hooks, identity: this.shims.identities["P-521"], directory, cwd: workspace.directory, env };
    for (const legacy of routes.legacy) {
      await addEntry({ provider: legacy.address, protocol: 5 }, proxyLegacyProvider(legacy, legacyOptions));
    }
    return entries;
  }
}

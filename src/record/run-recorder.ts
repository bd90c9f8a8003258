/** The part of `run` that needs TLS and SQLite. It is loaded while core is starting, so core does not wait for it. */
import { join } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import type { OpenSession } from "../host/wrappers.js";
import type { Identity } from "../plugin/certificate.js";
import type { Hooks } from "../proxy/hooks.js";
import type { Listener } from "../proxy/listener.js";
import { ShimServer } from "../shim/server.js";
import type { Environment } from "../system/files.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import { AcceptanceTests } from "./acceptance/acceptance-tests.js";
import { Recorder, type RecorderOptions, type RecordingSummary } from "./recorder.js";
import { type RunCommand, RunSession } from "./run-session.js";

// This file is a bundle of its own, and so the only way for `run` to load the recorder.
export { Recorder };

/** The shims' server, or why there is none. */
function startShimServer(recorder: Recorder, directory: string): ShimServer | TfwireError {
  try {
    return recorder.closeAtEnd(new ShimServer(directory));
  } catch (error) {
    if (error instanceof TfwireError) return error;
    throw error;
  }
}

export class RunRecorder {
  private readonly tests = new AcceptanceTests();

  private constructor(
    readonly recorder: Recorder,
    private readonly shims: ShimServer | TfwireError,
    private readonly directory: string,
  ) {}

  /** `directory` is the run's private directory. */
  static async start(directory: string, options: RecorderOptions): Promise<RunRecorder> {
    const recorder = await Recorder.start(options);
    return new RunRecorder(recorder, startShimServer(recorder, directory), directory);
  }

  /** If the providers cannot be proxied, the command gets a session with a gap, and reaches them directly. */
  async open(command: RunCommand): Promise<OpenSession> {
    const session = new RunSession(this.recorder, this.tests, command);
    if (!command.wasPassedOn) session.open();
    const env = await this.proxyProviders(command, session).catch((error: unknown) => {
      session.open().hooks.emit("trafficMissed", `This command is not recorded: ${reasonOf(error)}.`);
      return command.userEnv;
    });
    return { env, end: (exit) => session.end(exit) };
  }

  close(): Promise<RecordingSummary> {
    return this.recorder.close();
  }

  /** Returns core's environment. */
  private async proxyProviders(command: RunCommand, session: RunSession): Promise<Environment> {
    const { key, routes, userEnv } = command;
    const { shims } = this;
    if (shims instanceof TfwireError) throw shims;
    session.servers.push(shims.openSession(key, () => session.open().hooks));

    const env = { ...userEnv, ...routes.env };
    if (routes.legacy.length === 0 && !routes.running.some(({ isRecorded }) => isRecorded)) return env;
    const entries = await this.startReattachProxies(command, session, shims.identities["P-521"]);
    return { ...env, TF_REATTACH_PROVIDERS: formatReattach(entries) };
  }

  /** Returns the entries of core's `TF_REATTACH_PROVIDERS`, with the recorded providers behind proxies. */
  private async startReattachProxies(
    command: RunCommand,
    session: RunSession,
    identity: Identity,
  ): Promise<Reattachment[]> {
    // Most runs have only shims, and so do not load node:http2.
    const { proxyLegacyProvider, proxyRunningProvider } = await import("./reattach.js");
    const { key, start, routes, userEnv } = command;
    const { workspace } = start.observed;
    const { directory } = this;
    const hooksOf = (): Hooks => session.open().hooks;

    const entries: Reattachment[] = routes.running.filter(({ isRecorded }) => !isRecorded);
    const addEntry = async (entry: Omit<Reattachment, "endpoint">, proxy: Listener): Promise<void> => {
      const address = join(directory, `${key}.${entries.length}.sock`);
      session.servers.push(proxy);
      const endpoint = await proxy.listen({ network: "unix", address });
      entries.push({ ...entry, endpoint });
    };
    for (const running of routes.running.filter(({ isRecorded }) => isRecorded)) {
      const provider = fullAddress(running.provider, workspace.flavour);
      await addEntry(running, proxyRunningProvider(provider, running.endpoint, { connected: hooksOf }));
    }
    const legacyOptions = { hooksOf, identity, directory, cwd: workspace.directory, env: userEnv };
    for (const legacy of routes.legacy) {
      await addEntry({ provider: legacy.address, protocol: 5 }, proxyLegacyProvider(legacy, legacyOptions));
    }
    return entries;
  }
}

/** Stands between core and providers that it does not launch: those under a debugger, in a test, or too old for overrides. */

import { rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { TfwireError } from "../errors.js";
import type { Identity } from "../plugin/certificate.js";
import { PluginProcess } from "../plugin/launch.js";
import { connectTo } from "../plugin/sockets.js";
import { type Endpoint, isFault, parseHandshake } from "../protocol/handshake.js";
import { crashReport } from "../protocol/log-lines.js";
import type { Method } from "../protocol/methods.js";
import { Relay, type Route } from "../proxy/relay.js";
import { OutputLog } from "../shim/output-log.js";
import { LaunchWriter, type SessionWriter } from "../store/writer.js";
import type { Environment } from "../system/files.js";
import type { InstalledProvider } from "../terraform/installed.js";
import type { Reattachment } from "../terraform/reattach.js";

export interface ReattachProxy {
  /** What core should be given in place of the provider's own entry. */
  readonly entry: Reattachment;
  close(): Promise<void>;
}

type OpenRoute = (first: Method) => Omit<Route, "onClose"> & { readonly finish: () => Promise<void> };

async function startProxy(
  entry: Omit<Reattachment, "endpoint">,
  at: Endpoint,
  open: OpenRoute,
): Promise<ReattachProxy> {
  const unfinished = new Set<() => Promise<void>>();
  const relay = new Relay({
    route: (first) => {
      const route = open(first);
      let finishing: Promise<void> | undefined;
      const finish = (): Promise<void> => (finishing ??= route.finish().finally(() => unfinished.delete(finish)));
      unfinished.add(finish);
      return { ...route, onClose: finish };
    },
  });
  return {
    entry: { ...entry, endpoint: await relay.listen(at) },
    close: async () => {
      relay.close();
      await Promise.all([...unfinished].map((finish) => finish()));
    },
  };
}

export interface RunningProviderHooks {
  /** The session that a new connection belongs to. */
  readonly sessionFor: (provider: string, first: Method) => SessionWriter;
  readonly onDisconnect?: () => void;
}

/** Records each connection to a provider that is already running as a launch. The provider is never stopped. */
export function proxyRunning(
  target: Reattachment,
  address: string,
  at: Endpoint,
  hooks: RunningProviderHooks,
): Promise<ReattachProxy> {
  return startProxy(target, at, (first) => {
    const launch = new LaunchWriter(hooks.sessionFor(address, first), {
      provider: address,
      binary: null,
      version: null,
      mutualTls: false,
    });
    launch.ready(null);
    const finish = async (): Promise<void> => {
      launch.end({ exitCode: null, signal: null });
      hooks.onDisconnect?.();
    };
    return { launch, socket: connectTo(target.endpoint), shieldsProvider: true, finish };
  });
}

export interface LegacyContext {
  readonly session: SessionWriter;
  readonly identity: Identity;
  /** The recorder's private directory. */
  readonly directory: string;
  readonly cwd: string;
  readonly env: Environment;
}

/** Starts a provider for each connection, as core would have: aliases must not share one. */
export function proxyLaunching(
  { address, binary, version }: InstalledProvider,
  at: Endpoint,
  context: LegacyContext,
): Promise<ReattachProxy> {
  const { session, identity, directory, cwd, env } = context;
  return startProxy({ provider: address, protocol: 5 }, at, () => {
    const launch = new LaunchWriter(session, { provider: address, binary, version, mutualTls: true });
    const logs = { stdout: new OutputLog(launch, "stdout"), stderr: new OutputLog(launch, "stderr") };
    const plugin = new PluginProcess(binary, {
      cwd,
      env: { ...env, PLUGIN_PROTOCOL_VERSIONS: "5" },
      identity,
      socketDirectory: directory,
      onOutput: (stream, data) => logs[stream].write(data),
    });
    const forJanitor = join(directory, `${plugin.pid}.provider`);
    writeFileSync(forJanitor, `${plugin.pid}\n`);
    // Core does not see the stderr of a provider that it did not start.
    const reported = plugin.exited.then(() => process.stderr.write(crashReport(plugin.stderr) ?? ""));

    const connect = async (): Promise<Socket> => {
      const line = await plugin.firstLine;
      if (line !== null) launch.ready(line);
      const handshake = parseHandshake(line ?? "", true);
      if (isFault(handshake)) throw new TfwireError(handshake.problem);
      return connectTo(handshake, handshake.certificate && { identity, certificate: handshake.certificate });
    };
    const finish = async (): Promise<void> => {
      // Core sends such a provider no Shutdown, so being killed by us is its normal end.
      const exit = await plugin.stop();
      rmSync(forJanitor, { force: true });
      for (const log of Object.values(logs)) log.close();
      launch.end(exit.signal === "SIGKILL" ? { exitCode: null, signal: null } : exit);
    };
    return { launch, socket: connect(), reported, finish };
  });
}

/**
 * Proxies the providers that core reaches through `TF_REATTACH_PROVIDERS`: those under a debugger or in a test, and
 * those of a core that is too old for `dev_overrides`. Each connection from core counts as one launch.
 */
import { rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { TfwireError } from "../errors.js";
import type { Identity } from "../plugin/certificate.js";
import { launchPlugin } from "../plugin/launch.js";
import { connectTo } from "../plugin/sockets.js";
import { legacyDemands } from "../plugin/tls-demands.js";
import { type Endpoint, isFault } from "../protocol/handshake.js";
import { crashReport } from "../protocol/log-lines.js";
import type { Method } from "../protocol/methods.js";
import type { Hooks } from "../proxy/hooks.js";
import { intercept } from "../proxy/interceptor.js";
import { ProxiedLaunch } from "../proxy/launch.js";
import { Listener } from "../proxy/listener.js";
import type { Environment } from "../system/files.js";
import { UNKNOWN_EXIT } from "../system/processes.js";
import type { InstalledProvider } from "../terraform/installed.js";

/** A launch, and how to end it once core has closed its connection. */
interface OpenLaunch {
  readonly launch: ProxiedLaunch;
  end(): void | Promise<void>;
}

function launchPerConnection(open: (first: Method) => OpenLaunch): Listener {
  return new Listener(async (core) => {
    let opened: OpenLaunch | undefined;
    await intercept(core, (first) => {
      opened = open(first);
      return opened.launch;
    });
    await opened?.end();
  });
}

/** Says which session each connection to a running provider belongs to. */
export interface SessionRouter {
  /** `first` is the connection's first call. */
  connected(provider: string, first: Method): Hooks;
  disconnected?(): void;
}

/** A proxy for a provider that is already running at `endpoint`. The provider is never stopped. */
export function proxyRunningProvider(provider: string, endpoint: Endpoint, router: SessionRouter): Listener {
  return launchPerConnection((first) => {
    const launch = new ProxiedLaunch(
      router.connected(provider, first),
      { provider, binary: null, version: null, mutualTls: false },
      { connect: () => connectTo(endpoint) },
    );
    launch.ready(null);
    const end = (): void => {
      launch.end(UNKNOWN_EXIT);
      router.disconnected?.();
    };
    return { launch, end };
  });
}

export interface LegacyLaunchOptions {
  readonly hooksOf: () => Hooks;
  readonly identity: Identity;
  /** The recorder's private directory. */
  readonly directory: string;
  /** Core's working directory and environment. */
  readonly cwd: string;
  readonly env: Environment;
}

function launchLegacyProvider(provider: InstalledProvider, options: LegacyLaunchOptions): OpenLaunch {
  const { address, binary, version } = provider;
  const { hooksOf, identity, directory, cwd, env } = options;
  const plugin = launchPlugin(binary, {
    cwd,
    env: { ...env, PLUGIN_PROTOCOL_VERSIONS: "5" },
    identity,
    socketDirectory: directory,
    onOutput: (stream, data) => launch.output[stream].write(data),
  });
  // If the recorder is killed, its clean-up process kills the providers that such files name.
  const pidFile = join(directory, `${plugin.pid}.provider`);
  writeFileSync(pidFile, `${plugin.pid}\n`);

  const started = plugin.started.then(({ line, handshake }) => {
    if (line !== null) launch.ready(line);
    return handshake;
  });
  const connect = async (): Promise<Socket> => {
    const handshake = await started;
    if (isFault(handshake)) throw new TfwireError(handshake.problem);
    const tls = handshake.certificate && { identity, certificate: handshake.certificate };
    return connectTo(handshake, tls, legacyDemands);
  };
  // Core cannot see the stderr of a provider that it did not start, so the panic is printed here.
  const exitReported = plugin.exited.then(() => process.stderr.write(crashReport(plugin.stderr) ?? ""));
  const details = { provider: address, binary, version, mutualTls: true };
  const launch: ProxiedLaunch = new ProxiedLaunch(hooksOf(), details, { connect, exitReported });

  const end = async (): Promise<void> => {
    const exit = await plugin.stop();
    rmSync(pidFile, { force: true });
    // Core sends no Shutdown to a reattached provider, so being killed by `stop` is its normal end.
    launch.end(exit.signal === "SIGKILL" ? UNKNOWN_EXIT : exit);
  };
  return { launch, end };
}

/** A proxy that starts a provider process for each connection, as core would have: aliases must not share one. */
export function proxyLegacyProvider(provider: InstalledProvider, options: LegacyLaunchOptions): Listener {
  return launchPerConnection(() => launchLegacyProvider(provider, options));
}

/** Runs a gRPC server for each plugin of a fixture, and tells core how to reach them. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensure, unique } from "../collections.js";
import type { FixtureLaunch } from "../fixture/read.js";
import type { Exit } from "../model/records.js";
import { type PluginServer, servePlugin } from "../plugin/server.js";
import { ANY_LOOPBACK_PORT } from "../plugin/sockets.js";
import type { Endpoint } from "../protocol/handshake.js";
import { UNKNOWN_EXIT } from "../system/processes.js";
import type { ConfigFile } from "../terraform/cli-config.js";
import { mergedConfig } from "../terraform/cli-config-merge.js";
import { hclString } from "../terraform/hcl.js";
import { addressesOfRecorded, isProvisioner } from "../terraform/provider-address.js";
import type { Reattachment } from "../terraform/reattach.js";
import type { InterceptedCommand } from "./interception.js";
import { missingProviderHandler, type ReplayEvents, ReplayProvider, type ServingOptions } from "./replay-provider.js";
import type { Responder } from "./responder.js";
import type { Unmatched } from "./unmatched.js";

export interface ServersOptions extends ServingOptions {
  /** If set, core reaches the providers through its proxies. */
  readonly intercepted?: InterceptedCommand;
}

/** The servers for one core command, each started when it is first needed. Close it when done. */
export class ReplayServers implements ReplayEvents {
  /** The calls that had no answer so far, without repeats. */
  readonly unmatched: Unmatched[] = [];
  /** The launches whose provider went away in the replay, as it had when it was recorded. */
  readonly lostLaunches = new Set<FixtureLaunch>();
  /** The addresses of the fixture's providers and provisioners. */
  readonly plugins: readonly string[];
  /** Whether core has connected to any of them. */
  wasContacted = false;
  private readonly servers = new Map<string, Promise<PluginServer>>();

  constructor(
    readonly responder: Responder,
    /** A private directory, for sockets and CLI configuration. */
    readonly directory: string,
    private readonly options: ServersOptions = {},
  ) {
    this.plugins = unique(responder.fixture.launches.map(({ provider }) => provider));
    options.intercepted?.hasChangedCalls.subscribe(() => {
      responder.reusesApplies = true;
    });
  }

  onUnmatched(unmatched: Unmatched): void {
    const isRepeat = this.unmatched.some(({ message }) => message === unmatched.message);
    if (!isRepeat) this.unmatched.push(unmatched);
  }

  onCrash(launch: FixtureLaunch): void {
    this.lostLaunches.add(launch);
  }

  /** Where the server for `plugin` listens. If the fixture lacks the plugin, that server answers with an error. */
  async endpointOf(plugin: string): Promise<Endpoint> {
    const server = await ensure(this.servers, plugin, () => this.startServer(plugin));
    return server.endpoint;
  }

  /**
   * The entries for `TF_REATTACH_PROVIDERS`. They cover the fixture's providers, under the addresses of both registries,
   * and `others`, which core could otherwise start for real.
   */
  async reattachments(others: readonly string[] = []): Promise<Reattachment[]> {
    const recorded = this.plugins.filter((plugin) => !isProvisioner(plugin));
    // Later entries replace earlier ones, so a provider that was recorded under an address is the one that serves it.
    const providerByAddress = new Map<string, string>();
    for (const provider of others) providerByAddress.set(provider, provider);
    for (const provider of recorded) {
      for (const address of addressesOfRecorded(provider)) providerByAddress.set(address, provider);
    }
    for (const provider of recorded) providerByAddress.set(provider, provider);

    return Promise.all(
      [...providerByAddress].map(async ([address, provider]) => ({
        provider: address,
        protocol: this.responder.currentLaunch(provider)?.protocol ?? 5,
        endpoint: await this.endpointForCore(provider),
      })),
    );
  }

  /** Writes a copy of the user's CLI configuration under which no provider can be installed. Returns its path. */
  writeOfflineConfig(files: readonly ConfigFile[]): string {
    // Core prints this path when it cannot find a provider, so the directory's name explains the error.
    const emptyMirror = join(this.directory, "providers-that-are-not-in-the-fixture");
    mkdirSync(emptyMirror, { recursive: true });
    const config = mergedConfig(files, new Map(), [`filesystem_mirror { path = ${hclString(emptyMirror)} }`]);
    const path = join(this.directory, "cli.tfrc");
    writeFileSync(path, config, { mode: 0o600 });
    return path;
  }

  get hasChangedCalls(): boolean {
    return this.options.intercepted?.hasChangedCalls.value ?? false;
  }

  /** `exit` is how core ended, if that is known. */
  async close(exit: Exit = UNKNOWN_EXIT): Promise<void> {
    await this.options.intercepted?.end(exit);
    for (const starting of this.servers.values()) {
      const server = await starting;
      server.close();
    }
    this.options.position?.close();
  }

  private async endpointForCore(provider: string): Promise<Endpoint> {
    const server = await this.endpointOf(provider);
    return this.options.intercepted?.endpointFor(provider, server) ?? server;
  }

  private startServer(plugin: string): Promise<PluginServer> {
    const socket = join(this.directory, `${this.servers.size}.sock`);
    const endpoint: Endpoint = process.platform === "win32" ? ANY_LOOPBACK_PORT : { network: "unix", address: socket };
    const isRecorded = this.plugins.includes(plugin);
    const provider = new ReplayProvider(plugin, this.responder, this, this.options);
    return servePlugin(endpoint, () => {
      this.wasContacted = true;
      return isRecorded ? provider.connect() : missingProviderHandler(plugin, this);
    });
  }
}

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensure, unique } from "../collections.js";
import { type IgnoreRule, parseIgnoreRule } from "../fixture/ignore-rules.js";
import { type Fixture, type FixtureLaunch, readFixture } from "../fixture/read.js";
import type { Call } from "../model/records.js";
import { type CallHandler, type PluginServer, servePlugin } from "../plugin/server.js";
import { ANY_LOOPBACK_PORT } from "../plugin/sockets.js";
import type { Endpoint } from "../protocol/handshake.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { type ConfigFile, mergedConfig, readCliConfig } from "../terraform/cli-config.js";
import { hclString } from "../terraform/hcl.js";
import { isProviderNamed, isProvisioner, onBothRegistries } from "../terraform/provider-address.js";
import { formatReattach, type Reattachment } from "../terraform/reattach.js";
import { Player, type Progress } from "./player.js";
import { Script } from "./script.js";
import { absentProvider, type ReplayEvents, StandInProvider } from "./stand-in-provider.js";
import type { Unmatched } from "./unmatched.js";

/** The servers for one fixture's plugins, and what has happened to them. */
export class Stage implements ReplayEvents {
  readonly player: Player;
  readonly unmatched: Unmatched[] = [];
  readonly crashes = new Set<FixtureLaunch>();
  private readonly servers = new Map<string, Promise<PluginServer>>();

  /** `directory` is a private one, for sockets. */
  constructor(
    readonly fixture: Fixture,
    private readonly directory: string,
    ignore: readonly IgnoreRule[],
    progress?: Progress,
  ) {
    this.player = new Player(new Script(fixture, [...fixture.ignore, ...ignore]), progress);
  }

  get plugins(): string[] {
    return unique(this.fixture.launches.map(({ provider }) => provider));
  }

  onUnmatched(unmatched: Unmatched): void {
    if (!this.unmatched.some(({ message }) => message === unmatched.message)) this.unmatched.push(unmatched);
  }

  onCrash(launch: FixtureLaunch): void {
    this.crashes.add(launch);
  }

  async endpointOf(plugin: string): Promise<Endpoint> {
    const at: Endpoint =
      process.platform === "win32"
        ? ANY_LOOPBACK_PORT
        : { network: "unix", address: join(this.directory, `replay-${this.servers.size}.sock`) };
    const start = (): Promise<PluginServer> => {
      const standIn = this.plugins.includes(plugin) ? new StandInProvider(plugin, this.player, this) : undefined;
      return servePlugin(at, (): CallHandler => standIn?.connect() ?? absentProvider(plugin, this));
    };
    return (await ensure(this.servers, plugin, start)).endpoint;
  }

  /** The fixture's providers under both registries' names, less those in `real`; and a refusal for each of `others`. */
  async reattachments(others: readonly string[] = [], real: readonly string[] = []): Promise<Reattachment[]> {
    const recorded = this.plugins.filter((plugin) => !isProvisioner(plugin));
    const served = new Map(
      [...others, ...recorded].flatMap((provider) =>
        (recorded.includes(provider) ? namesOf(provider) : [provider]).map((name) => [name, provider] as const),
      ),
    );
    for (const provider of recorded) served.set(provider, provider);
    const entries = [...served].filter(([name]) => !real.some((each) => isProviderNamed(name, each)));
    return Promise.all(
      entries.map(async ([name, provider]) => ({
        provider: name,
        protocol: this.player.currentLaunch(provider)?.protocol ?? 5,
        endpoint: await this.endpointOf(provider),
      })),
    );
  }

  /** Writes the user's CLI configuration again, but with nowhere to install a provider from. Returns its path. */
  offlineConfig(files: readonly ConfigFile[], name: string): string {
    // Core names this directory when it cannot find a provider.
    const nowhere = join(this.directory, "providers-that-are-not-in-the-fixture");
    mkdirSync(nowhere, { recursive: true });
    const path = join(this.directory, `${name}.tfrc`);
    writeFileSync(path, mergedConfig(files, new Map(), [`filesystem_mirror { path = ${hclString(nowhere)} }`]), {
      mode: 0o600,
    });
    return path;
  }

  async close(): Promise<void> {
    for (const server of this.servers.values()) (await server).close();
  }
}

/** Terraform 0.12 has no namespaces, and writes `-` for one. */
function namesOf(provider: string): string[] {
  return onBothRegistries(provider.replace("/-/", "/hashicorp/"));
}

export interface ServeOptions {
  /** Further ignore rules, each `TYPE.PATH`. */
  readonly ignore?: readonly string[];
}

export interface ServedFixture {
  /** Add these to the CLI's environment. */
  readonly env: Readonly<Record<string, string>>;
  /** The calls that had no answer so far. A test should expect none. */
  readonly unmatched: readonly Unmatched[];
  /** The recorded applies that have not been asked for so far. */
  readonly unusedApplies: readonly Call[];
  close(): Promise<void>;
}

/** Serves a fixture's providers from this process. Run the CLI without blocking it: not with `spawnSync`. */
export async function serveFixture(path: string, { ignore = [] }: ServeOptions = {}): Promise<ServedFixture> {
  const [fixture, rules, config] = [
    readFixture(path),
    ignore.map(parseIgnoreRule),
    readCliConfig("terraform", process.env, process.cwd()),
  ];
  const directory = makePrivateDirectory();
  const stage = new Stage(fixture, directory, rules);
  return {
    env: {
      TF_REATTACH_PROVIDERS: formatReattach(await stage.reattachments()),
      TF_CLI_CONFIG_FILE: stage.offlineConfig(config, "cli"),
    },
    unmatched: stage.unmatched,
    get unusedApplies() {
      return stage.player.unusedApplies;
    },
    close: async () => {
      await stage.close();
      removeDirectory(directory);
    },
  };
}

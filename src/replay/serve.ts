/** Replay as a library function, for tests that run the CLI themselves. */
import { parseIgnoreRule } from "../fixture/ignore-rules.js";
import { readFixture } from "../fixture/read.js";
import type { Call } from "../model/records.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { readCliConfig } from "../terraform/cli-config.js";
import { formatReattach } from "../terraform/reattach.js";
import { resolveLinks } from "../terraform/workspace.js";
import { Responder } from "./responder.js";
import { ReplayServers } from "./servers.js";
import { isEmptyStart, startStateText } from "./start-state.js";
import type { Unmatched } from "./unmatched.js";

export interface ServeOptions {
  /** Further ignore rules, each `TYPE.PATH`. */
  readonly ignore?: readonly string[];
  /** Show live values in the messages of `unmatched`. They are masked by default, since any may be sensitive. */
  readonly reveal?: boolean;
  /** The directory in which the CLI will run, for values that hold its path. The default is the current one. */
  readonly directory?: string;
}

export interface ServedFixture {
  /** Add these to the CLI's environment. */
  readonly env: Readonly<Record<string, string>>;
  /** The text of a state file with what the first session started from. Undefined if that was nothing. */
  readonly state: string | undefined;
  /** The calls that had no answer so far. A test should expect none. */
  readonly unmatched: readonly Unmatched[];
  /** The recorded applies that have not been asked for so far. */
  readonly unusedApplies: readonly Call[];
  close(): Promise<void>;
}

/** Serves a fixture's providers from this process. Do not run the CLI with `spawnSync`, which would block the servers. */
export async function serveFixture(path: string, options: ServeOptions = {}): Promise<ServedFixture> {
  const { ignore = [], reveal } = options;
  const fixture = readFixture(path).inDirectory(resolveLinks(options.directory ?? "."));
  const responder = new Responder(fixture, ignore.map(parseIgnoreRule));
  const cliConfig = readCliConfig("terraform", process.env, process.cwd());
  const directory = makePrivateDirectory();
  const servers = new ReplayServers(responder, directory, { reveal });
  const [first] = fixture.sessions;
  return {
    env: {
      TF_REATTACH_PROVIDERS: formatReattach(await servers.reattachments()),
      TF_CLI_CONFIG_FILE: servers.writeOfflineConfig(cliConfig),
    },
    state: first && !isEmptyStart(first) ? startStateText(fixture, first, { modernises: false }) : undefined,
    unmatched: servers.unmatched,
    get unusedApplies() {
      return responder.unusedApplies;
    },
    close: async () => {
      await servers.close();
      removeDirectory(directory);
    },
  };
}

/** What the commands that talk to a provider have in common. */
import { constants } from "node:os";
import { onExit } from "signal-exit";
import { ProviderClient } from "../plugin/client.js";
import { type Build, resolveBuild } from "../plugin/install.js";
import { remark } from "./output.js";

export const BINARY_HELP = "a provider's executable, or ADDRESS@VERSION to have your CLI install it";

/**
 * Makes a signal end this command with the status that a shell would report, after the exit hooks have killed its
 * providers. It also holds back a signal during an installation, so that the unfinished files are removed.
 */
function exitOnSignals(): void {
  onExit(
    (_code, signal) => {
      if (signal) process.exit(128 + constants.signals[signal]);
    },
    { alwaysLast: true },
  );
}

/** The build that a `<binary>` argument names. It tells the user if that has to be installed first. */
export function findBuild(spec: string): Build {
  exitOnSignals();
  return resolveBuild(spec, (what) => remark(`installing ${what}`));
}

/** Launches the provider that a `<binary>` argument names, and closes it when `use` is done. */
export async function withProvider(
  spec: string,
  use: (client: ProviderClient, build: Build) => Promise<void>,
): Promise<void> {
  const build = findBuild(spec);
  const client = await ProviderClient.launch(build.binary, { address: build.address });
  try {
    await use(client, build);
  } finally {
    await client.close();
  }
}

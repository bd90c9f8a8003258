/** What the commands that talk to a provider have in common. */
import { constants } from "node:os";
import { onExit } from "signal-exit";
import { ProviderClient } from "../plugin/client.js";
import { type Build, resolveBuild } from "../plugin/install.js";
import { findProgram, isFile } from "../system/files.js";
import { isProviderAddress } from "../terraform/provider-address.js";
import { buildNamed, localBuilds, notInstalled } from "./local-build.js";
import { remark, shortPath } from "./output.js";

export const BINARY_HELP =
  "a provider's executable, the address of one that is installed here, or ADDRESS@VERSION to have your CLI install it";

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

/** The build that a name such as `random` or `hashicorp/random` stands for here. Undefined if it names a program. */
function findLocalBuild(spec: string): Build | undefined {
  if (!isProviderAddress(spec) || isFile(spec) || spec.startsWith("terraform-provider-")) return undefined;
  // These come before PATH, where `time` or `helm` is not the provider of that name.
  const builds = localBuilds();
  const build = buildNamed(builds, spec);
  if (!build) {
    if (findProgram(spec, process.env)) return undefined;
    throw notInstalled(builds, spec);
  }
  const { address, binary, version, isOverride } = build;
  const release = version ? `${address} ${version}` : address;
  remark(isOverride ? `using ${shortPath(binary)}, from dev_overrides` : `using ${release}, which is installed here`);
  return { address, binary };
}

/** The build that a `<binary>` argument names. It tells the user which one it has found, or has to install first. */
export function findBuild(spec: string): Build {
  exitOnSignals();
  return findLocalBuild(spec) ?? resolveBuild(spec, (what) => remark(`installing ${what}`));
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

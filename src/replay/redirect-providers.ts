/** Keeps core from installing or starting real providers, and sends it to a replay's servers. */
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../system/files.js";
import { devOverrides, readCliConfig } from "../terraform/cli-config.js";
import type { CoreProgram } from "../terraform/core-version.js";
import { selectionsWithout, substituteDataDirectory } from "../terraform/data-directory.js";
import { installedProviders, legacyProviders } from "../terraform/installed.js";
import { isLegacyAddress, isProviderNamed } from "../terraform/provider-address.js";
import { formatReattach, parseReattach, type Reattachment } from "../terraform/reattach.js";
import type { Workspace } from "../terraform/workspace.js";
import type { ReplayServers } from "./servers.js";

/** `real` has the names that the user gave with `--allow-real`. */
export function isReal(address: string, real: readonly string[]): boolean {
  return real.some((name) => isProviderNamed(address, name));
}

/** The entries of the user's own `TF_REATTACH_PROVIDERS` that are for providers that may run for real. */
function realReattachments(real: readonly string[]): Reattachment[] {
  const given = process.env.TF_REATTACH_PROVIDERS;
  return given ? parseReattach(given).filter(({ provider }) => isReal(provider, real)) : [];
}

/** The variables to add to core's environment. */
export async function redirectProviders(
  servers: ReplayServers,
  workspace: Workspace,
  { core, env }: Pick<CoreProgram, "core" | "env">,
  real: readonly string[],
): Promise<Environment> {
  const cliConfig = readCliConfig(workspace.flavour, process.env, process.cwd());
  const installed = installedProviders(workspace).map(({ address }) => address);
  const legacy = legacyProviders(workspace, core, env.HOME || homedir()).map(({ address }) => address);
  // If some provider is real, the user's CLI configuration stays in force, and with it their `dev_overrides`.
  const keepsCliConfig = real.length > 0;
  const overridden = keepsCliConfig ? [...devOverrides(cliConfig, workspace.flavour).keys()] : [];

  const served = await servers.reattachments([...installed, ...legacy, ...overridden]);
  // OpenTofu refuses the whole variable if it has an address of Terraform 0.12.
  const isUsable = (address: string): boolean => workspace.flavour !== "tofu" || !isLegacyAddress(address);
  const replayed = served.filter(({ provider }) => isUsable(provider) && !isReal(provider, real));
  const variables: Record<string, string | undefined> = {
    TF_REATTACH_PROVIDERS: formatReattach([...replayed, ...realReattachments(real)]),
  };
  if (!keepsCliConfig) variables.TF_CLI_CONFIG_FILE = servers.writeOfflineConfig(cliConfig);
  if (workspace.command.subcommand === "init") return variables;
  const files = selectionsWithout(
    workspace,
    legacy.filter((address) => !isReal(address, real)),
  );
  return { ...variables, ...substituteDataDirectory(workspace, files, join(servers.directory, "data")) };
}

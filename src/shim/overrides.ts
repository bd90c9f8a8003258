/** Writes the shims of one core command under `run`, and the private CLI configuration that names them. */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isCoreLauncher } from "../host/launchers.js";
import type { CoreInvocation } from "../host/wrappers.js";
import type { Environment } from "../system/files.js";
import { mergedConfig } from "../terraform/cli-config-merge.js";
import { hasProvisioner, type Module } from "../terraform/configuration.js";
import { type InstalledProvider, isProviderFileName } from "../terraform/installed.js";
import type { Workspace } from "../terraform/workspace.js";
import { type RunSettings, runShimScript } from "./script.js";
import type { UserConfig } from "./user-config.js";
import { shimName } from "./wrap-record.js";

/** Where a shim reports: the recorder's private directory, and the key of one of its sessions. */
export interface SessionAddress {
  readonly directory: string;
  readonly key: string;
}

/** A core command that is to be recorded. */
export interface RoutedCommand {
  readonly invocation: CoreInvocation;
  readonly workspace: Workspace;
  /** Its configuration. */
  readonly modules: readonly Module[];
  readonly session: SessionAddress;
}

/** Writes a provider's shim into a new directory. Each needs its own, since two providers may have the same type. */
function writeShim(provider: InstalledProvider, shimDirectory: string, settings: RunSettings): void {
  // Core names the file in a crash report, so the shim has the real binary's name if core accepts that.
  const realName = basename(provider.binary);
  const name = isProviderFileName(realName, provider.address) ? realName : shimName(provider.address);
  mkdirSync(shimDirectory);
  writeFileSync(join(shimDirectory, name), runShimScript(provider, settings), { mode: 0o700 });
}

/**
 * Writes the shims, and a CLI configuration that names them. Returns the variable that makes core read it. `locked` are
 * the providers whose build the lock file chose.
 */
export function writeOverrides(
  { invocation, workspace, modules, session }: RoutedCommand,
  { files, overrides, hadStandingShims }: UserConfig,
  shimmed: readonly InstalledProvider[],
  locked: readonly InstalledProvider[],
): Environment {
  if (shimmed.length === 0 && !hadStandingShims) return {};
  const { directory, key } = session;
  const config = join(directory, `${key}.tfrc`);
  const settings = { dir: directory, session: key, config, user_config: invocation.env.TF_CLI_CONFIG_FILE ?? "" };
  const withShims = new Map(overrides);
  for (const [index, provider] of shimmed.entries()) {
    const shimDirectory = join(directory, `${key}.${index}`);
    writeShim(provider, shimDirectory, { ...settings, project: locked.includes(provider) ? workspace.directory : "" });
    withShims.set(provider.address, shimDirectory);
  }
  writeFileSync(config, mergedConfig(files, withShims), { mode: 0o600 });
  // The first shim renames this file over the other, for any core that this one starts. A script that is named like
  // core may run several cores in turn, which all need the overrides, so there only a provisioner calls for the swap.
  if (!isCoreLauncher(invocation.core) || modules.some(hasProvisioner)) {
    writeFileSync(`${config}.next`, mergedConfig(files, overrides), { mode: 0o600 });
  }
  return { TF_CLI_CONFIG_FILE: config };
}

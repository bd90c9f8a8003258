/** Decides how to get between one core command and each of its providers, and writes the files for that. */
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isCoreLauncher } from "../host/launchers.js";
import type { CoreInvocation } from "../host/wrappers.js";
import { type Environment, isExecutable } from "../system/files.js";
import { overrideDirectory } from "../terraform/cli-config.js";
import { mergedConfig } from "../terraform/cli-config-merge.js";
import { hasProvisioner, type Module } from "../terraform/configuration.js";
import {
  type InstalledProvider,
  isProviderFileName,
  type LockedProvider,
  legacyProviders,
  versionInName,
} from "../terraform/installed.js";
import { selectionsWithout, substituteDataDirectory } from "../terraform/legacy-data.js";
import { type Flavour, fullAddress, isProviderNamed, onBothRegistries } from "../terraform/provider-address.js";
import { parseReattach, type Reattachment } from "../terraform/reattach.js";
import { providerRequirements } from "../terraform/requirements.js";
import type { Workspace } from "../terraform/workspace.js";
import { localExecScript } from "./legacy-local-exec.js";
import { failingLockChecks, findLockedProviders, withheldProviders } from "./locked-providers.js";
import { type RunSettings, runShimScript } from "./script.js";
import { readUserConfig, type UserConfig } from "./user-config.js";
import { overriddenBuild, shimName } from "./wrap-record.js";

/** Which providers to record, and which builds to use in place of the installed ones. */
export interface ProviderSelection {
  /** Addresses, or their last parts. An empty list means all providers. */
  readonly only: readonly string[];
  /** Absolute paths of binaries, by address as the user wrote it. */
  readonly builds: ReadonlyMap<string, string>;
}

/** How one core command reaches its providers. */
export interface ProviderRoutes {
  /** Variables to set for core. */
  readonly env: Environment;
  /** Providers that core will launch through a shim. */
  readonly shimmed: readonly InstalledProvider[];
  /** Providers that are already running, as `TF_REATTACH_PROVIDERS` names them. */
  readonly running: readonly (Reattachment & { readonly isRecorded: boolean })[];
  /** Providers that the recorder must launch itself, because this core is too old for `dev_overrides`. */
  readonly legacy: readonly InstalledProvider[];
  /** What will not be recorded, and why, as sentences. */
  readonly gaps: readonly string[];
}

/** The routes of a command that reaches its providers as it would without tfwire. */
export const NO_ROUTES: ProviderRoutes = { env: {}, shimmed: [], running: [], legacy: [], gaps: [] };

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

interface Routing extends RoutedCommand {
  /** Applies the user's selection to the providers that core would launch. */
  select(known: readonly InstalledProvider[]): InstalledProvider[];
}

/** The providers that a name from `--provider` stands for. With no host and no match here, either registry may be meant. */
function addressesFor(name: string, known: readonly InstalledProvider[], flavour: Flavour): string[] {
  const matches = known.map(({ address }) => address).filter((address) => isProviderNamed(address, name));
  if (matches.length > 0) return matches;
  const hasHost = name.split("/").length >= 3;
  return hasHost ? [fullAddress(name, flavour)] : onBothRegistries(fullAddress(name, flavour));
}

function isSelected({ only }: ProviderSelection, address: string): boolean {
  return only.length === 0 || only.some((name) => isProviderNamed(address, name));
}

/** Applies `--only` and `--provider` to the providers that core would launch, and leaves out those that are running. */
function selectProviders(
  known: readonly InstalledProvider[],
  selection: ProviderSelection,
  running: readonly Reattachment[],
  flavour: Flavour,
): InstalledProvider[] {
  const selected = new Map<string, InstalledProvider>();
  for (const provider of known) {
    if (isSelected(selection, provider.address)) selected.set(provider.address, provider);
  }
  for (const [name, binary] of selection.builds) {
    for (const address of addressesFor(name, known, flavour)) {
      selected.set(address, { address, binary, version: versionInName(binary) });
    }
  }
  for (const { provider } of running) selected.delete(fullAddress(provider, flavour));
  // A binary that cannot be run is left to core, which has its own error for that.
  return [...selected.values()].filter(({ binary }) => isExecutable(binary));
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
function writeOverrides(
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

/** The variables for `init`. It must install the providers that standing shims override, and is otherwise untouched. */
export function routeInit(invocation: CoreInvocation, workspace: Workspace, session: SessionAddress): Environment {
  const config = readUserConfig(workspace, invocation.env, invocation.cwd);
  return writeOverrides({ invocation, workspace, modules: [], session }, config, [], []);
}

function describeGaps(withheld: ReadonlyMap<string, string>): string[] {
  return [...withheld].map(([address, reason]) => `Calls to ${address} are not recorded: ${reason}.`);
}

/** Terraform 0.12 and 0.13 have no `dev_overrides`, so the recorder launches their providers. */
async function routeByReattach(
  { invocation, workspace, modules, session, select }: Routing,
  installed: readonly LockedProvider[],
): Promise<Partial<ProviderRoutes>> {
  const selected = select(installed);
  const checked = installed.filter((provider) => selected.includes(provider));
  const withheld = await failingLockChecks(checked, providerRequirements(modules));
  const legacy = selected.filter(({ address }) => !withheld.has(address));

  const addresses = legacy.map(({ address }) => address);
  const script = modules.some(hasProvisioner) ? localExecScript(invocation, workspace) : {};
  const files = { ...selectionsWithout(workspace, addresses), ...script };
  const env = substituteDataDirectory(workspace, files, join(session.directory, `${session.key}.data`));
  return { env, legacy, gaps: describeGaps(withheld) };
}

async function routeByOverrides(routing: Routing): Promise<Partial<ProviderRoutes>> {
  const { invocation, workspace, modules, select } = routing;
  const { cwd, env } = invocation;
  const config = readUserConfig(workspace, env, cwd);
  const allLocked = await findLockedProviders(workspace, invocation);
  const locked = allLocked.filter(({ address }) => !config.overrides.has(address));
  const overridden = [...config.overrides].flatMap(
    ([address, directory]) => overriddenBuild(address, overrideDirectory(directory, env, workspace.directory)) ?? [],
  );
  const selected = select([...locked, ...overridden]);
  // A build that the user chose is not checked, as it would not be by core.
  const checked = locked.filter((provider) => selected.includes(provider));
  const withheld = await withheldProviders(checked, modules);
  const shimmed = selected.filter(({ address }) => !withheld.has(address));
  return { env: writeOverrides(routing, config, shimmed, locked), shimmed, gaps: describeGaps(withheld) };
}

export async function routeProviders(command: RoutedCommand, selection: ProviderSelection): Promise<ProviderRoutes> {
  const { invocation, workspace, session } = command;
  const { core, env } = invocation;
  const reattachments = env.TF_REATTACH_PROVIDERS ? parseReattach(env.TF_REATTACH_PROVIDERS) : [];
  const running = reattachments.map((entry) => ({
    ...entry,
    isRecorded: isSelected(selection, fullAddress(entry.provider, workspace.flavour)),
  }));
  const routing: Routing = {
    ...command,
    select: (known) => selectProviders(known, selection, running, workspace.flavour),
  };

  const ofOldCore = legacyProviders(workspace, core, env.HOME || homedir());
  const routes = await (ofOldCore.length > 0 ? routeByReattach(routing, ofOldCore) : routeByOverrides(routing));
  // A provisioner's standing shim finds the session by this variable.
  const sessionEnv = { TFWIRE_SESSION: join(session.directory, session.key) };
  return { ...NO_ROUTES, ...routes, env: { ...sessionEnv, ...routes.env }, running };
}

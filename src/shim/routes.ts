/** Decides how to get between one core command and each of its providers. */
import { homedir } from "node:os";
import { join } from "node:path";
import type { CoreInvocation } from "../host/wrappers.js";
import type { Environment } from "../system/files.js";
import { overrideDirectory } from "../terraform/cli-config.js";
import { hasProvisioner } from "../terraform/configuration.js";
import { selectionsWithout, substituteDataDirectory } from "../terraform/data-directory.js";
import { type InstalledProvider, type LockedProvider, legacyProviders } from "../terraform/installed.js";
import { fullAddress } from "../terraform/provider-address.js";
import { parseReattach, type Reattachment } from "../terraform/reattach.js";
import { providerRequirements } from "../terraform/requirements.js";
import type { Workspace } from "../terraform/workspace.js";
import { localExecScript } from "./legacy-local-exec.js";
import { failingLockChecks, findLockedProviders, withheldProviders } from "./locked-providers.js";
import { type RoutedCommand, type SessionAddress, writeOverrides } from "./overrides.js";
import { isSelected, type ProviderSelection, selectProviders } from "./selection.js";
import { readUserConfig } from "./user-config.js";
import { overriddenBuild } from "./wrap-record.js";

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

interface Routing extends RoutedCommand {
  /** Applies the user's selection to the providers that core would launch. */
  select(known: readonly InstalledProvider[]): InstalledProvider[];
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

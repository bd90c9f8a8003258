/** Finds the providers that a lock file selects, and decides which of them can be overridden without changing the run. */
import { basename, dirname } from "node:path";
import { logFailure } from "../system/debug.js";
import { hasProvisioner, type Module } from "../terraform/configuration.js";
import { askVersion, type CoreProgram } from "../terraform/core-version.js";
import { installedProviders, type LockedProvider, PLATFORM } from "../terraform/installed.js";
import { lockProblem } from "../terraform/lock-checks.js";
import { providerRequirements, type Requirement } from "../terraform/requirements.js";
import type { Workspace } from "../terraform/workspace.js";

const NOT_REQUIRED = "the configuration does not require it, and a provisioner would inherit its override";

export async function findLockedProviders(workspace: Workspace, program: CoreProgram): Promise<LockedProvider[]> {
  const found = installedProviders(workspace);
  if (found.every(({ binary }) => basename(dirname(binary)) === PLATFORM)) return found;
  // Core may run under emulation, or the directory may come from another machine, in which case core refuses it.
  const version = await askVersion(program).catch(logFailure("ask core for its platform"));
  return installedProviders(workspace, version?.platform);
}

/** Of the selected providers, those that core must check itself, each with the reason. */
export async function failingLockChecks(
  providers: readonly LockedProvider[],
  requirements: readonly Requirement[],
): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  for (const provider of providers) {
    const problem = await lockProblem(provider, requirements);
    if (problem) reasons.set(provider.address, `it is left for core to check, since ${problem}`);
  }
  return reasons;
}

/** The providers that must not be overridden, each with the reason. */
export async function withheldProviders(
  providers: readonly LockedProvider[],
  modules: readonly Module[],
): Promise<Map<string, string>> {
  const requirements = providerRequirements(modules);
  const withheld = await failingLockChecks(providers, requirements);

  // The first shim to start hides the overrides from provisioners. Core may never start a provider that is not required.
  const passed = providers.filter(({ address }) => !withheld.has(address));
  const required = new Set(requirements.flatMap(({ addresses }) => addresses));
  if (modules.some(hasProvisioner) && !passed.some(({ address }) => required.has(address))) {
    for (const { address } of passed) withheld.set(address, NOT_REQUIRED);
  }
  return withheld;
}

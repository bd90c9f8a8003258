/** Applies the `--only` and `--provider` options of `run`. */
import { isExecutable } from "../system/files.js";
import { type InstalledProvider, versionInName } from "../terraform/installed.js";
import { type Flavour, fullAddress, isProviderNamed, onBothRegistries } from "../terraform/provider-address.js";
import type { Reattachment } from "../terraform/reattach.js";

/** Which providers to record, and which builds to use in place of the installed ones. */
export interface ProviderSelection {
  /** Addresses, or their last parts. An empty list means all providers. */
  readonly only: readonly string[];
  /** Absolute paths of binaries, by address as the user wrote it. */
  readonly builds: ReadonlyMap<string, string>;
}

/** The providers that a name from `--provider` stands for. With no host and no match here, either registry may be meant. */
function addressesFor(name: string, known: readonly InstalledProvider[], flavour: Flavour): string[] {
  const matches = known.map(({ address }) => address).filter((address) => isProviderNamed(address, name));
  if (matches.length > 0) return matches;
  const hasHost = name.split("/").length >= 3;
  return hasHost ? [fullAddress(name, flavour)] : onBothRegistries(fullAddress(name, flavour));
}

export function isSelected({ only }: ProviderSelection, address: string): boolean {
  return only.length === 0 || only.some((name) => isProviderNamed(address, name));
}

/** Applies `--only` and `--provider` to the providers that core would launch, and leaves out those that are running. */
export function selectProviders(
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

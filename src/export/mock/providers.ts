/** Finds the names and aliases under which a test file has to mock providers. They are not on the wire. */
import { groupBy, unique } from "../../collections.js";
import type { Extract } from "../../fixture/extract.js";
import { readBlocks } from "../../terraform/configuration.js";
import {
  type Flavour,
  fullAddress,
  isProvisioner,
  onBothRegistries,
  providerType,
} from "../../terraform/provider-address.js";
import { type LocalProvider, localProviders } from "../../terraform/requirements.js";

export interface ProvidersToMock {
  readonly providers: readonly LocalProvider[];
  readonly warnings: readonly string[];
}

/** The root module is read where the session ran or, failing that, in the current directory. */
function providersOfRoot({ sessions }: Extract, flavour: Flavour): LocalProvider[] | undefined {
  for (const directory of [sessions.at(-1)?.directory ?? ".", "."]) {
    const blocks = readBlocks(directory, flavour);
    if (blocks.length > 0) return localProviders({ directory, blocks });
  }
  return undefined;
}

function withTypeName(provider: LocalProvider): LocalProvider {
  return { ...provider, name: providerType(provider.addresses[0] ?? provider.name) };
}

function mergeByName(providers: readonly LocalProvider[]): LocalProvider[] {
  return [...groupBy(providers, ({ name }) => name)].map(([name, group]) => ({
    name,
    addresses: unique(group.flatMap(({ addresses }) => addresses)),
    aliases: unique(group.flatMap(({ aliases }) => aliases)),
  }));
}

/** Every provider of the root module is mocked, even if it was not recorded, so that a test does not run the real one. */
export function providersToMock(extract: Extract, flavour: Flavour): ProvidersToMock {
  const ofRoot = providersOfRoot(extract, flavour);
  const named = ofRoot ?? [];
  const recorded = unique(extract.launches.map(({ provider }) => provider)).sort();
  const unnamed = recorded
    .filter((address) => !isProvisioner(address) && !named.some(({ addresses }) => addresses.includes(address)))
    .map((address) => ({ name: providerType(address), addresses: onBothRegistries(address), aliases: [] }));
  // OpenTofu 1.11 looks for a mock under the provider's type name (`BuiltinEvalContext.InitProvider`), and runs the
  // real provider if there is none. So a provider with another local name is mocked under both.
  const byTypeName = flavour === "tofu" ? named.map(withTypeName) : [];
  const providers = mergeByName([...named, ...unnamed, ...byTypeName]);
  if (!ofRoot) {
    const warning = "found no configuration, so a provider with an alias or another local name is not mocked";
    return { providers, warnings: [warning] };
  }

  // Core takes a name that the root module does not declare for a provider of HashiCorp's.
  const isResolved = ({ name, addresses }: LocalProvider): boolean =>
    named.some((each) => each.name === name) || addresses.includes(fullAddress(name, flavour));
  const warnings = providers
    .filter((provider) => !isResolved(provider))
    .map(({ name, addresses }) => `to mock ${addresses[0]}, the root module's required_providers must call it ${name}`);
  return { providers, warnings };
}

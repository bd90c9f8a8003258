/**
 * The two checks that core skips for a provider that is overridden or reattached: `Config.VerifyDependencySelections`, and the
 * checksum in `Meta.providerFactories`. tfwire overrides a provider only if it passes both. Any other is left as it is,
 * so that core makes the checks itself, and refuses the command in its own words.
 */
import { dirname } from "node:path";
import { reasonOf } from "../errors.js";
import type { LockedProvider } from "./installed.js";
import { packageHash } from "./package-hash.js";
import { DEFAULT_HOSTS, isProviderNamed } from "./provider-address.js";
import type { Requirement } from "./requirements.js";
import { isUnrequestedPrerelease, meetsConstraint } from "./version-constraints.js";

/** The kinds of hash that core knows. Only `h1:` can match an unpacked package. */
const KNOWN_HASH = /^(h1|zh):/;

/** Terraform 0.12 knows a provider by its type alone, and takes a binary with no version in its name for 0.0.0. */
function versionProblem(provider: LockedProvider, all: readonly Requirement[]): string | undefined {
  const name = provider.address.replace(`${DEFAULT_HOSTS.terraform}/-/`, "");
  const version = provider.version ?? "0.0.0";
  const requirements = all.filter(({ addresses }) => addresses.some((address) => isProviderNamed(address, name)));
  for (const { constraint, place } of requirements) {
    if (constraint === undefined || meetsConstraint(version, constraint)) continue;
    return `\`init\` selected ${version}, and ${place} asks for ${JSON.stringify(constraint)}`;
  }
  const constraints = requirements.flatMap(({ constraint }) => constraint ?? []);
  const isRefused = requirements.length > 0 && isUnrequestedPrerelease(version, constraints);
  return isRefused ? `\`init\` selected the prerelease ${version}, which no constraint names` : undefined;
}

async function checksumProblem({ binary, hashes }: LockedProvider): Promise<string | undefined> {
  if (!hashes.some((hash) => KNOWN_HASH.test(hash))) return undefined;
  try {
    const hash = await packageHash(dirname(binary));
    return hashes.includes(hash) ? undefined : "its package matches no checksum that `init` saved";
  } catch (error) {
    return `its package cannot be hashed: ${reasonOf(error)}`;
  }
}

/** Why core may refuse the provider, in words that fit after a colon. Undefined if it passes. */
export async function lockProblem(
  provider: LockedProvider,
  requirements: readonly Requirement[],
): Promise<string | undefined> {
  return versionProblem(provider, requirements) ?? (await checksumProblem(provider));
}

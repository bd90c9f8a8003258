/**
 * The two checks that core skips for a provider in `dev_overrides`: `Config.VerifyDependencySelections`, and the
 * checksum in `Meta.providerFactories`. tfwire overrides a provider only if it passes both. Any other is left as it is,
 * so that core makes the checks itself, and refuses the command in its own words.
 */
import { dirname } from "node:path";
import { reasonOf } from "../errors.js";
import type { LockedProvider } from "./installed.js";
import { packageHash } from "./package-hash.js";
import type { Requirement } from "./requirements.js";
import { isUnrequestedPrerelease, meetsConstraint } from "./version-constraints.js";

/** The kinds of hash that core knows. Only `h1:` can match an unpacked package. */
const KNOWN_HASH = /^(h1|zh):/;

function versionProblem({ address, version }: LockedProvider, all: readonly Requirement[]): string | undefined {
  const requirements = all.filter(({ addresses }) => addresses.includes(address));
  for (const { constraint, place } of requirements) {
    if (constraint === undefined || meetsConstraint(version, constraint)) continue;
    return `the lock file selects ${version}, and ${place} asks for ${JSON.stringify(constraint)}`;
  }
  const constraints = requirements.flatMap(({ constraint }) => constraint ?? []);
  const isRefused = requirements.length > 0 && isUnrequestedPrerelease(version, constraints);
  return isRefused ? `the lock file selects the prerelease ${version}, which no constraint names` : undefined;
}

async function checksumProblem({ binary, hashes }: LockedProvider): Promise<string | undefined> {
  if (!hashes.some((hash) => KNOWN_HASH.test(hash))) return undefined;
  try {
    const hash = await packageHash(dirname(binary));
    return hashes.includes(hash) ? undefined : "its package matches no checksum in the lock file";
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

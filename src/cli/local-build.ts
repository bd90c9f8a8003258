/** Finds the build that core would run in the working directory, for a provider that is named without a version. */
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { usersOwnBuilds } from "../shim/wrap.js";
import { findProgram } from "../system/files.js";
import { type InstalledProvider, installedProviders, legacyProviders } from "../terraform/installed.js";
import { addressesOfRecorded, isProviderNamed, providerType } from "../terraform/provider-address.js";
import { defaultFlavour, workspaceOf } from "../terraform/workspace.js";
import { didYouMean } from "../values/suggestion.js";

export interface LocalBuild extends InstalledProvider {
  /** Whether it comes from the user's `dev_overrides`, and not from `init`. */
  readonly isOverride: boolean;
}

/** The user's `dev_overrides` come first, because core prefers them to what `init` has installed. */
export function localBuilds(): LocalBuild[] {
  const flavour = defaultFlavour();
  const workspace = workspaceOf([flavour], process.cwd(), process.env);
  const core = findProgram(flavour, process.env) ?? flavour;
  const installed = [...installedProviders(workspace), ...legacyProviders(workspace, core, homedir())];
  return [
    ...usersOwnBuilds(flavour).map((build) => ({ ...build, isOverride: true })),
    ...installed.map((build) => ({ ...build, binary: realpathSync(build.binary), isOverride: false })),
  ];
}

/** The first build whose address is `name`, or ends with it. Throws if that is so for several addresses. */
export function buildNamed(builds: readonly LocalBuild[], name: string): LocalBuild | undefined {
  const exact = builds.filter(({ address }) => isProviderNamed(address, name));
  // A provider may be installed from the other CLI's registry, or by Terraform 0.12 with no namespace.
  const found =
    exact.length > 0
      ? exact
      : builds.filter(({ address }) => addressesOfRecorded(address).some((each) => isProviderNamed(each, name)));
  const addresses = unique(found.map(({ address }) => address));
  if (addresses.length > 1) {
    throw new TfwireError(`several providers here are called ${name}`, `Name one of ${addresses.join(", ")}.`);
  }
  return found[0];
}

/** The error for a name that is neither a file nor one of `builds`. */
export function notInstalled(builds: readonly LocalBuild[], name: string): TfwireError {
  const names = unique(builds.map(({ address }) => address.slice(address.indexOf("/") + 1)));
  // Only the types are compared, since a namespace that they share would make any two addresses look alike.
  const otherTypes = names.map(providerType).filter((type) => type !== providerType(name));
  const whatIsHere =
    names.length === 0
      ? `Run \`${defaultFlavour()} init\` first.`
      : (didYouMean(providerType(name), otherTypes) ?? `This directory has ${names.join(", ")}.`);
  return new TfwireError(
    `there is no provider at ${name}, and none of that name is installed here`,
    `${whatIsHere} You can also give the path of an executable, or ADDRESS@VERSION to have it installed.`,
  );
}

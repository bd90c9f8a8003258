/** Which of the providers in a fixture or a recording a build is. */
import { basename } from "node:path";
import { only, unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import type { Launch } from "../model/records.js";
import type { Build } from "../plugin/install.js";
import { isProviderFileName } from "../terraform/installed.js";
import { isProviderNamed, isProvisioner, onBothRegistries } from "../terraform/provider-address.js";

function providersOf(launches: readonly Launch[]): string[] {
  return unique(launches.map(({ provider }) => provider)).filter((provider) => !isProvisioner(provider));
}

/** The provider that has the build's address or, if that is not known, its file name. */
export function providerOfBuild(launches: readonly Launch[], { binary, address }: Build): string | undefined {
  return providersOf(launches).find((provider) =>
    address
      ? onBothRegistries(provider).some((name) => isProviderNamed(name, address))
      : isProviderFileName(basename(binary), provider),
  );
}

/** Like `providerOfBuild`, but a build of any name is taken for the only provider. Throws if none fits. */
export function chooseProvider(launches: readonly Launch[], build: Build): string {
  const providers = providersOf(launches);
  const chosen = providerOfBuild(launches, build) ?? (build.address ? undefined : only(providers));
  if (chosen) return chosen;
  const problem = build.address
    ? `the fixture has no provider ${build.address}`
    : "cannot tell which of the fixture's providers this is a build of";
  throw new TfwireError(problem, `Give --provider ADDRESS=BINARY, with one of: ${providers.join(", ")}`);
}

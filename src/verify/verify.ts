/** Checks a build of a provider against a fixture. */
import { basename } from "node:path";
import { only, unique } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Fixture, readFixture } from "../fixture/read.js";
import { addExitHook } from "../plugin/exit-hook.js";
import { isProviderFileName } from "../terraform/installed.js";
import { isProviderNamed, isProvisioner, onBothRegistries } from "../terraform/provider-address.js";
import { withEmptyEnvironment } from "./isolation.js";
import type { Verification, VerifyOptions } from "./verification.js";
import { VerifyRun } from "./verify-run.js";

function chooseProvider({ launches }: Fixture, { binary, address }: VerifyOptions): string {
  const providers = unique(launches.map(({ provider }) => provider)).filter((provider) => !isProvisioner(provider));
  const hint = `Give --provider ADDRESS=BINARY, with one of: ${providers.join(", ")}`;
  if (address) {
    const named = providers.find((provider) =>
      onBothRegistries(provider).some((name) => isProviderNamed(name, address)),
    );
    if (!named) throw new TfwireError(`the fixture has no provider ${address}`, hint);
    return named;
  }
  const inferred = providers.find((provider) => isProviderFileName(basename(binary), provider)) ?? only(providers);
  if (!inferred) throw new TfwireError("cannot tell which of the fixture's providers this is a build of", hint);
  return inferred;
}

/**
 * Checks a build of a provider against a fixture, with no Terraform. Without `read` or `apply`, it only validates and
 * plans. It throws if the build does not start.
 */
export async function verifyFixture(path: string, options: VerifyOptions): Promise<Verification> {
  const fixture = readFixture(path).inDirectory(options.cwd ?? ".");
  const provider = chooseProvider(fixture, options);
  const run = new VerifyRun(fixture, provider, options);
  options.onStart?.(provider);
  if (options.apply) options.onApply?.(run.preview());

  const reportAbort = (): void => {
    const standing = run.standing();
    if (standing.length > 0) options.onAbort?.(standing);
  };
  const removeExitHook = addExitHook(reportAbort);
  try {
    await (options.isolate ? withEmptyEnvironment((env) => run.send(env)) : run.send(options.env));
  } catch (error) {
    reportAbort();
    throw error;
  } finally {
    removeExitHook();
  }
  return run.result();
}

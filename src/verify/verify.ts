/** Checks a build of a provider against a fixture. */

import { readFixture } from "../fixture/read.js";
import { chooseProvider } from "./choose-provider.js";
import { withEmptyEnvironment } from "./isolation.js";
import { reportingAbort } from "./report-abort.js";
import type { Verification, VerifyOptions } from "./verification.js";
import { VerifyRun } from "./verify-run.js";

/**
 * Checks a build of a provider against a fixture, with no Terraform. Without `read` or `apply`, it only validates and
 * plans. It throws if the build does not start.
 */
export async function verifyFixture(path: string, options: VerifyOptions): Promise<Verification> {
  const fixture = readFixture(path).inDirectory(options.cwd ?? ".");
  const provider = chooseProvider(fixture.launches, options);
  const run = new VerifyRun(fixture, provider, options);
  options.onStart?.(provider);
  if (options.apply) options.onApply?.(run.preview());

  const send = (): Promise<void> =>
    options.isolate ? withEmptyEnvironment((env) => run.send(env)) : run.send(options.env);
  await reportingAbort(send, () => run.standing(), options.onAbort);
  return run.result();
}

/** What the commands that talk to a provider have in common. */
import { constants } from "node:os";
import { ProviderClient } from "../plugin/client.js";
import { type Build, resolveBuild } from "../plugin/install.js";
import { remark } from "./output.js";

export const BINARY_HELP = "a provider's executable, or ADDRESS@VERSION to have your CLI install it";

export function findBuild(spec: string): Build {
  // Providers ignore SIGINT. Leaving by `exit` runs the hooks that kill them.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  return resolveBuild(spec, (what) => remark(`installing ${what}`));
}

export async function withProvider(
  spec: string,
  use: (client: ProviderClient, build: Build) => Promise<void>,
): Promise<void> {
  const build = findBuild(spec);
  const client = await ProviderClient.launch(build.binary, { address: build.address });
  try {
    await use(client, build);
  } finally {
    await client.close();
  }
}

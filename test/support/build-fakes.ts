import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "../../scripts/toolbox.js";

export const FAKE_PLUGIN = join(ROOT, "node_modules/.cache/tfwire/fake-plugin.mjs");

/** Core starts a provider several times per command, which is too often to compile TypeScript. */
export async function setup() {
  await build({
    entryPoints: [join(ROOT, "test/support/fake-plugin.ts")],
    outfile: FAKE_PLUGIN,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
}

/** Replaces the compiled programs that core waits for with bundles. Loading their modules one by one takes 40 ms longer. */
import { build } from "esbuild";

for (const entry of ["bin/run-main", "bin/wrap-main", "bin/wrapper-main"]) {
  await build({
    entryPoints: { [`src/${entry}`]: `src/${entry}.ts` },
    outdir: "dist",
    chunkNames: "chunks/[hash]",
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node20",
  });
}

import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The package is found by its name, because the build puts this code at several depths. */
const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("tfwire/package.json"));

/** The absolute path of a file in tfwire's own package. */
export function packageFile(path: string): string {
  return join(PACKAGE_ROOT, path);
}

/** The absolute path of one of the programs of src/bin, as scripts/bundle.ts has built it. */
export function entryPoint(name: string): string {
  return packageFile(`dist/bin/${name}`);
}

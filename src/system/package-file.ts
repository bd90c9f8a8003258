import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Built code is in dist/src/system. Tests and scripts run the source, which is one level less deep. */
const PACKAGE_ROOT = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../.." : "../../..", import.meta.url));

/** The absolute path of a file in tfwire's own package. */
export function packageFile(path: string): string {
  return join(PACKAGE_ROOT, path);
}

/** The absolute path of one of the programs of src/bin, as scripts/bundle.ts has built it. */
export function entryPoint(name: string): string {
  return packageFile(`dist/bin/${name}`);
}

export function packageVersion(): string {
  const { version }: { version: string } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
  return version;
}

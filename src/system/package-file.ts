import { createRequire } from "node:module";
import { join } from "node:path";

/** A file of tfwire's own package, wherever the build has put the code that asks. */
export function packageFile(path: string): string {
  return join(createRequire(import.meta.url).resolve("tfwire/package.json"), "..", path);
}

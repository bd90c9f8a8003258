import { statSync } from "node:fs";

/**
 * Where a bundle's bytecode is kept for this build of Node. V8 checks only its own version, which many builds share,
 * and it can crash on the bytecode of another. The size of the binary tells two builds of one release apart.
 */
export function bytecodePath(bundle: string): string {
  const build = [process.version, process.platform, process.arch, statSync(process.execPath).size].join("-");
  return `${bundle}.${build}.cache`;
}

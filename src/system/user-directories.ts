/** tfwire's own directories in the user's home, as the XDG Base Directory Specification places them. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** For what can be made again: installed providers, and the hashes of packages. */
export function cacheDirectory(): string {
  const userCache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return process.env.TFWIRE_CACHE_DIR || join(userCache, "tfwire");
}

/** For what must last: standing shims, and recordings that are kept outside their modules. */
export function userDataDirectory(): string {
  const userData = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  return resolve(userData, "tfwire");
}

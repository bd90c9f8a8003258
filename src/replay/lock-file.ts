/** Keeps `init` under replay from changing the lock file. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isFile, readBytes } from "../system/files.js";
import { LOCK_FILE } from "../terraform/installed.js";
import type { Workspace } from "../terraform/workspace.js";

/**
 * `init` installs no provider that is reattached, and takes it out of the lock file as if it were no longer used.
 * Returns a function that puts the file back. If a provider is `real`, core needs the entry that `init` makes for it.
 */
export function protectLockFile({ directory }: Workspace, real: readonly string[]): () => void {
  const path = join(directory, LOCK_FILE);
  if (!isFile(path) || real.length > 0) return () => {};
  const original = readBytes(path);
  return () => {
    if (!isFile(path) || !readBytes(path).equals(original)) writeFileSync(path, original);
  };
}

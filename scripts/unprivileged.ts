/** PostgreSQL refuses to run as root, and root may write to any file. Under root, those parts run as nobody. */
import { constants, statSync } from "node:fs";
import { dirname } from "node:path";

/** The uid and gid of `nobody` when running as root, and otherwise undefined. */
export const UNPRIVILEGED_ID: number | undefined = process.getuid?.() === 0 ? 65534 : undefined;

/** Whether every user has execute permission on the path and on each directory above it. */
function isOpenToAll(path: string): boolean {
  const othersMayExecute = (statSync(path).mode & constants.S_IXOTH) !== 0;
  if (!othersMayExecute) return false;
  const parent = dirname(path);
  return parent === path || isOpenToAll(parent);
}

/** Whether the unprivileged user cannot reach a path, as when the checkout is in root's home directory. */
export function isOutOfReach(path: string): boolean {
  return UNPRIVILEGED_ID !== undefined && !isOpenToAll(path);
}

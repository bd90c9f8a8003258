/** PostgreSQL refuses to run as root, and root may write to any file. Under root, those parts run as nobody. */
import { statSync } from "node:fs";
import { dirname } from "node:path";

export const UNPRIVILEGED_ID: number | undefined = process.getuid?.() === 0 ? 65534 : undefined;

function isOpenToAll(path: string): boolean {
  return (statSync(path).mode & 0o001) !== 0 && (path === dirname(path) || isOpenToAll(dirname(path)));
}

/** Whether the checkout, say, is in root's home, where the unprivileged user cannot follow. */
export function isOutOfReach(path: string): boolean {
  return UNPRIVILEGED_ID !== undefined && !isOpenToAll(path);
}

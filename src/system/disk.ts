/** How much room a file system has. */
import { statfsSync } from "node:fs";

/** The bytes that a user other than root can still write to the file system that holds `path`, which must exist. */
export function freeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

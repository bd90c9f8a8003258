/** How much room a file system has. */
import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../errors.js";

export interface DiskSpace {
  /** What a user other than root can still write. */
  readonly freeBytes: number;
  /** This is 0 on a file system that does not report its size. */
  readonly totalBytes: number;
  /** How many more files can be created. It is infinite on a file system that has no such limit. */
  readonly freeInodes: number;
}

/** The space of the file system that holds `path`, or that would hold it if it were created. */
export function diskSpace(path: string): DiskSpace {
  const stats = attempt(["ENOENT"], () => statfsSync(path));
  if (!stats) return diskSpace(dirname(path));
  return {
    freeBytes: stats.bavail * stats.bsize,
    totalBytes: stats.blocks * stats.bsize,
    freeInodes: stats.files > 0 ? stats.ffree : Number.POSITIVE_INFINITY,
  };
}

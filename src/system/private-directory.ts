import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import { diskSpace } from "./disk.js";
import { isExecutable } from "./files.js";

/** The room that a recorder wants for shims, handshakes and providers' logs. With less, it leaves providers alone. */
export const MIN_FREE_BYTES = 1024 * 1024;

/** A socket's path may have only about 100 bytes, and the directory's name and the socket's take up to 35. */
const MAX_PARENT_BYTES = 65;

/** Throws if the disk that holds `directory` is known to have less than `neededBytes` free. */
export function assertRoom(directory: string, neededBytes: number): void {
  const { freeBytes, totalBytes } = diskSpace(directory);
  if (totalBytes === 0 || freeBytes >= neededBytes) return;
  throw new Error(`the disk is full (under ${neededBytes / 1024} KiB are free)`);
}

/** A new directory that only this user can enter, for sockets and scripts. `/tmp` comes first because it is short. */
export function makePrivateDirectory({ neededBytes = 0 }: { neededBytes?: number } = {}): string {
  const reasons: string[] = [];
  for (const parent of new Set(["/tmp", tmpdir(), process.env.XDG_RUNTIME_DIR ?? tmpdir()])) {
    let directory: string | undefined;
    try {
      if (Buffer.byteLength(parent) > MAX_PARENT_BYTES) throw new Error("the path is too long for a socket");
      assertRoom(parent, neededBytes);
      directory = mkdtempSync(join(parent, "tfwire-"));
      // A file system may be mounted `noexec`.
      const probe = join(directory, "probe");
      writeFileSync(probe, "", { mode: 0o700 });
      if (!isExecutable(probe)) throw new Error("programs cannot be run from there");
      return directory;
    } catch (error) {
      if (directory) removeDirectory(directory);
      reasons.push(`${parent}: ${reasonOf(error)}`);
    }
  }
  throw new TfwireError(
    `no temporary directory can be used (${reasons.join("; ")})`,
    "Set TMPDIR to a directory that has room, and that you can write to and run programs from.",
  );
}

/**
 * A shim that is ending can still create a file while its directory is being removed. Node's own retries do not list
 * the directory again, so the whole removal is repeated.
 */
export function removeDirectory(directory: string): void {
  const options = { recursive: true, force: true };
  attempt(["ENOTEMPTY", "EBUSY", "EMFILE", "ENFILE", "EPERM"], () => rmSync(directory, options));
  rmSync(directory, { ...options, maxRetries: 3 });
}

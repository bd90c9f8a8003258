import { accessSync, constants, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";

/**
 * A new directory that only this user can enter, for sockets and scripts. `/tmp` comes first because a
 * socket's path may have only about 100 bytes, which a long `TMPDIR` uses up.
 */
export function makePrivateDirectory(): string {
  const reasons: string[] = [];
  for (const parent of new Set(["/tmp", tmpdir(), process.env.XDG_RUNTIME_DIR ?? tmpdir()])) {
    let directory: string | undefined;
    try {
      directory = mkdtempSync(join(parent, "tfwire-"));
      // A file system may be mounted `noexec`.
      const probe = join(directory, "probe");
      writeFileSync(probe, "#", { mode: 0o700 });
      accessSync(probe, constants.X_OK);
      return directory;
    } catch (error) {
      if (directory) removeDirectory(directory);
      reasons.push(`${parent}: ${reasonOf(error)}`);
    }
  }
  throw new TfwireError(
    `cannot make a temporary directory (${reasons.join("; ")})`,
    "Set TMPDIR to a directory that you can write to and run programs from.",
  );
}

export function removeDirectory(directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
}

/** Where recordings are kept. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { userDataDirectory } from "../system/user-directories.js";

/** The directory in which tfwire keeps its files, beside a configuration. */
export const TFWIRE_DIRECTORY = ".tfwire";
export const RECORDING_NAME = "recording.db";

/** Where `relocate` keeps what would be in a directory's `.tfwire`. That this exists is the whole setting. */
export function outsideDirectory(directory: string): string {
  return join(userDataDirectory(), "recordings", directory, TFWIRE_DIRECTORY);
}

/** The directory of tfwire's own files for the configuration in `directory`. */
export function tfwireDirectoryOf(directory: string): string {
  // A user with no home directory cannot have relocated anything.
  const outside = tryOrLog("find the home directory", () => outsideDirectory(directory));
  return outside && existsSync(outside) ? outside : join(directory, TFWIRE_DIRECTORY);
}

/** The recording to write: the one named, or the current directory's. */
export function recordingToWrite(named: string | undefined): string {
  return resolve(named || process.env.TFWIRE_DB || join(tfwireDirectoryOf(process.cwd()), RECORDING_NAME));
}

/** The recording to read: the one named, or else the nearest from the current directory upwards. */
export function recordingToRead(named: string | undefined): string {
  if (named || process.env.TFWIRE_DB) return recordingToWrite(named);
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    const recording = join(tfwireDirectoryOf(directory), RECORDING_NAME);
    if (existsSync(recording)) return recording;
    if (directory === dirname(directory)) return recordingToWrite(named);
  }
}

/**
 * Makes a directory for files that hold secrets, which only its owner can enter and which git ignores.
 * A directory of the user's own that already exists is left as it is.
 */
export function ensureRecordingDirectory(directory: string): void {
  const isNew = mkdirSync(directory, { recursive: true, mode: 0o700 }) !== undefined;
  const isOurs = isNew || basename(directory) === TFWIRE_DIRECTORY;
  const gitignore = join(directory, ".gitignore");
  if (isOurs && !existsSync(gitignore)) writeFileSync(gitignore, "*\n", { mode: 0o600 });
}

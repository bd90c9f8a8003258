/** Where recordings are kept. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** The directory in which tfwire keeps its files, beside a configuration. */
export const TFWIRE_DIRECTORY = ".tfwire";
const DEFAULT_RECORDING = join(TFWIRE_DIRECTORY, "recording.db");

/** The recording to write: the one named, or the current directory's. */
export function recordingToWrite(named: string | undefined): string {
  return resolve(named || process.env.TFWIRE_DB || DEFAULT_RECORDING);
}

/** The recording to read: the one named, or else the nearest from the current directory upwards. */
export function recordingToRead(named: string | undefined): string {
  if (named || process.env.TFWIRE_DB) return recordingToWrite(named);
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    if (existsSync(join(directory, DEFAULT_RECORDING))) return join(directory, DEFAULT_RECORDING);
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

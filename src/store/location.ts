/** Where recordings are kept. */
import { existsSync, mkdirSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "../errors.js";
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
 * Makes a directory and any missing parents, and returns whether it is new. Node's `recursive` option would report
 * a read-only file system or a quota as "no such file or directory".
 */
function makeDirectories(directory: string): boolean {
  if (existsSync(directory)) return false;
  makeDirectories(dirname(directory));
  // Another recorder may be making it at the same moment.
  const isMade = attempt(["EEXIST"], () => {
    mkdirSync(directory, { mode: 0o700 });
    return true;
  });
  return isMade ?? false;
}

/**
 * Makes a directory for files that hold secrets, which only its owner can enter and which git ignores.
 * A directory of the user's own that already exists is left as it is.
 */
export function ensureRecordingDirectory(directory: string): void {
  const isNew = makeDirectories(directory);
  if (!isNew && basename(directory) !== TFWIRE_DIRECTORY) return;
  const gitignore = join(directory, ".gitignore");
  // A full disk can leave the file empty, and git would then ignore nothing.
  if (statSync(gitignore, { throwIfNoEntry: false })?.size) return;
  try {
    writeFileSync(gitignore, "*\n", { mode: 0o600 });
  } catch (error) {
    // A new directory that stayed would be taken for the user's own next time, and never get the file.
    if (isNew) {
      tryOrLog("remove the unfinished .gitignore", () => rmSync(gitignore, { force: true }));
      tryOrLog("remove the new directory", () => rmdirSync(directory));
    }
    throw error;
  }
}

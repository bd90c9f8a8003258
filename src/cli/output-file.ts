/** Writes the file that a command exports. */
import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { isSqliteFile } from "../fixture/open.js";

/** A file with secrets in clear is for its owner alone. The mode of a masked one is left to the umask. */
const REVEALED_FILE_MODE = 0o600;
const MASKED_FILE_MODE = 0o666;

function writePieces(path: string, pieces: Iterable<string>, mode: number): void {
  const file = openSync(path, "w", mode);
  try {
    for (const piece of pieces) writeFileSync(file, piece);
  } finally {
    closeSync(file);
  }
}

/** Writes a temporary file and renames it, so that a failure never leaves half a fixture in place of a good one. */
function writeAtomically(path: string, pieces: Iterable<string>, mode: number): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writePieces(temporary, pieces, mode);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function writeOutput(
  path: string,
  pieces: Iterable<string>,
  { isMasked }: { readonly isMasked: boolean },
): void {
  const mode = isMasked ? MASKED_FILE_MODE : REVEALED_FILE_MODE;
  const existing = existsSync(path) ? statSync(path) : undefined;
  if (existing?.isFile() && isSqliteFile(path)) {
    throw new TfwireError(`${path} is a database, and will not be overwritten`, "Name another file with -o.");
  }
  try {
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) writePieces(path, pieces, mode);
    else writeAtomically(path, pieces, mode);
  } catch (cause) {
    if (cause instanceof TfwireError) throw cause;
    throw new TfwireError(`cannot write ${path}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

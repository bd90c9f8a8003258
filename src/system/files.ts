import { accessSync, closeSync, constants, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { attempt, reasonOf, TfwireError } from "../errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The ways in which a path can lead to nothing that this user can use. */
const UNUSABLE_PATH = [
  "ENOENT",
  "ENOTDIR",
  "EACCES",
  "EPERM",
  "ELOOP",
  "ENAMETOOLONG",
  "ERR_INVALID_ARG_VALUE",
] as const;

/** Node cannot hold a string that is much longer. Real state files and fixtures are a hundred times smaller. */
export const MAX_FILE_BYTES = 500 * 1024 * 1024;

export function readBytes(path: string): Buffer {
  try {
    const { size } = statSync(path);
    if (size > MAX_FILE_BYTES) throw new Error(`it has ${size} bytes, and the limit is ${MAX_FILE_BYTES}`);
    return readFileSync(path);
  } catch (cause) {
    throw new TfwireError(`cannot read ${path}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

/** Up to `length` bytes from the start of a file. */
export function readHead(path: string, length: number): Buffer {
  const head = Buffer.alloc(length);
  const file = openSync(path, "r");
  try {
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

const ENCODING_BY_BOM: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };

/** Text as editors and shells save it: UTF-8, or UTF-16 with a BOM, as PowerShell's `>` writes. */
export function decodeText(data: Buffer): string {
  const bom = data.toString("hex", 0, 2);
  return new TextDecoder(ENCODING_BY_BOM[bom] ?? "utf-8").decode(data);
}

export function readText(path: string): string {
  return decodeText(readBytes(path));
}

/** Runs a parser, and puts the file's path in front of its error message. */
export function inFile<T>(path: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    if (!(cause instanceof TfwireError) || cause.message.includes(path)) throw cause;
    throw new TfwireError(`${path}: ${cause.message}`, cause.hint, { cause });
  }
}

export function isFile(path: string): boolean {
  return attempt(UNUSABLE_PATH, () => statSync(path, { throwIfNoEntry: false }))?.isFile() ?? false;
}

export function isExecutable(path: string): boolean {
  if (!isFile(path)) return false;
  const canRun = attempt(UNUSABLE_PATH, () => {
    accessSync(path, constants.X_OK);
    return true;
  });
  return canRun ?? false;
}

/** A directory's names in order, or none if it cannot be read. */
export function listDirectory(path: string): string[] {
  return attempt(UNUSABLE_PATH, () => readdirSync(path).sort()) ?? [];
}

/** Where a shell in `cwd` would find a program. */
export function findProgram(name: string, env: Environment, cwd: string = process.cwd()): string | undefined {
  const directories = name.includes("/") ? [""] : (env.PATH ?? "").split(delimiter);
  return directories.map((directory) => resolve(cwd, directory, name)).find(isExecutable);
}

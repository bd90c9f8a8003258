import { accessSync, closeSync, constants, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { attemptAnything, reasonOf, TfwireError } from "../errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Node cannot hold a longer string. Real state and fixtures are a hundred times smaller. */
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
  const [head, file] = [Buffer.alloc(length), openSync(path, "r")];
  try {
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** Text as editors and shells save it: UTF-8, or UTF-16 with a BOM, as PowerShell's `>` writes. */
export function decodeText(data: Buffer): string {
  const encoding =
    data[0] === 0xff && data[1] === 0xfe ? "utf-16le" : data[0] === 0xfe && data[1] === 0xff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(data);
}

export function readText(path: string): string {
  return decodeText(readBytes(path));
}

/** Runs a parser, and puts the file's name in front of its complaint. */
export function inFile<T>(path: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    if (!(cause instanceof TfwireError) || cause.message.includes(path)) throw cause;
    throw new TfwireError(`${path}: ${cause.message}`, cause.hint, { cause });
  }
}

export function isFile(path: string): boolean {
  return attemptAnything(() => statSync(path).isFile()) ?? false;
}

export function isExecutable(path: string): boolean {
  return isFile(path) && attemptAnything(() => accessSync(path, constants.X_OK) ?? true) === true;
}

/** A directory's names in order, or none if it cannot be read. */
export function listDirectory(path: string): string[] {
  return attemptAnything(() => readdirSync(path).sort()) ?? [];
}

/** Where a shell in `cwd` would find a program. */
export function findProgram(name: string, env: Environment, cwd: string = process.cwd()): string | undefined {
  const directories = name.includes("/") ? [""] : (env.PATH ?? "").split(delimiter);
  return directories.map((directory) => resolve(cwd, directory, name)).find(isExecutable);
}

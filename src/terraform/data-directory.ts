/** Gives core a data directory that links to the real one, but for a few files. */
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, isFile, listDirectory, readText } from "../system/files.js";
import { parseJson, printJson } from "../values/json.js";
import type { Workspace } from "./workspace.js";

/** The text of files, by their paths within the data directory. */
export type DataFiles = Readonly<Record<string, string>>;

/** Where Terraform 0.13 lists the installed providers. */
const SELECTIONS_FILE = "plugins/selections.json";

/** Terraform 0.13 prefers an installed provider to a reattached one, so it gets a list that does not have `addresses`. */
export function selectionsWithout({ dataDirectory }: Workspace, addresses: readonly string[]): DataFiles {
  const realFile = join(dataDirectory, SELECTIONS_FILE);
  const selections = isFile(realFile) ? parseJson(readText(realFile)) : undefined;
  if (!(selections instanceof Map)) return {};
  for (const address of addresses) selections.delete(address);
  return { [SELECTIONS_FILE]: printJson(selections) };
}

/**
 * Creates a data directory at `substitute` that has `files`, and otherwise links to the real one. Returns the variable
 * that makes core use it, or no variables if there are no files.
 */
export function substituteDataDirectory(
  { dataDirectory }: Workspace,
  files: DataFiles,
  substitute: string,
): Environment {
  const paths = Object.keys(files);
  if (paths.length === 0) return {};
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(substitute, path)), { recursive: true });
    writeFileSync(join(substitute, path), text, { mode: 0o700 });
  }
  linkMissingEntries(dataDirectory, substitute);
  return { TF_DATA_DIR: substitute };
}

/** Gives `to`, and each directory in it, a link to every entry of its counterpart that it does not have itself. */
function linkMissingEntries(from: string, to: string): void {
  const ownNames = listDirectory(to);
  for (const name of listDirectory(from)) {
    if (ownNames.includes(name)) linkMissingEntries(join(from, name), join(to, name));
    else symlinkSync(join(from, name), join(to, name));
  }
}

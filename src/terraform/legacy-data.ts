/** Makes Terraform 0.13 use a reattached provider, although it prefers an installed one. */
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, isFile, listDirectory, readText } from "../system/files.js";
import { parseJson, printJson } from "../values/json.js";
import type { Workspace } from "./workspace.js";

/** Where Terraform 0.13 lists the installed providers, under `plugins` in the data directory. */
const SELECTIONS_FILE = "selections.json";

/**
 * Creates a data directory at `substitute` that links to the real one, but does not list `addresses` as installed.
 * Returns the variable that makes core use it, or no variables if Terraform 0.13 did not set up this workspace.
 */
export function hideSelections(
  { dataDirectory }: Workspace,
  addresses: readonly string[],
  substitute: string,
): Environment {
  const realFile = join(dataDirectory, "plugins", SELECTIONS_FILE);
  const selections = isFile(realFile) ? parseJson(readText(realFile)) : undefined;
  if (!(selections instanceof Map)) return {};

  linkEntries(dataDirectory, substitute, "plugins");
  linkEntries(join(dataDirectory, "plugins"), join(substitute, "plugins"), SELECTIONS_FILE);
  for (const address of addresses) selections.delete(address);
  writeFileSync(join(substitute, "plugins", SELECTIONS_FILE), printJson(selections));
  return { TF_DATA_DIR: substitute };
}

/** Creates the directory `to`, with a link to each entry of `from` but one. */
function linkEntries(from: string, to: string, except: string): void {
  mkdirSync(to, { recursive: true });
  for (const name of listDirectory(from)) {
    if (name !== except) symlinkSync(join(from, name), join(to, name));
  }
}

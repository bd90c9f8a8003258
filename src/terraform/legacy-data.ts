import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, isFile, listDirectory, readText } from "../system/files.js";
import { parseJson, printJson } from "../values/json.js";
import type { Workspace } from "./workspace.js";

const SELECTIONS = "selections.json";

/**
 * Terraform 0.13 prefers an installed provider to a reattached one. This makes `view` a data directory
 * that links to the real one but does not list `addresses` as installed, and returns the variable that selects it.
 */
export function hideSelections({ dataDirectory }: Workspace, addresses: readonly string[], view: string): Environment {
  const real = join(dataDirectory, "plugins", SELECTIONS);
  const selections = isFile(real) ? parseJson(readText(real)) : undefined;
  if (!(selections instanceof Map)) return {};

  for (const [folder, own] of [
    ["", "plugins"],
    ["plugins", SELECTIONS],
  ] as const) {
    mkdirSync(join(view, folder), { recursive: true });
    for (const name of listDirectory(join(dataDirectory, folder))) {
      if (name !== own) symlinkSync(join(dataDirectory, folder, name), join(view, folder, name));
    }
  }
  writeFileSync(
    join(view, "plugins", SELECTIONS),
    printJson(new Map([...selections].filter(([address]) => !addresses.includes(address)))),
  );
  return { TF_DATA_DIR: view };
}

/** Adds a standing shim's `dev_overrides` entry to the user's CLI configuration, and takes it out again. */
import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { tryOrLog } from "../system/debug.js";
import { inFile, isFile } from "../system/files.js";
import { cliConfigPaths, readCliConfig } from "../terraform/cli-config.js";
import { addOverride, removeOverride } from "../terraform/cli-config-edit.js";
import { itemsNamed } from "../terraform/hcl.js";
import type { Flavour } from "../terraform/provider-address.js";
import { impliedInstallationMethods } from "./implied-mirrors.js";
import type { ConfigEdit } from "./wrap-record.js";

/** The first line of a file that `wrap` had to create, which tells the last `unwrap` to remove the file. */
const CREATED_MARK = "# Made by tfwire wrap.";
const EDIT_BY_HAND = "Leave out --write, and add the printed block yourself.";

/** Writing in place keeps the file's mode, its owner and any link to it. */
function overwrite(path: string, data: Buffer): void {
  const oldSize = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  try {
    // The file grows first, so that a full disk shows before any of its text has changed.
    appendFileSync(path, "\n".repeat(Math.max(0, data.length - oldSize)), { mode: 0o600 });
  } catch (error) {
    tryOrLog(`shorten ${path} again`, () => truncateSync(path, oldSize));
    throw error;
  }
  writeFileSync(path, data, { flag: "r+" });
  truncateSync(path, data.length);
}

function writeConfig(path: string, source: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    overwrite(path, Buffer.from(source));
  } catch (cause) {
    throw new TfwireError(`cannot write ${path}: ${reasonOf(cause)}`, EDIT_BY_HAND, { cause });
  }
}

export function addToCliConfig(address: string, shimDirectory: string, flavour: Flavour): ConfigEdit {
  const files = readCliConfig(flavour, process.env, process.cwd());
  const [mainPath] = cliConfigPaths(flavour, process.env, process.cwd());
  // Core allows only one such block in all of its files.
  const fileWithBlock = files.find(({ items }) => itemsNamed(items, "provider_installation").length > 0);
  const file = fileWithBlock ?? files.find(({ path }) => path === mainPath);
  const path = file?.path ?? mainPath;
  // `readText` would drop a BOM, and the rest of the file must stay as it is.
  const source = file ? readFileSync(path, "utf8") : "";
  if (file?.isJson || source.includes("\uFFFD")) {
    throw new TfwireError(`${path} is not HCL in UTF-8, so tfwire will not edit it`, EDIT_BY_HAND);
  }
  const methods = impliedInstallationMethods();
  const edited = inFile(path, () => addOverride(source, address, shimDirectory, methods));
  writeConfig(path, file ? edited.source : CREATED_MARK + edited.source);
  return { path, edit: edited.edit, methods };
}

/** Returns whether the entry was found and removed. */
export function removeFromCliConfig({ path, edit, methods }: ConfigEdit, shimDirectory: string): boolean {
  if (!isFile(path)) return false;
  const restored = inFile(path, () => removeOverride(readFileSync(path, "utf8"), shimDirectory, edit, methods));
  if (restored === undefined) return false;
  if (restored === CREATED_MARK) rmSync(path);
  else writeConfig(path, restored);
  return true;
}

/** Adds a standing shim's `dev_overrides` entry to the user's CLI configuration, and takes it out again. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { reasonOf, TfwireError } from "../errors.js";
import { inFile, isFile, listDirectory } from "../system/files.js";
import { cliConfigPaths, readCliConfig } from "../terraform/cli-config.js";
import { addOverride, removeOverride } from "../terraform/cli-config-edit.js";
import { hclString, itemsNamed } from "../terraform/hcl.js";
import type { Flavour } from "../terraform/provider-address.js";
import type { ConfigEdit } from "./wrap-record.js";

/** The first line of a file that `wrap` had to create, which tells the last `unwrap` to remove the file. */
const CREATED_MARK = "# Made by tfwire wrap.";
const EDIT_BY_HAND = "Leave out --write, and add the printed block yourself.";

/** The addresses of the providers in a filesystem mirror, whose layout is HOST/NAMESPACE/TYPE. */
function providersInMirror(mirror: string): string[] {
  const childrenOf = (parent: string): string[] =>
    listDirectory(join(mirror, parent)).map((name) => `${parent}/${name}`);
  const hosts = listDirectory(mirror).filter((name) => name.includes("."));
  return hosts.flatMap(childrenOf).flatMap(childrenOf);
}

/** A `provider_installation` block turns off the mirrors that core finds by itself, so a new block must name them. */
function impliedInstallationMethods(): string[] {
  const candidates = [
    join(process.env.HOME || homedir(), ".terraform.d", "plugins"),
    resolve("terraform.d", "plugins"),
  ];
  const mirrors = candidates.filter(existsSync);
  const mirrored = mirrors.flatMap(providersInMirror);
  const direct = mirrored.length > 0 ? `direct { exclude = [${mirrored.map(hclString).join(", ")}] }` : "direct {}";
  return [...mirrors.map((mirror) => `filesystem_mirror { path = ${hclString(mirror)} }`), direct];
}

function writeConfig(path: string, source: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // Writing in place keeps the file's mode, its owner and any link to it.
    writeFileSync(path, source, { mode: 0o600 });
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

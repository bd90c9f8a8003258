/** Finds the files and modules of a configuration, as core's `configs.Parser` and `configload.Loader` do. */
import { basename, join, relative, resolve } from "node:path";
import { ensure } from "../collections.js";
import { isFile, listDirectory, readText } from "../system/files.js";
import { jsonItems, jsonText } from "../values/json.js";
import { type Item, itemsCalled, parseJsonSyntax, parseNativeSyntax } from "./configuration-syntax.js";
import { readOptionalJson } from "./optional-file.js";
import type { Flavour } from "./provider-address.js";
import type { Workspace } from "./workspace.js";

/** A top-level block, with the path of its file. */
export interface TopBlock extends Item {
  readonly file: string;
}

/** The root module, or one call of another module. */
export interface Module {
  readonly directory: string;
  /** Those of override files come last. */
  readonly blocks: readonly TopBlock[];
  /** The `module` block that calls this one, and the module that it stands in. */
  readonly call?: { readonly block: TopBlock; readonly caller: Module };
}

/** Core skips hidden files. An editor's backups have other endings. */
const CONFIGURATION_FILE = /^[^.].*\.(tf|tofu)(\.json)?$/;
const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;
const TOFU_ENDING = /\.tofu(?=$|\.json$)/;

/** Terraform reads no `.tofu` file. OpenTofu reads one in place of the `.tf` file of the same name. */
function namesFor(flavour: Flavour, names: readonly string[]): string[] {
  const tofuNames = names.filter((name) => TOFU_ENDING.test(name));
  const ignored = flavour === "tofu" ? tofuNames.map((name) => name.replace(TOFU_ENDING, ".tf")) : tofuNames;
  return names.filter((name) => !ignored.includes(name));
}

export function isOverrideFile(path: string): boolean {
  return OVERRIDE_FILE.test(basename(path));
}

/** The paths of the files of the module in `directory`, override files last. Without a flavour, those of both CLIs. */
export function configurationFiles(directory: string, flavour?: Flavour): string[] {
  const all = listDirectory(directory).filter((name) => CONFIGURATION_FILE.test(name) && isFile(join(directory, name)));
  const names = flavour ? namesFor(flavour, all) : all;
  const primaryNames = names.filter((name) => !isOverrideFile(name));
  return [...primaryNames, ...names.filter(isOverrideFile)].map((name) => join(directory, name));
}

/** The blocks of the module in `directory`. `flavour` is as for `configurationFiles`. */
export function readBlocks(directory: string, flavour?: Flavour): TopBlock[] {
  return configurationFiles(directory, flavour).flatMap((file) => {
    const parse = file.endsWith(".json") ? parseJsonSyntax : parseNativeSyntax;
    return parse(readText(file)).map((item) => ({ ...item, file }));
  });
}

export function blocksCalled({ blocks }: Pick<Module, "blocks">, name: string): TopBlock[] {
  return blocks.filter((block) => block.name === name);
}

export function hasProvisioner({ blocks }: Module): boolean {
  return blocks.some(({ body }) => itemsCalled(body, "provisioner").length > 0);
}

/** Where `init` put each module, by the names of the calls that lead to it, joined with dots. */
export function moduleDirectories({ directory, dataDirectory }: Workspace): Map<string, string> {
  const manifest = readOptionalJson(join(dataDirectory, "modules", "modules.json"));
  const entries = jsonItems(manifest, "Modules");
  return new Map(
    entries.map((entry) => [jsonText(entry, "Key") ?? "", resolve(directory, jsonText(entry, "Dir") ?? "")]),
  );
}

/** The root module, and then each module that it calls, at any depth. Core itself reports one that is not installed. */
export function readModules(workspace: Workspace): Module[] {
  const directories = moduleDirectories(workspace);
  const blocksByDirectory = new Map<string, TopBlock[]>();

  const withDescendants = (directory: string, key: readonly string[], call?: Module["call"]): Module[] => {
    const blocks = ensure(blocksByDirectory, directory, () => readBlocks(directory, workspace.flavour));
    const module: Module = { directory, blocks, call };
    const descendants = blocksCalled(module, "module").flatMap((block) => {
      const childKey = [...key, block.labels[0] ?? "?"];
      const childDirectory = directories.get(childKey.join("."));
      return childDirectory ? withDescendants(childDirectory, childKey, { block, caller: module }) : [];
    });
    return [module, ...descendants];
  };
  return withDescendants(workspace.directory, []);
}

/** Where an item stands, such as `modules/db/main.tf:12`. `root` is the directory of the root module. */
export function placeOf({ file }: TopBlock, { line }: Item, root: string): string {
  const path = relative(root, file);
  return line === undefined ? path : `${path}:${line}`;
}

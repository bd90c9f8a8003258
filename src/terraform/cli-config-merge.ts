/** Merges the files of a CLI configuration into one that means the same, wherever it is put. */
import { dirname, resolve } from "node:path";
import { ensure } from "../collections.js";
import { type ConfigFile, installationBlock, installationMethods } from "./cli-config.js";
import { type HclItem, hclString, itemsNamed } from "./hcl.js";

function sourceOf(file: ConfigFile, item: HclItem): string {
  return file.source.slice(item.start, item.end);
}

/** The text of the user's installation methods, other than `dev_overrides`. */
function mergedMethods(files: readonly ConfigFile[]): string[] {
  return files.flatMap((file) => {
    const methods = installationMethods(file).filter(({ keys }) => keys[0] !== "dev_overrides");
    return methods.map((method) => sourceOf(file, method));
  });
}

/** OpenTofu resolves the paths in `docker_style_config_files` against the file that holds them, so they are made absolute. */
function relocatableSourceOf(file: ConfigFile, item: HclItem): string {
  const [paths] = itemsNamed(item.body, "docker_style_config_files");
  if (!paths?.list) return sourceOf(file, item);
  const absolute = paths.list.map((path) => hclString(resolve(dirname(file.path), path)));
  const before = file.source.slice(item.start, paths.valueStart);
  return `${before}[${absolute.join(", ")}]${file.source.slice(paths.end, item.end)}`;
}

/** OpenTofu allows one `registry_protocols` block in each file, and takes each setting from the first that has it. */
function mergedRegistryProtocols(files: readonly ConfigFile[]): string[] {
  const settings = new Map<string | undefined, string>();
  for (const file of files) {
    for (const item of itemsNamed(file.items, "registry_protocols").flatMap(({ body }) => body ?? [])) {
      ensure(settings, item.keys[0], () => sourceOf(file, item));
    }
  }
  return settings.size > 0 ? [["registry_protocols {", ...settings.values(), "}"].join("\n")] : [];
}

/** The text of everything but `provider_installation`, with conflicts settled as in core's `Config.Merge`. */
function mergedSettings(files: readonly ConfigFile[]): string[] {
  const settings = new Map<string, string>();
  for (const file of files) {
    for (const item of file.items) {
      if (item.keys[0] === "provider_installation" || item.keys[0] === "registry_protocols") continue;
      const isBlock = item.body !== undefined;
      // Blocks without a label never conflict, so each gets a key of its own.
      const key = isBlock && item.keys.length === 1 ? `${file.path} ${item.start}` : JSON.stringify(item.keys);
      // Of blocks with the same label the last one wins, and of plain settings the first.
      if (isBlock || !settings.has(key)) settings.set(key, relocatableSourceOf(file, item));
    }
  }
  return [...settings.values(), ...mergedRegistryProtocols(files)];
}

/**
 * The user's files merged into one, with `overrides` in place of their `dev_overrides`. It has to be a single file,
 * because core reads no other when `TF_CLI_CONFIG_FILE` is set. `otherMethods` replaces the user's installation
 * methods.
 */
export function mergedConfig(
  files: readonly ConfigFile[],
  overrides: ReadonlyMap<string, string>,
  otherMethods?: readonly string[],
): string {
  const usersMethods = mergedMethods(files);
  const methods = otherMethods ?? (usersMethods.length > 0 ? usersMethods : undefined);
  // A block would turn off the mirrors that core finds by itself.
  if (overrides.size === 0 && methods === undefined) return mergedSettings(files).join("\n");
  return [...mergedSettings(files), installationBlock(overrides, methods)].join("\n");
}

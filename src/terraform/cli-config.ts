/**
 * Finds and reads the CLI configuration (`~/.terraformrc` and its relatives), as core's `cliconfig.LoadConfig`
 * does.
 */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Environment, inFile, isFile, listDirectory, readText } from "../system/files.js";
import { parseJson } from "../values/json.js";
import { jsonToHcl } from "./cli-config-json.js";
import { type HclItem, hclString, itemsNamed, parseHcl } from "./hcl.js";
import { type Flavour, fullAddress } from "./provider-address.js";

/** One of the files that make up a CLI configuration. */
export interface ConfigFile {
  readonly path: string;
  /** The file's text or, for a JSON file, its translation to HCL. The items' offsets refer to this. */
  readonly source: string;
  readonly items: readonly HclItem[];
  readonly isJson: boolean;
}

/** The main file, which may not exist, and then the files that core merges into it. */
export function cliConfigPaths(flavour: Flavour, env: Environment, cwd: string): [string, ...string[]] {
  const explicit = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (explicit) return [resolve(cwd, explicit)];

  // Of each list, core uses the first that exists.
  const home = env.HOME || homedir();
  const defaultFile = join(home, ".terraformrc");
  const mainFiles = flavour === "tofu" ? [join(home, ".tofurc"), defaultFile] : [defaultFile];
  const directories = [join(home, ".terraform.d")];
  if (flavour === "tofu" && env.XDG_CONFIG_HOME) {
    mainFiles.push(join(env.XDG_CONFIG_HOME, "opentofu", "tofurc"));
    directories.push(join(env.XDG_CONFIG_HOME, "opentofu"));
  }

  const mainFile = mainFiles.find(existsSync) ?? defaultFile;
  const directory = directories.find(existsSync);
  if (directory === undefined) return [mainFile];
  const mergedNames = listDirectory(directory).filter((name) => /\.tfrc(\.json)?$/.test(name));
  return [mainFile, ...mergedNames.map((name) => join(directory, name))];
}

/** The configuration files that exist, parsed, in the order in which core merges them. */
export function readCliConfig(flavour: Flavour, env: Environment, cwd: string): ConfigFile[] {
  return cliConfigPaths(flavour, env, cwd)
    .filter(isFile)
    .map((path) => inFile(path, () => parseConfigFile(path, readText(path))));
}

export function parseConfigFile(path: string, text: string): ConfigFile {
  const isJson = text.trimStart().startsWith("{");
  const source = isJson ? jsonToHcl(parseJson(text, { edited: true })) : text;
  return { path, source, items: parseHcl(source), isJson };
}

/** The blocks inside a file's `provider_installation`, such as `direct`, `network_mirror` and `dev_overrides`. */
export function installationMethods({ items }: ConfigFile): HclItem[] {
  return itemsNamed(items, "provider_installation").flatMap(({ body }) => body ?? []);
}

/** The entries of a file's `dev_overrides` blocks. */
export function overrideItems(file: ConfigFile): HclItem[] {
  return itemsNamed(installationMethods(file), "dev_overrides").flatMap(({ body }) => body ?? []);
}

/** The user's `dev_overrides`: for each provider's full address, the directory as it is written. */
export function devOverrides(files: readonly ConfigFile[], flavour: Flavour): Map<string, string> {
  const directories = new Map<string, string>();
  for (const file of files) {
    for (const { keys, text } of overrideItems(file)) {
      const address = inFile(file.path, () => fullAddress(keys[0] ?? "", flavour));
      directories.set(address, text ?? "");
    }
  }
  return directories;
}

/** The entries of a `dev_overrides` block, as HCL. */
export function overrideLines(overrides: Iterable<readonly [address: string, directory: string]>): string[] {
  return [...overrides].map(([address, directory]) => `${hclString(address)} = ${hclString(directory)}`);
}

/** The text of a `provider_installation` block. When there is one, core uses only the methods that it lists. */
export function installationBlock(
  overrides: Iterable<readonly [address: string, directory: string]>,
  methods: readonly string[] = ["direct {}"],
): string {
  const entries = overrideLines(overrides).map((line) => `  ${line}`);
  // Terraform 0.13 does not know `dev_overrides`, and refuses even an empty block.
  const overridesBlock = entries.length > 0 ? ["dev_overrides {", ...entries, "}"] : [];
  const body = [...overridesBlock, ...methods].map((line) => `  ${line}\n`);
  return `provider_installation {\n${body.join("")}}\n`;
}

/**
 * The directory that a `dev_overrides` entry refers to. Newer cores expand `$NAME` and `${NAME}` in it, with no way to
 * escape a `$`, and older ones take it literally. So the expanded path is used if it exists.
 */
export function overrideDirectory(written: string, env: Environment, cwd: string): string {
  const withVariables = written.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, braced, bare) => env[braced ?? bare] ?? "");
  const expanded = resolve(cwd, withVariables);
  return existsSync(expanded) ? expanded : resolve(cwd, written);
}

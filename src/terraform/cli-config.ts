import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Environment, inFile, isFile, listDirectory, readText } from "../system/files.js";
import { type Json, JsonNumber, parseJson } from "../values/json.js";
import { type HclItem, hclString, itemsNamed, parseHcl } from "./hcl.js";
import { type Flavour, fullAddress } from "./provider-address.js";

/** One of the files that make up a CLI configuration. A JSON file's `source` is its translation to HCL. */
export interface ConfigFile {
  readonly path: string;
  readonly source: string;
  readonly items: readonly HclItem[];
  readonly isJson: boolean;
}

/** The main file, which may not exist, and then the files that core merges into it. */
export function cliConfigPaths(flavour: Flavour, env: Environment, cwd: string): [string, ...string[]] {
  const explicit = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (explicit) return [resolve(cwd, explicit)];
  const home = env.HOME || homedir();
  const xdg = flavour === "tofu" && env.XDG_CONFIG_HOME ? [join(env.XDG_CONFIG_HOME, "opentofu")] : [];
  const mains = [
    ...(flavour === "tofu" ? [join(home, ".tofurc")] : []),
    join(home, ".terraformrc"),
    ...xdg.map((each) => join(each, "tofurc")),
  ];
  const directory = [join(home, ".terraform.d"), ...xdg].find(existsSync) ?? "";
  const merged = listDirectory(directory).filter((name) => /\.tfrc(\.json)?$/.test(name));
  return [mains.find(existsSync) ?? join(home, ".terraformrc"), ...merged.map((name) => join(directory, name))];
}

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

const LABELLED_BLOCKS = new Set(["credentials", "credentials_helper", "host", "oci_credentials"]);

function jsonToHcl(json: Json): string {
  const members = (body: Json): [string, Json][] =>
    Array.isArray(body) ? body.flatMap(members) : body instanceof Map ? [...body] : [];
  const literal = (value: Json): string => {
    if (value instanceof Map)
      return `{\n${[...value].map(([key, member]) => `${hclString(key)} = ${literal(member)}\n`).join("")}}`;
    if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
    return typeof value === "string"
      ? hclString(value)
      : value instanceof JsonNumber
        ? value.text
        : String(value ?? '""');
  };
  const blocks = (head: string, bodies: Json): string[] =>
    (Array.isArray(bodies) ? bodies : [bodies]).map((body) => `${head} ${literal(body)}\n`);
  return members(json)
    .flatMap(([name, value]) => {
      if (LABELLED_BLOCKS.has(name))
        return members(value).flatMap(([label, body]) => blocks(`${name} ${hclString(label)}`, body));
      if (name !== "provider_installation") return [`${hclString(name)} = ${literal(value)}\n`];
      return [`${name} {\n`, ...members(value).flatMap(([method, body]) => blocks(method, body)), "}\n"];
    })
    .join("");
}

export function installationMethods({ items }: ConfigFile): HclItem[] {
  return itemsNamed(items, "provider_installation").flatMap(({ body }) => body ?? []);
}

/** The entries of a file's `dev_overrides` blocks. */
export function overrideItems(file: ConfigFile): HclItem[] {
  return itemsNamed(installationMethods(file), "dev_overrides").flatMap(({ body }) => body ?? []);
}

/** The user's `dev_overrides`, as directories by full address. */
export function devOverrides(files: readonly ConfigFile[], flavour: Flavour): Map<string, string> {
  return new Map(
    files.flatMap((file) =>
      overrideItems(file).map(
        ({ keys, text }) => [inFile(file.path, () => fullAddress(keys[0] ?? "", flavour)), text ?? ""] as const,
      ),
    ),
  );
}

export function overrideLines(overrides: Iterable<readonly [string, string]>): string[] {
  return [...overrides].map(([address, directory]) => `${hclString(address)} = ${hclString(directory)}`);
}

/** A `provider_installation` block. With one, core uses only the methods that it lists. */
export function installationBlock(
  overrides: Iterable<readonly [string, string]>,
  methods: readonly string[] = ["direct {}"],
): string {
  const entries = overrideLines(overrides).map((line) => `  ${line}`);
  // Terraform 0.13 objects even to an empty block.
  const lines = [...(entries.length > 0 ? ["dev_overrides {", ...entries, "}"] : []), ...methods];
  return `provider_installation {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

/**
 * One file that says all that the user's files say, with `overrides` as its `dev_overrides`. It has to be
 * one: naming a configuration file stops core from reading any other.
 */
export function mergedConfig(
  files: readonly ConfigFile[],
  overrides: ReadonlyMap<string, string>,
  otherMethods?: readonly string[],
): string {
  const settings = new Map<string, string>();
  const methods: string[] = [];
  for (const file of files) {
    const textOf = ({ start, end }: HclItem): string => file.source.slice(start, end);
    methods.push(
      ...installationMethods(file)
        .filter(({ keys }) => keys[0] !== "dev_overrides")
        .map(textOf),
    );
    for (const item of file.items.filter(({ keys }) => keys[0] !== "provider_installation")) {
      const key = item.body && item.keys.length === 1 ? `${file.path} ${item.start}` : JSON.stringify(item.keys);
      // As in core: the last block for a host wins, and the first of a plain setting.
      if (item.body || !settings.has(key)) settings.set(key, textOf(item));
    }
  }
  return [
    ...settings.values(),
    installationBlock(overrides, otherMethods ?? (methods.length > 0 ? methods : undefined)),
  ].join("\n");
}

/** Where an override leads. Newer cores expand variables in it, with no way to escape a `$`; older ones take it as it is. */
export function overrideDirectory(place: string, env: Environment, cwd: string): string {
  const expanded = resolve(
    cwd,
    place.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, braced, bare) => env[braced ?? bare] ?? ""),
  );
  return existsSync(expanded) ? expanded : resolve(cwd, place);
}

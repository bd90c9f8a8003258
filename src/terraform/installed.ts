/** Finds the provider binaries that `init` installed for a working directory. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { only } from "../collections.js";
import { inFile, isFile, listDirectory, readText } from "../system/files.js";
import { jsonItems, jsonText } from "../values/json.js";
import { itemsNamed, parseHcl } from "./hcl.js";
import { readOptionalJson } from "./optional-file.js";
import { DEFAULT_HOSTS, providerType } from "./provider-address.js";
import type { Workspace } from "./workspace.js";

export interface InstalledProvider {
  readonly address: string;
  readonly binary: string;
  readonly version: string | null;
}

/** A provider's entry in the lock file. */
export interface Lock {
  readonly version: string;
  readonly hashes: readonly string[];
}

/** An installed provider, with the checksums that core holds its package to. */
export interface LockedProvider extends InstalledProvider {
  readonly hashes: readonly string[];
}

export const LOCK_FILE = ".terraform.lock.hcl";

/** Go's names for systems and architectures, where they differ from Node's. */
const GO_NAMES: Readonly<Record<string, string>> = { x64: "amd64", ia32: "386", win32: "windows" };

/** This machine's platform as core writes it, such as `linux_amd64`. */
export const PLATFORM: string = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");

/** Whether a file is called `terraform-provider-TYPE`, alone or followed by `_` or `.` and anything else. */
export function isProviderFileName(name: string, address: string): boolean {
  const prefix = `terraform-provider-${providerType(address)}`;
  return name === prefix || name.startsWith(`${prefix}_`) || name.startsWith(`${prefix}.`);
}

/** The files in a directory that have the provider's name, in order. */
function providerFilesIn(directory: string, address: string): string[] {
  return listDirectory(directory)
    .filter((name) => isProviderFileName(name, address))
    .map((name) => join(directory, name))
    .filter(isFile);
}

/** The file that core would run from a package or override directory, as in `CachedProvider.ExecutableFile`. */
export function providerBinaryIn(directory: string, address: string): string | undefined {
  return providerFilesIn(directory, address)[0];
}

/** The version in a file name such as `terraform-provider-random_v3.6.0_x5`. */
export function versionInName(binary: string): string | null {
  return /_v?(\d+\.\d+\.\d+(?:-[\w.]+?)?)(?:_x\d)?(?:\.exe)?$/.exec(basename(binary))?.[1] ?? null;
}

/** The entries of a lock file, by address. */
export function parseLockFile(source: string): Map<string, Lock> {
  const locks = new Map<string, Lock>();
  for (const { keys, body } of itemsNamed(parseHcl(source), "provider")) {
    const [version] = itemsNamed(body, "version");
    const [hashes] = itemsNamed(body, "hashes");
    locks.set(keys[1] ?? "", { version: version?.text ?? "", hashes: hashes?.list ?? [] });
  }
  return locks;
}

/** The entries of the lock file in a directory. There are none if it has no such file. */
export function readLocks(directory: string): Map<string, Lock> {
  const lockFile = join(directory, LOCK_FILE);
  return isFile(lockFile) ? inFile(lockFile, () => parseLockFile(readText(lockFile))) : new Map();
}

/** Core may run under emulation, and so have another platform than Node. If only one is installed, it is likely core's. */
function likelyPlatform(versionDirectory: string): string {
  // OpenTofu leaves a file PLATFORM.lock beside each package.
  const installed = listDirectory(versionDirectory).filter((name) => !isFile(join(versionDirectory, name)));
  return only(installed) ?? PLATFORM;
}

/** Looks for each provider in `root/ADDRESS/VERSION/PLATFORM`, and leaves out those that are not there. */
function findPackages(root: string, locks: ReadonlyMap<string, Lock>, platform?: string): LockedProvider[] {
  return [...locks].flatMap(([address, lock]) => {
    const directory = join(root, address, lock.version);
    const binary = providerBinaryIn(join(directory, platform ?? likelyPlatform(directory)), address);
    return binary ? [{ ...lock, address, binary }] : [];
  });
}

/**
 * The providers that `init` selected and installed. Those in a plugin cache are linked from the data directory.
 * `platform` is core's own, if that is known.
 */
export function installedProviders({ directory, dataDirectory }: Workspace, platform?: string): LockedProvider[] {
  return findPackages(join(dataDirectory, "providers"), readLocks(directory), platform);
}

/**
 * The providers that Terraform 0.13 or 0.12 installed. These versions have no lock file.
 * `core` is the path of the Terraform binary, and `home` is the user's home directory.
 */
export function legacyProviders(workspace: Workspace, core: string, home: string): LockedProvider[] {
  if (isFile(join(workspace.directory, LOCK_FILE))) return [];
  return providersOfTerraform013(workspace) ?? providersOfTerraform012(workspace, core, home);
}

/** Terraform 0.13 lists its choices in `selections.json`. Returns undefined if there is no such list. */
function providersOfTerraform013({ dataDirectory }: Workspace): LockedProvider[] | undefined {
  const plugins = join(dataDirectory, "plugins");
  const selections = readOptionalJson(join(plugins, "selections.json"));
  if (!(selections instanceof Map)) return undefined;

  const locks = new Map<string, Lock>();
  for (const [address, selection] of selections) {
    const hash = jsonText(selection, "hash");
    locks.set(address, { version: jsonText(selection, "version") ?? "", hashes: hash ? [hash] : [] });
  }
  return findPackages(plugins, locks);
}

/** Terraform 0.12 remembers only the SHA-256 of each binary, and finds it again in its search directories. */
function providersOfTerraform012(workspace: Workspace, core: string, home: string): LockedProvider[] {
  const hashes = readOptionalJson(join(workspace.dataDirectory, "plugins", PLATFORM, "lock.json"));
  if (!(hashes instanceof Map)) return [];

  const directories = legacyPluginDirectories(workspace, core, home);
  const providers: LockedProvider[] = [];
  for (const [name, lockedHash] of hashes) {
    const candidates = directories.flatMap((directory) => providerFilesIn(directory, name));
    const binary = candidates.find((path) => sha256(readFileSync(path)) === lockedHash);
    // A provider from before namespaces existed has `-` as its namespace.
    const address = `${DEFAULT_HOSTS.terraform}/-/${name}`;
    if (binary) providers.push({ address, binary, version: versionInName(binary), hashes: [] });
  }
  return providers;
}

/** Where Terraform 0.12 looks for providers, and where it and 0.13 look for provisioners. */
export function legacyPluginDirectories({ directory, dataDirectory }: Workspace, core: string, home: string): string[] {
  const fromPluginDirOption = jsonItems(readOptionalJson(join(dataDirectory, "plugin_path"))).map(String);
  const userPlugins = join(home, ".terraform.d", "plugins");
  const paths = [
    ...fromPluginDirOption,
    ".",
    dirname(core),
    join("terraform.d", "plugins", PLATFORM),
    join(dataDirectory, "plugins", PLATFORM),
    userPlugins,
    join(userPlugins, PLATFORM),
  ];
  return paths.map((path) => resolve(directory, path));
}

/** Core waits while `tfwire run` loads this file, and only Terraform 0.12 needs a hash, so node:crypto is loaded late. */
function sha256(data: Buffer): string {
  const { hash }: typeof import("node:crypto") = createRequire(import.meta.url)("node:crypto");
  return hash("sha256", data);
}

import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attemptAnything } from "../errors.js";
import { inFile, isFile, listDirectory, readText } from "../system/files.js";
import { type Json, jsonAt, jsonItems, jsonText, parseJson } from "../values/json.js";
import { itemsNamed, parseHcl } from "./hcl.js";
import { DEFAULT_HOSTS, providerType } from "./provider-address.js";
import type { Workspace } from "./workspace.js";

export interface InstalledProvider {
  readonly address: string;
  readonly binary: string;
  readonly version: string | null;
}

const GO_NAMES: Readonly<Record<string, string>> = { x64: "amd64", ia32: "386", win32: "windows" };

/** Such as `linux_amd64`. */
export const PLATFORM: string = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");

export function isProviderFileName(name: string, address: string): boolean {
  const prefix = `terraform-provider-${providerType(address)}`;
  return name.startsWith(prefix) && /^($|[_.])/.test(name.slice(prefix.length));
}

/** The file that core would run from a package or override directory: the first with the provider's name. */
export function providerBinaryIn(directory: string, address: string): string | undefined {
  return listDirectory(directory)
    .filter((name) => isProviderFileName(name, address))
    .map((name) => join(directory, name))
    .find(isFile);
}

/** The version in a name such as `terraform-provider-random_v3.6.0_x5`. */
export function versionInName(binary: string): string | null {
  return /_v?(\d+\.\d+\.\d+(?:-[\w.]+?)?)(?:_x\d)?(?:\.exe)?$/.exec(basename(binary))?.[1] ?? null;
}

export function parseLockFile(source: string): Map<string, string> {
  return new Map(
    itemsNamed(parseHcl(source), "provider").map(({ keys, body }) => [
      keys[1] ?? "",
      itemsNamed(body, "version")[0]?.text ?? "",
    ]),
  );
}

function inPackages(root: string, versions: Iterable<readonly [string, string]>): InstalledProvider[] {
  return [...versions].flatMap(([address, version]) => {
    const directory = join(root, address, version);
    // Core may run under emulation, and so have another platform than Node.
    const platforms = listDirectory(directory);
    const binary = providerBinaryIn(join(directory, platforms.length === 1 ? (platforms[0] ?? "") : PLATFORM), address);
    return binary ? [{ address, binary, version }] : [];
  });
}

/** The providers that `init` selected and installed. Those in a plugin cache are linked from here. */
export function installedProviders({ directory, dataDirectory }: Workspace): InstalledProvider[] {
  const lockFile = join(directory, ".terraform.lock.hcl");
  if (!isFile(lockFile)) return [];
  return inPackages(
    join(dataDirectory, "providers"),
    inFile(lockFile, () => parseLockFile(readText(lockFile))),
  );
}

/** The same for Terraform 0.13 and 0.12, which have no lock file. */
export function legacyProviders(
  { directory, dataDirectory }: Workspace,
  core: string,
  home: string,
): InstalledProvider[] {
  if (isFile(join(directory, ".terraform.lock.hcl"))) return [];
  const plugins = join(dataDirectory, "plugins");
  const read = (...path: string[]): Json | undefined => attemptAnything(() => parseJson(readText(join(...path))));
  const selections = read(plugins, "selections.json");
  if (selections instanceof Map) {
    return inPackages(
      plugins,
      [...selections.keys()].map((address) => [address, jsonText(jsonAt(selections, address), "version") ?? ""]),
    );
  }

  // 0.12 remembers only each binary's SHA-256, and finds it again among its search directories.
  const hashes = read(plugins, PLATFORM, "lock.json");
  const userPlugins = join(home, ".terraform.d", "plugins");
  const usual = [
    ".",
    dirname(core),
    join("terraform.d", "plugins", PLATFORM),
    join(plugins, PLATFORM),
    userPlugins,
    join(userPlugins, PLATFORM),
  ];
  const places = [...jsonItems(read(dataDirectory, "plugin_path")).map(String), ...usual].map((place) =>
    resolve(directory, place),
  );
  return [...(hashes instanceof Map ? hashes : [])].flatMap(([name, sha256]) => {
    const binary = places
      .flatMap((place) =>
        listDirectory(place)
          .filter((file) => isProviderFileName(file, name))
          .map((file) => join(place, file)),
      )
      .find((path) => isFile(path) && hash("sha256", readFileSync(path)) === sha256);
    return binary ? [{ address: `${DEFAULT_HOSTS.terraform}/-/${name}`, binary, version: versionInName(binary) }] : [];
  });
}

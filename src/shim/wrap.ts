/** Writes standing shims, which record plain `terraform` commands until they are removed. */
import { hash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unique } from "../collections.js";
import { reasonOf, TfwireError } from "../errors.js";
import { ensureRecordingDirectory } from "../store/location.js";
import { storeError } from "../store/store-error.js";
import { isExecutable, isFile, readText } from "../system/files.js";
import { userDataDirectory } from "../system/user-directories.js";
import { devOverrides, overrideDirectory, readCliConfig } from "../terraform/cli-config.js";
import { type InstalledProvider, installedProviders, providerBinaryIn, versionInName } from "../terraform/installed.js";
import { type Flavour, fullAddress, isProviderNamed, isProvisioner } from "../terraform/provider-address.js";
import { workspaceOf } from "../terraform/workspace.js";
import { standingShimScript } from "./script.js";
import { unwrap } from "./unwrap.js";
import { addToCliConfig } from "./wrap-config.js";
import {
  entriesDirectory,
  entryName,
  entryOf,
  overriddenBuild,
  readWrapRecord,
  shimName,
  type WrapRecord,
  wrapRecordPath,
} from "./wrap-record.js";

export interface WrapOptions {
  /** A provider's address, or `provisioner/NAME`. */
  readonly name: string;
  readonly binary?: string;
  readonly directory?: string;
  readonly recording: string;
  /** Whether to edit the CLI configuration. */
  readonly write: boolean;
  readonly flavour: Flavour;
}

type WrappedBuild = InstalledProvider & Pick<WrapRecord, "followsLockFile">;

const CHOOSE_DIRECTORY = "Choose another directory with --dir.";

/** The builds in the user's own `dev_overrides`. An earlier standing shim counts only if it took the place of one. */
export function usersOwnBuilds(flavour: Flavour): InstalledProvider[] {
  return [...devOverrides(readCliConfig(flavour, process.env, process.cwd()), flavour)].flatMap(
    ([address, written]) => {
      const directory = overrideDirectory(written, process.env, process.cwd());
      const shim = readWrapRecord(directory, address);
      const isUsersOwn = shim === undefined || Boolean(shim.config?.edit.replaced);
      return (isUsersOwn && overriddenBuild(address, directory)) || [];
    },
  );
}

/** The binary that the user gave, here or in their own `dev_overrides`. Otherwise each directory's lock file chooses. */
function findBuild({ name, binary, flavour }: WrapOptions): WrappedBuild {
  const given = binary ? { binary: resolve(binary), version: versionInName(binary) } : undefined;
  if (isProvisioner(name) && given) return { address: name, ...given };

  const overridden = usersOwnBuilds(flavour);
  const installed = installedProviders(workspaceOf([flavour], process.cwd(), process.env));
  const named = [...installed, ...overridden].find(({ address }) => isProviderNamed(address, name));
  if (given) return { address: named?.address ?? fullAddress(name, flavour), ...given };
  if (!named) {
    const hint = `Run \`${flavour} init\` first, or give the binary: tfwire wrap ${name} PATH`;
    throw new TfwireError(`${name} is not installed here`, hint);
  }
  const chosen = overridden.find(({ address }) => address === named.address);
  const { address, version, binary: path } = chosen ?? named;
  return { address, version, binary: realpathSync(path), followsLockFile: chosen === undefined };
}

/** A provider can have several shims, for different CLI configurations. `path` tells them apart. */
function entryFor(address: string, path: string): string {
  return join(entriesDirectory(), `${entryName(address)}-${hash("sha256", path).slice(0, 8)}`);
}

/** A file in `directory` that core would take for the plugin. */
function existingPlugin(directory: string, address: string): string | undefined {
  const sameName = join(directory, shimName(address));
  if (isFile(sameName)) return sameName;
  return isProvisioner(address) ? undefined : providerBinaryIn(directory, address);
}

/** The shims of one recording share a recorder's directory under /tmp. No other user can guess its name, and take it. */
function directoryKey(recording: string): string {
  const secretFile = join(userDataDirectory(), "shim-key");
  if (!existsSync(secretFile)) writeFileSync(secretFile, randomBytes(16).toString("hex"), { mode: 0o600 });
  return hash("sha256", readText(secretFile) + recording).slice(0, 12);
}

/** Removes the shim that the CLI configuration names now, so that `unwrap` never puts its entry back. */
function unwrapConfiguredShim(address: string, flavour: Flavour): void {
  const directory = devOverrides(readCliConfig(flavour, process.env, process.cwd()), flavour).get(address);
  const record = directory === undefined ? undefined : readWrapRecord(directory, address);
  if (record?.config) unwrap(record);
}

/** A shim records only for as long as this directory exists. */
function prepareRecording(recording: string): void {
  try {
    ensureRecordingDirectory(dirname(recording));
  } catch (error) {
    throw storeError(recording, error);
  }
}

/** Writes a shim and its records, or writes them again with other settings. */
export function writeStandingShim(record: WrapRecord): void {
  const { address, directory, recording } = record;
  const entry = entryOf(record);
  try {
    mkdirSync(entry, { recursive: true, mode: 0o700 });
    mkdirSync(directory, { recursive: true });
    const script = standingShimScript(record, directoryKey(recording));
    writeFileSync(join(directory, shimName(address)), script, { mode: 0o755 });
    for (const each of [directory, entry]) {
      writeFileSync(wrapRecordPath(each, address), JSON.stringify(record), { mode: 0o600 });
    }
  } catch (cause) {
    const places = unique([directory, entry]).join(" and ");
    const hint = "XDG_DATA_HOME and --dir choose other directories.";
    throw new TfwireError(`cannot write the shim's files in ${places}: ${reasonOf(cause)}`, hint, { cause });
  }
}

export function wrap(options: WrapOptions): WrapRecord {
  const { recording, flavour } = options;
  const build = findBuild(options);
  const { address, binary } = build;
  if (!isExecutable(binary)) throw new TfwireError(`${binary} is not an executable file`);
  // Core finds provisioners in the working directory, with no configuration.
  const given = options.directory ?? (isProvisioner(address) ? "." : undefined);
  const entry = entryFor(address, given === undefined ? recording : resolve(given));
  const directory = resolve(given ?? entry);
  if (directory.includes("$") && !isProvisioner(address)) {
    throw new TfwireError(`core would take the $ in ${directory} for a variable`, CHOOSE_DIRECTORY);
  }
  const earlier = readWrapRecord(directory, address);
  const existing = existingPlugin(directory, address);
  if (existing && !earlier) throw new TfwireError(`${existing} is in the way of the shim`, CHOOSE_DIRECTORY);
  if (binary === existing) throw new TfwireError(`${binary} is the shim itself`, "Give the real binary.");

  prepareRecording(recording);
  const needsOverride = options.write && !isProvisioner(address) && !earlier?.config;
  if (needsOverride) unwrapConfiguredShim(address, flavour);
  const record: WrapRecord = { ...build, recording, directory, entry, config: earlier?.config };
  // The shim comes first, so that the configuration never names one that is not there.
  writeStandingShim(record);
  if (!needsOverride) return record;
  const configured = { ...record, config: addToCliConfig(address, directory, flavour) };
  writeStandingShim(configured);
  return configured;
}

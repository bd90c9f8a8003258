/** Standing shims, which record plain `terraform` commands until they are removed. */
import { hash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt, TfwireError } from "../errors.js";
import { cacheDirectory } from "../plugin/install.js";
import { ensureRecordingDirectory } from "../store/location.js";
import { tryOrLog } from "../system/debug.js";
import { isExecutable, isFile, listDirectory, readText } from "../system/files.js";
import { entryPoint } from "../system/package-file.js";
import { devOverrides, overrideDirectory, readCliConfig } from "../terraform/cli-config.js";
import { type InstalledProvider, installedProviders, providerBinaryIn, versionInName } from "../terraform/installed.js";
import { type Flavour, fullAddress, isProviderNamed, isProvisioner } from "../terraform/provider-address.js";
import { workspaceOf } from "../terraform/workspace.js";
import { type RecorderSettings, shimScript } from "./script.js";
import { addToCliConfig, removeFromCliConfig } from "./wrap-config.js";
import {
  overriddenBuild,
  readWrapRecord,
  STANDING_SESSION_KEY,
  shimName,
  type WrapRecord,
  wrapRecordPath,
  wrapRecordsIn,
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

const CHOOSE_DIRECTORY = "Choose another directory with --dir.";

/** The directory beside a recording that has an entry for each of its standing shims, wherever the shim itself is. */
function shimsDirectory(recording: string): string {
  return join(dirname(recording), "shims");
}

function shimsEntry(recording: string, address: string): string {
  return join(shimsDirectory(recording), address.replace(/[/:]/g, "_"));
}

function userOverrides(flavour: Flavour): Map<string, string> {
  return devOverrides(readCliConfig(flavour, process.env, process.cwd()), flavour);
}

/** The binary that the user gave, or else the one that core would use here now. */
function findBuild({ name, binary, flavour }: WrapOptions): InstalledProvider {
  const given = binary ? { binary: resolve(binary), version: versionInName(binary) } : undefined;
  if (isProvisioner(name) && given) return { address: name, ...given };

  const overridden = [...userOverrides(flavour)].flatMap(
    ([address, directory]) => overriddenBuild(address, overrideDirectory(directory, process.env, process.cwd())) ?? [],
  );
  const installed = installedProviders(workspaceOf([flavour], process.cwd(), process.env));
  const named = [...installed, ...overridden].find(({ address }) => isProviderNamed(address, name));
  const inUse = overridden.find(({ address }) => address === named?.address) ?? named;
  if (given) return { address: inUse?.address ?? fullAddress(name, flavour), ...given };
  // The path under .terraform may be a link, which the next `init -upgrade` removes.
  if (inUse) return { ...inUse, binary: realpathSync(inUse.binary) };
  throw new TfwireError(
    `${name} is not installed here`,
    `Run \`${flavour} init\` first, or give the binary: tfwire wrap ${name} PATH`,
  );
}

/** Core expands a `$` in an override's path as a variable, so the path must not have one. */
function chooseShimDirectory(address: string, { directory, recording }: WrapOptions): string {
  // Core finds provisioners in the working directory, with no configuration.
  if (isProvisioner(address)) return resolve(directory ?? ".");
  const entry = shimsEntry(recording, address);
  const inCache = join(cacheDirectory(), `shim-${hash("sha256", entry).slice(0, 12)}`);
  const chosen = resolve(directory ?? (entry.includes("$") ? inCache : entry));
  if (chosen.includes("$"))
    throw new TfwireError(`core would take the $ in ${chosen} for a variable`, CHOOSE_DIRECTORY);
  return chosen;
}

/** A file in `directory` that core would take for the plugin. */
function existingPlugin(directory: string, address: string): string | undefined {
  const sameName = join(directory, shimName(address));
  if (isFile(sameName)) return sameName;
  return isProvisioner(address) ? undefined : providerBinaryIn(directory, address);
}

function recorderSettings(recording: string): RecorderSettings {
  // The key is part of a directory's name under /tmp. It is random so that no other user can take that name first.
  const keyFile = join(shimsDirectory(recording), `.key-${basename(recording)}`);
  if (!existsSync(keyFile)) writeFileSync(keyFile, randomBytes(6).toString("hex"), { mode: 0o600 });
  const key = readText(keyFile).replace(/\W/g, "");
  return { dir: "", node: process.execPath, main: entryPoint("wrap-main.js"), recording, key };
}

export function wrap(options: WrapOptions): WrapRecord {
  const { recording, flavour } = options;
  const build = findBuild(options);
  const { address, binary } = build;
  if (!isExecutable(binary)) throw new TfwireError(`${binary} is not an executable file`);
  const directory = chooseShimDirectory(address, options);
  const shim = join(directory, shimName(address));
  const earlier = readWrapRecord(directory, address);
  const existing = existingPlugin(directory, address);
  if (existing && !earlier) throw new TfwireError(`${existing} is in the way of the shim`, CHOOSE_DIRECTORY);
  if (binary === shim) throw new TfwireError(`${binary} is the shim itself`, "Give the real binary.");

  const entry = shimsEntry(recording, address);
  ensureRecordingDirectory(dirname(recording));
  mkdirSync(entry, { recursive: true, mode: 0o700 });
  mkdirSync(directory, { recursive: true });
  const needsOverride = options.write && !isProvisioner(address);
  const config = earlier?.config ?? (needsOverride ? addToCliConfig(address, directory, flavour) : undefined);
  writeFileSync(shim, shimScript(build, STANDING_SESSION_KEY, recorderSettings(recording)), { mode: 0o755 });

  const record: WrapRecord = { address, binary, version: build.version, recording, directory, config };
  for (const each of [directory, entry]) {
    writeFileSync(wrapRecordPath(each, address), JSON.stringify(record), { mode: 0o600 });
  }
  return record;
}

/** The directories that a recording's entries, and the CLI configuration, lead to. */
function knownShimDirectories(recording: string, flavour: Flavour): string[] {
  const parent = shimsDirectory(recording);
  const entries = listDirectory(parent).map((name) => join(parent, name));
  // `unwrap` must work even when the CLI configuration is broken.
  const overrides = tryOrLog("read the CLI configuration", () => userOverrides(flavour));
  return [...entries, ...(overrides?.values() ?? [])];
}

/** The standing shims in `directory` or, without one, all that can be found from the recording. */
export function standingShims(recording: string, flavour: Flavour, directory?: string): WrapRecord[] {
  const records = (directory ? [directory] : knownShimDirectories(recording, flavour)).flatMap(wrapRecordsIn);
  const distinct = new Map(records.map((record) => [join(record.directory, record.address), record]));
  return [...distinct.values()];
}

/** Returns whether an entry was taken out of the CLI configuration. */
export function unwrap({ address, directory, recording, config }: WrapRecord): boolean {
  const wasRestored = config !== undefined && removeFromCliConfig(config, directory);
  const entry = shimsEntry(recording, address);
  const files = [
    join(directory, shimName(address)),
    wrapRecordPath(directory, address),
    wrapRecordPath(entry, address),
  ];
  for (const file of files) rmSync(file, { force: true });
  attempt(["ENOENT", "ENOTEMPTY"], () => rmdirSync(entry));
  return wasRestored;
}

/** Finds standing shims, from any directory, and removes them. */
import { existsSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../errors.js";
import { tryOrLog } from "../system/debug.js";
import { listDirectory } from "../system/files.js";
import { type ConfigFile, devOverrides, readCliConfig } from "../terraform/cli-config.js";
import { insertedEntry } from "../terraform/cli-config-edit.js";
import type { Flavour } from "../terraform/provider-address.js";
import { impliedInstallationMethods } from "./implied-mirrors.js";
import { removeFromCliConfig } from "./wrap-config.js";
import {
  entriesDirectory,
  entryOf,
  releasedEntry,
  shimName,
  type WrapRecord,
  wrapRecordPath,
  wrapRecordsIn,
} from "./wrap-record.js";

/** An entry of `dev_overrides` in one of the user's files. */
interface Override {
  readonly address: string;
  readonly directory: string;
  readonly file: ConfigFile;
}

const FLAVOURS: readonly Flavour[] = ["terraform", "tofu"];

/** The overrides in the configuration of either CLI. `unwrap` must work even when one of those is broken. */
function configuredOverrides(): Override[] {
  const overridesOf = (flavour: Flavour): Override[] =>
    readCliConfig(flavour, process.env, process.cwd()).flatMap((file) =>
      [...devOverrides([file], flavour)].map(([address, directory]) => ({ address, directory, file })),
    );
  return FLAVOURS.flatMap((flavour) => tryOrLog("read the CLI configuration", () => overridesOf(flavour)) ?? []);
}

/**
 * A record for an override whose shim has been deleted, together with the real record. The directory's name shows that
 * it was ours: the first release kept shims in `.tfwire/shims`.
 */
function recordOfDeletedShim({ address, directory, file }: Override): WrapRecord[] {
  const recording = join(dirname(dirname(directory)), "recording.db");
  const wasOurs = dirname(directory) === entriesDirectory() || directory === releasedEntry(recording, address);
  if (!wasOurs || existsSync(directory) || file.isJson) return [];
  const edit = { inserted: insertedEntry(file.source, address, directory), replaced: "" };
  const config = { path: file.path, edit, methods: impliedInstallationMethods() };
  return [{ address, binary: "", version: null, recording, directory, entry: directory, config }];
}

function subdirectoriesOf(parent: string): string[] {
  return listDirectory(parent).map((name) => join(parent, name));
}

function distinct(records: readonly WrapRecord[]): WrapRecord[] {
  return [...new Map(records.map((record) => [join(record.directory, record.address), record])).values()];
}

/** This user's standing shims. Those of the first release are found beside `recording`, or through their overrides. */
export function standingShims(recording: string): WrapRecord[] {
  const overrides = configuredOverrides();
  const entries = [entriesDirectory(), dirname(releasedEntry(recording, "any"))].flatMap(subdirectoriesOf);
  const records = [...entries, ...overrides.map(({ directory }) => directory)].flatMap(wrapRecordsIn);
  return distinct([...overrides.flatMap(recordOfDeletedShim), ...records]);
}

/** The user's file that still overrides a provider with the directory of this shim, if there is one. */
export function configNaming({ address, directory }: WrapRecord): string | undefined {
  return configuredOverrides().find((each) => each.address === address && each.directory === directory)?.file.path;
}

/** Returns whether an entry was taken out of the CLI configuration. */
export function unwrap(record: WrapRecord): boolean {
  const { address, directory, config } = record;
  const wasRestored = config !== undefined && removeFromCliConfig(config, directory);
  const entry = entryOf(record);
  const files = [
    join(directory, shimName(address)),
    wrapRecordPath(directory, address),
    wrapRecordPath(entry, address),
  ];
  for (const file of files) rmSync(file, { force: true });
  attempt(["ENOENT", "ENOTEMPTY"], () => rmdirSync(entry));
  return wasRestored;
}

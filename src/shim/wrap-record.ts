/** The file that `wrap` leaves beside a standing shim. It tells `unwrap` what to undo, and `run` what the shim hides. */
import { dirname, join } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { isFile, listDirectory, readText } from "../system/files.js";
import { userDataDirectory } from "../system/user-directories.js";
import type { Edit } from "../terraform/cli-config-edit.js";
import { type InstalledProvider, providerBinaryIn, versionInName } from "../terraform/installed.js";
import { isProvisioner, providerType } from "../terraform/provider-address.js";

/** What `wrap --write` changed in a CLI configuration. */
export interface ConfigEdit {
  readonly path: string;
  readonly edit: Edit;
  /** The installation methods that were written if a `provider_installation` block had to be added. */
  readonly methods: readonly string[];
}

export interface WrapRecord extends InstalledProvider {
  /** Whether the shim runs the build that the calling directory's lock file names. `binary` is then just an example. */
  readonly followsLockFile?: boolean;
  /** The directory that lists the shim for `unwrap`. The first release kept that beside the recording, and left this out. */
  readonly entry?: string;
  readonly recording: string;
  /** The shim's directory. */
  readonly directory: string;
  readonly config?: ConfigEdit;
}

/** The `tfwire_session` of every standing shim, whose recorder has only that one session. Released shims have it too. */
export const STANDING_SESSION_KEY = "standing";

export function shimName(address: string): string {
  return `terraform-${isProvisioner(address) ? "provisioner" : "provider"}-${providerType(address)}`;
}

/** Holds a directory for each standing shim, with a copy of its record. By default the shim is there too. */
export function entriesDirectory(): string {
  return join(userDataDirectory(), "shims");
}

export function entryName(address: string): string {
  return address.replace(/[/:]/g, "_");
}

/** Where the first release listed a shim. */
export function releasedEntry(recording: string, address: string): string {
  return join(dirname(recording), "shims", entryName(address));
}

export function entryOf({ entry, recording, address }: WrapRecord): string {
  return entry ?? releasedEntry(recording, address);
}

/** The name starts with a dot, so that core never takes the file for the plugin. */
export function wrapRecordPath(directory: string, address: string): string {
  return join(directory, `.${shimName(address)}.tfwire.json`);
}

function readRecordFile(path: string): WrapRecord | undefined {
  if (!isFile(path)) return undefined;
  return tryOrLog(`read ${path}`, (): WrapRecord => JSON.parse(readText(path)));
}

export function readWrapRecord(directory: string, address: string): WrapRecord | undefined {
  return readRecordFile(wrapRecordPath(directory, address));
}

export function wrapRecordsIn(directory: string): WrapRecord[] {
  const names = listDirectory(directory).filter(
    (name) => name.startsWith(".terraform-") && name.endsWith(".tfwire.json"),
  );
  return names.flatMap((name) => readRecordFile(join(directory, name)) ?? []);
}

/** The build in an override directory. For a standing shim it is the real binary, which must not be recorded twice. */
export function overriddenBuild(address: string, directory: string): InstalledProvider | undefined {
  const wrapped = readWrapRecord(directory, address);
  const binary = wrapped?.binary ?? providerBinaryIn(directory, address);
  return binary ? { address, binary, version: wrapped?.version ?? versionInName(binary) } : undefined;
}

import { join } from "node:path";
import { attemptAnything } from "../errors.js";
import { readText } from "../system/files.js";
import type { Edit } from "../terraform/cli-config-edit.js";
import { type InstalledProvider, providerBinaryIn, versionInName } from "../terraform/installed.js";
import { isProvisioner, providerType } from "../terraform/provider-address.js";

/** What `wrap` did, kept beside the shim so that `unwrap` can undo it. */
export interface WrapRecord {
  readonly address: string;
  readonly binary: string;
  readonly version: string | null;
  readonly recording: string;
  /** The shim's directory. */
  readonly directory: string;
  /** Set when `--write` edited a CLI configuration. */
  readonly config?: { readonly path: string; readonly edit: Edit; readonly methods: readonly string[] };
}

export function shimName(address: string): string {
  return `terraform-${isProvisioner(address) ? "provisioner" : "provider"}-${providerType(address)}`;
}

/** The name starts with a dot, so that core never takes it for the plugin. */
export function wrapRecordPath(directory: string, address: string): string {
  return join(directory, `.${shimName(address)}.tfwire.json`);
}

export function readWrapRecord(directory: string, address: string): WrapRecord | undefined {
  return attemptAnything((): WrapRecord => JSON.parse(readText(wrapRecordPath(directory, address))));
}

/** A standing shim's recorder has only the one session. */
export const STANDING_SESSION = "standing";

/** `run` sets this to `DIRECTORY/TOKEN`, so that a provisioner's standing shim joins its session. */
export const SESSION_VARIABLE = "TFWIRE_SESSION";

/** The build in an override directory. Behind a standing shim that is the real one, or it would be recorded twice. */
export function overriddenBuild(address: string, directory: string): InstalledProvider[] {
  const wrapped = readWrapRecord(directory, address);
  const binary = wrapped?.binary ?? providerBinaryIn(directory, address);
  return binary ? [{ address, binary, version: wrapped?.version ?? versionInName(binary) }] : [];
}

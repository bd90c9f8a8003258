import { existsSync, statSync } from "node:fs";
import { attempt, reasonOf, TfwireError } from "../errors.js";
import type { Recording } from "../model/recording.js";
import { MaskedRecording } from "../secrets/masked-recording.js";
import { Masker } from "../secrets/masker.js";
import { type NamedSecrets, SecretSet } from "../secrets/secret-set.js";
import { openForReading, storeError } from "../store/database.js";
import { type Progress, updateIndex } from "../store/indexer.js";
import { addSnapshot } from "../store/maintenance.js";
import { StoredRecording } from "../store/stored-recording.js";
import { WireContents } from "../store/wire-contents.js";
import { readBytes, readHead } from "../terraform/files.js";
import { readSnapshot } from "../terraform/snapshot.js";

export interface OpenOptions {
  /** Show secrets. */
  readonly reveal?: boolean;
  readonly secrets?: NamedSecrets;
  /** State and plan files to take addresses and sensitivity marks from. A recording keeps what they say. */
  readonly files?: readonly string[];
  readonly onProgress?: Progress;
}

/** By content, since a fixture may have any name.  */
export function isSqliteFile(path: string): boolean {
  try {
    return readHead(path, 16).toString("latin1") === "SQLite format 3\0";
  } catch (cause) {
    throw new TfwireError(`cannot read ${path}: ${reasonOf(cause)}`, undefined, { cause });
  }
}

/** Opens a recording or a fixture as it is, without bringing its index up to date. */
export async function openStored(path: string): Promise<StoredRecording> {
  if (!existsSync(path) || attempt(() => statSync(path).size) === 0)
    throw new TfwireError(
      `nothing has been recorded in ${path}`,
      "Record something with: tfwire run -- terraform plan",
    );
  if (!isSqliteFile(path)) return (await import("./fixture-recording.js")).openFixture(path);
  const db = openForReading(path);
  try {
    return new StoredRecording(db, path, "recording", new WireContents(db));
  } catch (error) {
    db.close();
    throw storeError(path, error);
  }
}

/** A view of a recording with the secrets that its index has now masked. */
export function maskRecording(stored: StoredRecording, named?: NamedSecrets): MaskedRecording {
  return new MaskedRecording(
    stored,
    new Masker(new SecretSet(stored.secrets(), named, stored.contents.firstFreeSecret)),
  );
}

export async function openIndexed(
  path: string,
  { files = [], onProgress }: OpenOptions = {},
): Promise<StoredRecording> {
  const snapshots = await Promise.all(files.map((file) => readSnapshot(file, readBytes(file))));
  const stored = await openStored(path);
  try {
    for (const snapshot of snapshots) addSnapshot(stored, snapshot);
    updateIndex(stored, onProgress);
    return stored;
  } catch (error) {
    stored.close();
    throw storeError(path, error);
  }
}

/** Opens a recording or a fixture, with stories and findings up to date. Close it when done. */
export async function openRecording(path: string, options: OpenOptions = {}): Promise<Recording> {
  const stored = await openIndexed(path, options);
  return options.reveal ? stored : maskRecording(stored, options.secrets);
}

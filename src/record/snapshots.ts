import type { Snapshot } from "../model/records.js";
import { type PackedSnapshot, packSnapshot } from "../store/snapshots.js";
import type { SessionWriter } from "../store/writer.js";
import { runInChild } from "../system/child-task.js";
import { logFailure } from "../system/debug.js";
import { readSnapshot } from "../terraform/snapshot.js";
import type { CoreFile } from "./core-files.js";

/** Parsing takes twenty times a file's size in memory and holds up traffic, so a child process parses larger files. */
const MAX_IN_PROCESS_BYTES = 512 * 1024;

/** A file that a command starts from, or that it has left. */
interface FileAtMoment extends CoreFile {
  readonly moment: Snapshot["moment"];
}

/** Undefined for a file that cannot be parsed, such as an encrypted one. `export` warns that its marks are missing. */
export function packCoreFile({ path, data, moment }: FileAtMoment): Promise<PackedSnapshot | undefined> {
  return readSnapshot(path, data).then((contents) => packSnapshot(contents, moment), logFailure(`parse ${path}`));
}

function packInChildProcess(file: FileAtMoment): Promise<PackedSnapshot | undefined> {
  return runInChild("pack-file-main.js", file);
}

/** Stores the resources in a session's state and plan files. A file that has not changed is parsed only once. */
export class SnapshotSaver {
  private readonly parsed: { readonly data: Buffer; readonly packed: PackedSnapshot }[] = [];
  private saved: Promise<void> = Promise.resolve();

  constructor(private readonly session: SessionWriter) {}

  /** Resolves when these files, and those of earlier calls, are queued for writing. */
  save(moment: Snapshot["moment"], files: readonly CoreFile[]): Promise<void> {
    for (const file of files) this.saved = this.saved.then(() => this.saveFile(moment, file));
    return this.saved;
  }

  private async saveFile(moment: Snapshot["moment"], file: CoreFile): Promise<void> {
    const unchanged = this.parsed.find(({ data }) => data.equals(file.data));
    const pack = file.data.length > MAX_IN_PROCESS_BYTES ? packInChildProcess : packCoreFile;
    const packed = unchanged?.packed ?? (await pack({ ...file, moment }));
    if (!packed) return;
    this.parsed.push({ data: file.data, packed });
    this.session.snapshot(moment, packed);
  }
}

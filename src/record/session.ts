import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { withoutVariables } from "../model/command-line.js";
import type { Exit, Snapshot } from "../model/records.js";
import type { PackedSnapshot } from "../store/snapshots.js";
import type { WriteQueue } from "../store/write-queue.js";
import { SessionWriter } from "../store/writer.js";
import { now } from "../system/timers.js";
import type { Workspace } from "../terraform/workspace.js";
import { type CoreFile, readCoreFiles } from "./core-files.js";
import { packFile } from "./pack-file.js";

/** What is known of a core command when it starts. */
export interface SessionStart {
  readonly run: string | null;
  readonly command: readonly string[];
  /** The binary, for asking its version. */
  readonly core: string | undefined;
  readonly workspace: Workspace;
  readonly files: readonly CoreFile[];
  readonly startedAt: number;
}

async function askVersion(core: string): Promise<string | undefined> {
  const env = { ...process.env, CHECKPOINT_DISABLE: "1", TF_LOG: "", TF_LOG_PATH: "", TF_LOG_CORE: "" };
  const { stdout } = await promisify(execFile)(core, ["version"], { env, timeout: 5000 }).catch(() => ({ stdout: "" }));
  return /^(?:Terraform|OpenTofu) v(\S+)/m.exec(stdout)?.[1];
}

/** One core command's session, with what its state and plan files said before and after. */
export class CoreSession {
  readonly writer: SessionWriter;
  private readonly before: Promise<unknown>;
  private readonly parsed = new Map<CoreFile, PackedSnapshot>();

  constructor(
    queue: WriteQueue,
    private readonly start: SessionStart,
  ) {
    const { run, command, workspace, files, startedAt } = start;
    this.writer = new SessionWriter(
      queue,
      { run, command: withoutVariables(command), directory: workspace.directory, workspace: workspace.name },
      startedAt,
    );
    this.before = this.keep("start", files);
  }

  async end(exit: Exit, endedAt: number = now()): Promise<void> {
    const { core, workspace, startedAt } = this.start;
    const files = readCoreFiles(workspace, "end", startedAt);
    await this.before;
    await this.keep("end", files);
    // Core names its version when it configures a provider, which `validate` never does.
    const version = !this.writer.coreVersion && core && (await askVersion(core));
    if (version) this.writer.setCoreVersion(version);
    this.writer.end(exit, endedAt);
  }

  private async keep(moment: Snapshot["moment"], files: readonly CoreFile[]): Promise<void> {
    for (const file of files) {
      const unchanged = [...this.parsed].find(([{ data }]) => data.equals(file.data))?.[1];
      const packed = unchanged ?? (await packFile(file));
      if (!packed) continue;
      this.parsed.set(file, packed);
      this.writer.snapshot(moment, packed);
    }
  }
}

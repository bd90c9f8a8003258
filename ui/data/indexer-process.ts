/** The child process that indexes a recording, so that the UI stays responsive meanwhile. */
import { type ChildProcess, fork } from "node:child_process";
import { reasonOf } from "../../src/errors.js";
import { packageFile } from "../../src/system/package-file.js";

/** What the indexing process tells the UI. */
export type IndexerMessage =
  | { readonly kind: "progress"; readonly done: number; readonly total: number }
  | { readonly kind: "indexed" | "analysed" }
  /** The index cannot be written to the file, as on a full disk. */
  | { readonly kind: "unwritable" }
  | { readonly kind: "failed"; readonly reason: string };

/** The process ends by itself once the index is current and no session is live. */
export class IndexerProcess {
  private child: ChildProcess | undefined;

  constructor(
    private readonly path: string,
    private readonly onMessage: (message: IndexerMessage) => void,
  ) {}

  /** Does nothing if the process is running. */
  start(): void {
    if (this.child) return;
    // Node would spend time loading these certificates at start-up, and the indexer makes no connections.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: "" };
    const child = fork(packageFile("dist/src/bin/indexer-main.js"), [this.path], {
      env,
      // In its own process group, it does not get the SIGINT that is meant for the user's command.
      detached: true,
      stdio: "ignore",
      // A small young generation in V8's heap keeps its memory use down.
      execArgv: ["--max-semi-space-size=2"],
    });
    this.child = child;
    child.on("error", (error) => this.onMessage({ kind: "failed", reason: reasonOf(error) }));
    child.on("exit", (code, signal) => {
      this.child = undefined;
      if (code !== 0 && !child.killed)
        this.onMessage({ kind: "failed", reason: `indexing stopped (${signal ?? code})` });
    });
    child.on("message", (message: IndexerMessage) => {
      if (!child.killed) this.onMessage(message);
    });
  }

  stop(): void {
    this.child?.kill();
  }
}

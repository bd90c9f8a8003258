import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { tryOrLog } from "../system/debug.js";
import { listDirectory, readText } from "../system/files.js";
import { removeDirectory } from "../system/private-directory.js";
import { sendSignal, whenExited } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV } from "../system/shell.js";

/**
 * The script waits for the end of its input, which comes however this process ends. It then kills the providers that
 * are left. It removes the directory only after the user's command has ended, since that may still need the shims.
 * It tries twice, for the reason that `removeDirectory` gives.
 */
const SCRIPT = `
read -r _
: >"$1/gone"
for file in "$1"/*.provider; do read -r pid <"$file" && kill -KILL "$pid"; done
while kill -0 "$2"; do sleep 0.1; done
rm -rf "$1" || rm -rf "$1"
`;

/** Makes sure that a private directory and its providers do not outlive this process, even after SIGKILL. */
export class CleanUpProcess {
  private child: ChildProcess | undefined;
  private exited: Promise<void> | undefined;

  constructor(private readonly directory: string) {}

  /** If this process is killed from now on, the directory is removed once the process `commandPid` has ended. */
  start(commandPid: number | undefined): void {
    // It is detached so that signals for the user's command do not reach it.
    this.child = spawn("/bin/sh", ["-c", SCRIPT, "tfwire-clean-up", this.directory, String(commandPid ?? "")], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: SYSTEM_TOOLS_ENV,
    });
    this.exited = whenExited(this.child);
  }

  /** Cleans up now, in this process, because the user would wait longer for the script. */
  async close(): Promise<void> {
    this.killProviders();
    tryOrLog(`remove ${this.directory}`, () => removeDirectory(this.directory));
    this.child?.kill();
    await this.exited;
  }

  /** A provider is left if core was killed during its launch, and its shim reported too late for the recorder. */
  private killProviders(): void {
    const pidFiles = listDirectory(this.directory).filter((name) => name.endsWith(".provider"));
    for (const name of pidFiles) {
      const pid = Number(tryOrLog(`read ${name}`, () => readText(join(this.directory, name))));
      // The file is still empty if the shim is just writing it.
      if (pid > 0) sendSignal(pid, "SIGKILL");
    }
  }
}

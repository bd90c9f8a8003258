import { type ChildProcess, spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { logFailure, tryOrLog } from "../system/debug.js";
import { removeDirectory } from "../system/private-directory.js";
import { whenExited } from "../system/processes.js";
import { SYSTEM_TOOLS_ENV } from "../system/shell.js";

/**
 * The script waits for the end of its input, which comes however this process ends. It then kills the providers that
 * are left. It removes the directory only after the user's command has ended, since that may still need the shims.
 */
const SCRIPT = `
read -r _
: >"$1/gone"
for file in "$1"/*.provider; do read -r pid <"$file" && kill -KILL "$pid"; done
if read -r pid <"$1/command"; then while kill -0 "$pid"; do sleep 0.1; done; fi
rm -rf "$1"
`;

/** Makes sure that a private directory and its providers do not outlive this process, even after SIGKILL. */
export class CleanUpProcess {
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;

  constructor(private readonly directory: string) {
    // It is detached so that signals for the user's command do not reach it.
    this.child = spawn("/bin/sh", ["-c", SCRIPT, "tfwire-clean-up", directory], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: SYSTEM_TOOLS_ENV,
    });
    this.exited = whenExited(this.child);
    this.child.stdin?.on("error", logFailure("reach the clean-up process"));
  }

  /** If this process is killed, the directory is kept for as long as the process `pid` lives. */
  keepDirectoryFor(pid: number): void {
    tryOrLog("note the command's pid", () => writeFileSync(join(this.directory, "command"), `${pid}\n`));
  }

  /** Cleans up now. */
  async close(): Promise<void> {
    rmSync(join(this.directory, "command"), { force: true });
    this.child.stdin?.end();
    await this.exited;
    // The script has done this, unless it could not be started.
    removeDirectory(this.directory);
  }
}

import { spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attemptAnything } from "../errors.js";
import { removeDirectory } from "../system/private-directory.js";

/**
 * Waits for the end of its input, which comes however this process ends. Then it kills the providers that
 * are left, and removes the directory: not before the user's command has ended, which may yet need the shims.
 */
const SCRIPT = `
read -r _
: >"$1/gone"
for file in "$1"/*.provider; do read -r pid <"$file" && kill -KILL "$pid"; done
if read -r pid <"$1/command"; then while kill -0 "$pid"; do sleep 0.1; done; fi
rm -rf "$1"
`;

/** Makes sure that a private directory and its providers do not outlive this process, even if it is killed. */
export class Janitor {
  private readonly finish: () => Promise<void>;

  constructor(readonly directory: string) {
    // In a session of its own, out of reach of signals for the user's command.
    const child = spawn("/bin/sh", ["-c", SCRIPT, "tfwire-janitor", directory], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    });
    const exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
    child.stdin.on("error", () => {});
    this.finish = async () => {
      child.stdin.end();
      await exited;
    };
  }

  /** Keeps the directory for as long as this process lives, should the recorder be killed first. */
  waitFor(pid: number): void {
    attemptAnything(() => writeFileSync(join(this.directory, "command"), `${pid}\n`));
  }

  async close(): Promise<void> {
    rmSync(join(this.directory, "command"), { force: true });
    await this.finish();
    removeDirectory(this.directory);
  }
}

/** A real pseudo-terminal, by way of tmux, for the UI's tests, its benchmark and the README's screen. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryOrLog } from "../src/system/debug.js";
import type { Sandbox } from "./sandbox.js";
import { program, TMUX } from "./toolbox.js";

const WAIT_TIMEOUT_MS = 60_000;
const POLL_MS = 50;
/** Without a pause after each key, an Escape and the key after it would be read as one sequence. */
const KEY_PAUSE_MS = 60;

let terminalCount = 0;

export class Terminal {
  /** Each terminal has its own, since the server of an earlier one in the same sandbox may still be ending. */
  private readonly socket: string;

  /** Opens a shell in the sandbox, on a tmux server of its own. */
  constructor(
    private readonly sandbox: Sandbox,
    columns = 80,
    rows = 24,
  ) {
    terminalCount++;
    this.socket = join(sandbox.root, `tmux${terminalCount}`);
    this.tmux(
      "-f",
      "/dev/null",
      "new-session",
      "-d",
      "-x",
      String(columns),
      "-y",
      String(rows),
      "-c",
      sandbox.directory,
      "exec env PS1='$ ' sh",
    );
    this.tmux("set", "-g", "status", "off", ";", "set", "-g", "set-clipboard", "on");
    this.resize(columns, rows);
    this.waitForPrompt();
  }

  /** A line that is typed earlier is shown above the prompt, and its output would then follow the prompt on one line. */
  private waitForPrompt(): void {
    const deadline = Date.now() + WAIT_TIMEOUT_MS;
    // Each look at the screen runs tmux, so the loop needs no pause of its own.
    while (!this.screen().includes("$")) {
      if (Date.now() > deadline) throw new Error(`the shell never showed its prompt:\n${this.screen()}`);
    }
  }

  tmux(...args: string[]): string {
    return execFileSync(program(TMUX), ["-u", "-S", this.socket, ...args], {
      env: { ...this.sandbox.env, LANG: "C.UTF-8", SHELL: "/bin/sh" },
      encoding: "utf8",
    });
  }

  /** Types a line and presses Enter. */
  type(text: string): void {
    this.tmux("send-keys", "-l", text, ";", "send-keys", "Enter");
  }

  /** Presses keys, given by their names in tmux, such as `Enter` and `C-c`. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      this.tmux("send-keys", key);
      await sleep(KEY_PAUSE_MS);
    }
  }

  resize(columns: number, rows: number): void {
    this.tmux("resize-window", "-x", String(columns), "-y", String(rows));
  }

  screen(...flags: string[]): string {
    return this.tmux("capture-pane", "-p", ...flags);
  }

  /** Returns the screen once it shows `pattern`. */
  async waitFor(pattern: RegExp): Promise<string> {
    const deadline = Date.now() + WAIT_TIMEOUT_MS;
    while (Date.now() < deadline) {
      const screen = this.screen();
      if (pattern.test(screen)) return screen;
      await sleep(POLL_MS);
    }
    throw new Error(`the screen never showed ${pattern}:\n${this.screen()}`);
  }

  close(): void {
    // The server is gone already if its shell has exited.
    tryOrLog("stop the tmux server", () => this.tmux("kill-server"));
  }
}

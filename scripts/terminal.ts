/** A real pseudo-terminal, by way of tmux, for the UI's tests, its benchmark and the README's screen. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attemptAnything } from "../src/errors.js";
import type { Sandbox } from "./sandbox.js";
import { program, TMUX } from "./toolbox.js";

const PATIENCE_MS = 60_000;

export class Terminal {
  /** Opens a shell in the sandbox, on a tmux server of its own. */
  constructor(
    private readonly sandbox: Sandbox,
    columns = 80,
    rows = 24,
  ) {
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
  }

  get socket(): string {
    return join(this.sandbox.root, "tmux");
  }

  tmux(...args: string[]): string {
    return execFileSync(program(TMUX), ["-u", "-S", this.socket, ...args], {
      env: { ...this.sandbox.env, LANG: "C.UTF-8", SHELL: "/bin/sh" },
      encoding: "utf8",
    });
  }

  type(text: string): void {
    this.tmux("send-keys", "-l", text, ";", "send-keys", "Enter");
  }

  /** Keys go by tmux's names, such as `Enter` and `C-c`. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      this.tmux("send-keys", key);
      // Or an Escape and the next key would read as one.
      await sleep(60);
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
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      const screen = this.screen();
      if (pattern.test(screen)) return screen;
    }
    throw new Error(`the screen never showed ${pattern}:\n${this.screen()}`);
  }

  close(): void {
    attemptAnything(() => this.tmux("kill-server"));
  }
}

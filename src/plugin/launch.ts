import { type ChildProcess, spawn } from "node:child_process";
import { reasonOf, TfwireError } from "../errors.js";
import type { Exit, OutputStream } from "../model/records.js";
import { MAGIC_COOKIE } from "../protocol/handshake.js";
import type { Environment } from "../system/files.js";
import { within } from "../system/timers.js";
import type { Identity } from "./certificate.js";

export interface LaunchOptions {
  readonly cwd?: string;
  /** The default is this process's own. A variable set to undefined is left out, go-plugin's too. */
  readonly env?: Environment;
  /** Without one, the plugin is asked for plaintext. */
  readonly identity?: Identity;
  readonly socketDirectory?: string;
  readonly onOutput?: (stream: OutputStream, data: Buffer) => void;
}

/** How long core waits for a handshake. */
export const HANDSHAKE_TIMEOUT_MS = 60_000;
/** Go's line scanner, and so core, gives up on a longer line. */
export const MAX_HANDSHAKE_BYTES = 64 * 1024;
/** How long core lets a plugin take to exit after Shutdown. */
export const EXIT_GRACE_MS = 2000;
const MAX_STDERR_CHARACTERS = 256 * 1024;

/** A plugin, started as core starts one. */
export class PluginProcess {
  /** The first line on stdout, or null if stdout closed with none. Rejects if the binary cannot be run. */
  readonly firstLine: Promise<string | null>;
  readonly exited: Promise<Exit>;
  /** The end of its stderr, less the JSON log lines. */
  stderr = "";
  private readonly child: ChildProcess;

  constructor(binary: string, { cwd, env = process.env, identity, socketDirectory, onOutput }: LaunchOptions = {}) {
    const asCore = {
      ...MAGIC_COOKIE,
      PLUGIN_PROTOCOL_VERSIONS: "5,6",
      PLUGIN_MIN_PORT: "10000",
      PLUGIN_MAX_PORT: "25000",
      PLUGIN_UNIX_SOCKET_DIR: socketDirectory,
    };
    this.child = spawn(binary, [], {
      cwd,
      env: { ...asCore, ...env, PLUGIN_CLIENT_CERT: identity?.cert },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const { child } = this;

    this.exited = new Promise((resolve) => {
      child.on("error", () => resolve({ exitCode: null, signal: null }));
      child.on("close", (exitCode, signal) => resolve({ exitCode, signal }));
      // A child of the plugin may hold its pipes open for ever.
      child.on("exit", () => setTimeout(() => child.stdio.map((pipe) => pipe?.destroy()), 200).unref());
    });
    this.firstLine = new Promise((resolve, reject) => {
      let printed = "";
      child.on("error", (cause) =>
        reject(
          new TfwireError(`cannot run ${binary}: ${reasonOf(cause)}`, "Give the path of a provider's executable.", {
            cause,
          }),
        ),
      );
      child.on("close", () => resolve(printed === "" ? null : printed));
      child.stdout?.on("data", (data: Buffer) => {
        onOutput?.("stdout", data);
        if (printed.length < MAX_HANDSHAKE_BYTES) printed += data.toString();
        if (printed.includes("\n") || printed.length >= MAX_HANDSHAKE_BYTES)
          resolve(printed.slice(0, MAX_HANDSHAKE_BYTES).replace(/\n.*/s, ""));
      });
    });
    let partial = "";
    child.stderr?.on("data", (data: Buffer) => {
      onOutput?.("stderr", data);
      const lines = (partial + data.toString()).split(/(?<=\n)/);
      partial = lines.at(-1)?.startsWith("{") && !lines.at(-1)?.endsWith("\n") ? (lines.pop() ?? "").slice(0, 1) : "";
      this.stderr = (this.stderr + lines.filter((line) => !line.startsWith("{")).join("")).slice(
        -MAX_STDERR_CHARACTERS,
      );
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Gives the plugin `graceMs` to exit by itself, then kills it. */
  async stop(graceMs = 0): Promise<Exit> {
    if (!(await within(graceMs, this.exited))) this.signal("SIGKILL");
    return this.exited;
  }
}

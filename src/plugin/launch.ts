/** The one way to launch a plugin. It imitates `Client.Start` in go-plugin. */
import { type ChildProcess, spawn } from "node:child_process";
import { reasonOf, TfwireError } from "../errors.js";
import type { Exit, OutputStream } from "../model/records.js";
import {
  type Handshake,
  type HandshakeFault,
  MAGIC_COOKIE,
  MAX_HANDSHAKE_BYTES,
  parseHandshake,
} from "../protocol/handshake.js";
import type { Environment } from "../system/files.js";
import { makePrivateDirectory, removeDirectory } from "../system/private-directory.js";
import { within } from "../system/timers.js";
import type { Identity } from "./certificate.js";
import { addExitHook } from "./exit-hook.js";
import { PlainStderr } from "./plain-stderr.js";

export interface LaunchOptions {
  readonly cwd?: string;
  /** The default is this process's environment. A variable set to undefined is left out, even one of go-plugin's. */
  readonly env?: Environment;
  /** The client certificate and key for mutual TLS. Without them, the plugin is asked to serve plaintext. */
  readonly identity?: Identity;
  /** Where the plugin should put its socket. The default is a new private directory, which `stop` removes. */
  readonly socketDirectory?: string;
  /** How long the plugin may take to print its handshake line. The default is `HANDSHAKE_TIMEOUT_MS`. */
  readonly handshakeTimeoutMs?: number;
  /** Receives everything that the plugin prints, including the handshake line. */
  readonly onOutput?: (stream: OutputStream, data: Buffer) => void;
}

/** How a plugin's start-up went. */
export interface PluginStart {
  /** The first line on stdout, without its newline. Null if the plugin exited silently or ran out of time. */
  readonly line: string | null;
  /** The parsed line, or why core would give up on the plugin. `isFault` tells which. */
  readonly handshake: Handshake | HandshakeFault;
  /** Whether the time limit passed. The plugin has then been killed. */
  readonly timedOut: boolean;
}

/** How long core waits for a handshake: the default of go-plugin's `ClientConfig.StartTimeout`. */
export const HANDSHAKE_TIMEOUT_MS = 60_000;
/** How long core lets a plugin take to exit after Shutdown, in go-plugin's `Client.Kill`. */
export const EXIT_GRACE_MS = 2000;
/** How long to go on reading after the plugin has exited. A child of the plugin may hold its pipes open for ever. */
const PIPE_DRAIN_MS = 200;

/**
 * Starts a plugin as core does. Await `started` for its handshake, and call `stop` when you are done with it.
 * If this process exits first, or a signal kills it, the plugin is killed too: a plugin would not notice by itself.
 */
export function launchPlugin(binary: string, options: LaunchOptions = {}): PluginProcess {
  return new PluginProcess(binary, options);
}

/** A running plugin. Get one from `launchPlugin`. */
export class PluginProcess {
  /** Settles within the time limit for the handshake. It rejects only if the binary cannot be run. */
  readonly started: Promise<PluginStart>;
  /** Resolves once the plugin has exited and its output has been read. */
  readonly exited: Promise<Exit>;
  private readonly child: ChildProcess;
  private readonly plainStderr = new PlainStderr();
  /** The socket directory, if it was made for this launch. */
  private readonly ownDirectory: string | undefined;
  private readonly removeExitHook: () => void;

  constructor(binary: string, options: LaunchOptions) {
    // The hook comes first, so that a signal cannot arrive between the launch and the hook.
    this.removeExitHook = addExitHook(() => {
      this.signal("SIGKILL");
      this.removeOwnDirectory();
    });
    try {
      this.ownDirectory = options.socketDirectory === undefined ? makePrivateDirectory() : undefined;
      this.child = spawnPlugin(binary, { ...options, socketDirectory: options.socketDirectory ?? this.ownDirectory });
    } catch (error) {
      this.release();
      throw error;
    }

    this.child.stdout?.on("data", (data: Buffer) => options.onOutput?.("stdout", data));
    this.child.stderr?.on("data", (data: Buffer) => {
      options.onOutput?.("stderr", data);
      this.plainStderr.write(data);
    });
    this.exited = waitForExit(this.child);
    this.started = this.readHandshake(binary, options);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** The end of the plugin's stderr, without the JSON log lines. */
  get stderr(): string {
    return this.plainStderr.text;
  }

  /** Forgets what the process has printed so far. */
  clearStderr(): void {
    this.plainStderr.text = "";
  }

  signal(signal: NodeJS.Signals): void {
    // A binary that could not be run has no pid, and some versions of Node would signal our own process group.
    if (this.pid !== undefined) this.child.kill(signal);
  }

  /** Gives the plugin `graceMs` to exit by itself, then kills it, and cleans up. It is safe to call more than once. */
  async stop(graceMs = 0): Promise<Exit> {
    const earlyExit = await within(graceMs, this.exited);
    if (!earlyExit) this.signal("SIGKILL");
    const exit = await this.exited;
    this.release();
    return exit;
  }

  private async readHandshake(binary: string, options: LaunchOptions): Promise<PluginStart> {
    const timeoutMs = options.handshakeTimeoutMs ?? HANDSHAKE_TIMEOUT_MS;
    let line: string | null | undefined;
    try {
      line = await within(timeoutMs, readFirstLine(this.child));
    } catch (cause) {
      this.release();
      throw cannotRun(binary, cause);
    }
    if (line === undefined) {
      this.signal("SIGKILL");
      const hasPrinted = this.child.stdout?.readableDidRead ?? false;
      return { line: null, handshake: timeoutFault(timeoutMs, hasPrinted), timedOut: true };
    }
    return { line, handshake: parseHandshake(line ?? "", options.identity !== undefined), timedOut: false };
  }

  private release(): void {
    this.removeExitHook();
    this.removeOwnDirectory();
  }

  private removeOwnDirectory(): void {
    if (this.ownDirectory !== undefined) removeDirectory(this.ownDirectory);
  }
}

function spawnPlugin(
  binary: string,
  { cwd, env = process.env, identity, socketDirectory }: LaunchOptions,
): ChildProcess {
  const goPluginVariables = {
    ...MAGIC_COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_MIN_PORT: "10000",
    PLUGIN_MAX_PORT: "25000",
    PLUGIN_UNIX_SOCKET_DIR: socketDirectory,
  };
  try {
    return spawn(binary, [], {
      cwd,
      env: { ...goPluginVariables, ...env, PLUGIN_CLIENT_CERT: identity?.cert },
      stdio: ["ignore", "pipe", "pipe"],
    });
  } catch (cause) {
    // Node throws some failures here, and reports the others with an `error` event.
    throw cannotRun(binary, cause);
  }
}

function waitForExit(child: ChildProcess): Promise<Exit> {
  child.on("exit", () => {
    const closePipes = (): void => {
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    setTimeout(closePipes, PIPE_DRAIN_MS).unref();
  });
  return new Promise((resolve) => {
    // The binary could not be run. `started` reports why.
    child.on("error", () => resolve({ exitCode: null, signal: null }));
    child.on("close", (exitCode, signal) => resolve({ exitCode, signal }));
  });
}

/** The first line on stdout, cut at `MAX_HANDSHAKE_BYTES`, or null if the plugin exits without printing anything. */
function readFirstLine(child: ChildProcess): Promise<string | null> {
  let printed = Buffer.alloc(0);
  return new Promise((resolve, reject) => {
    const onData = (data: Buffer): void => {
      printed = Buffer.concat([printed, data]).subarray(0, MAX_HANDSHAKE_BYTES);
      const newline = printed.indexOf("\n");
      if (newline < 0 && printed.length < MAX_HANDSHAKE_BYTES) return;
      child.stdout?.off("data", onData);
      resolve(printed.toString("utf8", 0, newline < 0 ? printed.length : newline));
    };
    child.stdout?.on("data", onData);
    child.on("close", () => resolve(printed.length === 0 ? null : printed.toString()));
    child.on("error", reject);
  });
}

function timeoutFault(timeoutMs: number, hasPrinted: boolean): HandshakeFault {
  return {
    field: "line",
    problem: hasPrinted ? "it printed no newline after its first line" : `it printed nothing in ${timeoutMs / 1000} s`,
    advice: "Listen, print the handshake line with a newline, and flush stdout, which is a pipe and so is buffered.",
  };
}

function cannotRun(binary: string, cause: unknown): TfwireError {
  return new TfwireError(`cannot run ${binary}: ${reasonOf(cause)}`, "Give the path of a provider's executable.", {
    cause,
  });
}

import type { Socket } from "node:net";
import { errorCode, reasonOf } from "../errors.js";
import type { Exit, OutputStream, Usage } from "../model/records.js";
import { describeTls } from "../plugin/tls.js";
import type { Method } from "../protocol/methods.js";
import { debug, logFailure, tryOrLog } from "../system/debug.js";
import { Latch, now, whenClosed, within } from "../system/timers.js";
import type { LaunchDetails, LiveLaunch } from "./addon.js";
import { ProxiedCall } from "./call.js";
import type { Hooks } from "./hooks.js";
import { OutputLines } from "./output-lines.js";

/** The longest that an addon may hold core's requests before they are passed on anyway. */
const MAX_HOLD_MS = 30_000;
/** How long core's connection outlives the provider's, for answers on their way and for a crash report. */
export const CLOSE_GRACE_MS = 500;
const CLOSED_BEFORE_DATA = "it closed the connection before it sent anything";

/** How the proxy reaches one provider. */
export interface Upstream {
  /** Opens a new connection. */
  connect(): Promise<Socket>;
  /** Resolves once the provider has exited, and any crash report of it has been printed. */
  readonly exitReported?: Promise<unknown>;
}

/** The state that the engines share for one launch, and the source of its events. */
export class ProxiedLaunch implements LiveLaunch {
  readonly provider: string;
  readonly binary: string | null;
  readonly version: string | null;
  readonly mutualTls: boolean;
  readonly startedAt = now();
  readonly output: Readonly<Record<OutputStream, OutputLines>>;
  usage: Usage | undefined;
  /** Set while an addon holds core's requests. */
  hold: Promise<unknown> | undefined;
  /** Whether the provider has sent any HTTP/2. The engines set it. */
  hasProviderSentData = false;
  private isShuttingDown = false;
  private hasFailed = false;
  private readonly ended = new Latch();

  constructor(
    readonly hooks: Hooks,
    details: LaunchDetails,
    private readonly upstream: Upstream,
  ) {
    this.provider = details.provider;
    this.binary = details.binary;
    this.version = details.version;
    this.mutualTls = details.mutualTls;
    this.output = { stdout: new OutputLines(hooks, this, "stdout"), stderr: new OutputLines(hooks, this, "stderr") };
    hooks.emit("launchStarted", this);
  }

  async fetch(method: Method): Promise<void> {
    // Few runs need this, so the others do not load an HTTP/2 client.
    const { fetchMessages } = await import("./fetch.js");
    const socket = await this.upstream.connect();
    // A provider that is halted in a debugger never answers, and its connection would keep this process alive.
    void this.ended.opened.then(() => socket.destroy());
    const messages = await fetchMessages(socket, method.path);
    for (const message of messages) this.hooks.emit("answerFetched", this, method, message);
  }

  holdUntil(work: Promise<unknown>): void {
    const finished = within(MAX_HOLD_MS, work).catch(logFailure("finish the work that an addon held a launch for"));
    const hold: Promise<unknown> = Promise.all([this.hold, finished]).then(() => {
      if (this.hold === hold) this.hold = undefined;
    });
    this.hold = hold;
  }

  ready(handshake: string | null, at: number = now()): void {
    this.hooks.emit("launchReady", this, handshake, at);
  }

  /** Only the first reason counts, because later ones follow from it. */
  fail(reason: string): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.hooks.emit("launchFailed", this, reason);
  }

  end(exit: Exit, at: number = now()): void {
    this.ended.open();
    this.output.stdout.close();
    this.output.stderr.close();
    this.hooks.emit("launchEnded", this, exit, at);
  }

  startCall(path: string, at: number): ProxiedCall {
    const call = new ProxiedCall(this.hooks, this, path, at);
    if (call.method.kind === "Shutdown") this.isShuttingDown = true;
    return call;
  }

  /** The provider's side of one of core's connections. Undefined if it cannot be reached, or if core leaves first. */
  async connectFor(core: Socket): Promise<Socket | undefined> {
    const connecting = this.upstream.connect();
    try {
      const provider = await Promise.race([connecting, whenClosed(core)]);
      if (!provider) {
        connecting.then((late) => late.destroy(), logFailure("connect to a provider that core had given up on"));
        return undefined;
      }
      // In TLS 1.3 a provider refuses our certificate only after the handshake, so it may have done so by now.
      if (provider.destroyed) throw provider.errored ?? new Error(CLOSED_BEFORE_DATA);
      this.reportTls(core, provider);
      return provider;
    } catch (error) {
      this.fail(reasonOf(error));
      return undefined;
    }
  }

  /**
   * Reports a failed launch if the connection is lost before the provider's first data. A plain close counts too. A
   * provider that refuses our certificate sends a TLS alert and closes, and a write can fail before that alert is read.
   */
  connectionLost(error?: unknown): void {
    if (error !== undefined) debug(`the connection to ${this.provider} broke`, error);
    if (this.hasProviderSentData) return;
    const code = errorCode(error);
    const wasClosedByProvider = error === undefined || code === "EPIPE" || code === "ECONNRESET";
    this.fail(wasClosedByProvider ? CLOSED_BEFORE_DATA : reasonOf(error));
  }

  /**
   * Resolves when core may be told that the provider's connection is gone. Core prints a panic only if it has read
   * it before its calls fail, so an unexpected loss waits for the crash report. It also waits for `deliveries`.
   */
  async beforeDroppingCore(deliveries: Iterable<Promise<unknown>> = []): Promise<void> {
    this.hooks.backlog.flush();
    const crashReport = this.isShuttingDown ? undefined : this.upstream.exitReported;
    await within(CLOSE_GRACE_MS, Promise.all([crashReport, ...deliveries]));
  }

  /** Connections in plaintext have nothing to report. */
  private reportTls(core: Socket, provider: Socket): void {
    const tls = tryOrLog("describe a TLS connection", () => ({
      core: describeTls(core),
      provider: describeTls(provider),
    }));
    if (tls?.core) this.hooks.emit("launchSecured", this, tls);
  }
}

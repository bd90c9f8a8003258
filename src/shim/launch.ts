import { writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname } from "node:path";
import { reasonOf } from "../errors.js";
import type { Exit } from "../model/records.js";
import { fromPem, type Identity } from "../plugin/certificate.js";
import { demandsOfCore } from "../plugin/core-demands.js";
import { connectTo } from "../plugin/sockets.js";
import { clientContext } from "../plugin/tls.js";
import {
  type Endpoint,
  formatHandshake,
  type Handshake,
  isFault,
  MAX_HANDSHAKE_BYTES,
  parseHandshake,
} from "../protocol/handshake.js";
import type { Hooks } from "../proxy/hooks.js";
import { CLOSE_GRACE_MS, ProxiedLaunch } from "../proxy/launch.js";
import { Listener } from "../proxy/listener.js";
import { splice } from "../proxy/splice.js";
import { logFailure } from "../system/debug.js";
import { assertRoom, MIN_FREE_BYTES } from "../system/private-directory.js";
import { usageOf } from "../system/process-usage.js";
import { isAlive, sendSignal, UNKNOWN_EXIT } from "../system/processes.js";
import { Latch, now } from "../system/timers.js";
import { describeMissedLaunch, markDeclined } from "./decline.js";
import { type LaunchFile, removeLaunchFile, removeLaunchFiles } from "./launch-file.js";
import { OutputFile } from "./output-file.js";

/** Core waits while we look for the handshake, which most providers print within some tens of milliseconds. */
const QUICK_POLL_MS = 1;
const QUICK_POLLING_FOR_MS = 1000;
const SLOW_POLL_MS = 20;
/** How much output one poll reads, so that a provider that floods its log cannot stall the traffic. */
const MAX_OUTPUT_BYTES_PER_POLL = 8 * 1024 * 1024;

/** The recorder's side of one provider that a shim started. It passes the handshake on, and proxies the connection. */
export class ShimmedLaunch {
  /** Opens when the shim reports `done`, or the launch is closed without that report. */
  readonly shimDone = new Latch();
  private readonly launch: ProxiedLaunch;
  private readonly stdout: OutputFile;
  private readonly stderr: OutputFile;
  private readonly listener: Listener;
  private readonly listening: Promise<Endpoint>;
  private handshakeTimer: NodeJS.Timeout | undefined;
  private hasPrintedLine = false;
  private handshake: Handshake | undefined;
  /** A connection to the provider that was opened before core asked for one. */
  private earlyConnection: Promise<Socket> | undefined;
  private exit: Exit | undefined;
  private closing: Promise<void> | undefined;

  /** `pathPrefix` is the path of the launch's files without their endings. */
  constructor(
    private readonly shimPid: number,
    private readonly pathPrefix: string,
    readonly file: LaunchFile,
    hooks: Hooks,
    private readonly identity: Identity,
  ) {
    const { provider, binary, version, coreCertificate } = file;
    this.launch = new ProxiedLaunch(
      hooks,
      { provider, binary, version, mutualTls: coreCertificate !== undefined },
      { connect: () => this.connect(), exitReported: this.shimDone.opened },
    );
    this.stdout = new OutputFile(`${pathPrefix}.stdout`, this.launch.output.stdout);
    this.stderr = new OutputFile(`${pathPrefix}.stderr`, this.launch.output.stderr);
    // Setting up TLS and listening take a moment, so they are done now, while the provider is still starting.
    const tls = coreCertificate === undefined ? undefined : { identity, certificate: fromPem(coreCertificate) };
    this.listener = new Listener((core) => this.serve(core), tls);
    this.listening = this.listener.listen({ network: "unix", address: `${pathPrefix}.sock` });
    this.listening.catch(logFailure("listen for core"));
    // This fills the cache that the connection to the provider will use.
    if (tls) clientContext(identity);
    this.pollHandshake();
  }

  /** Whether the shim or core is gone. Nobody would stop the provider then. */
  get isAbandoned(): boolean {
    return !isAlive(this.shimPid) || !isAlive(this.file.corePid);
  }

  providerExited(exit: Exit): void {
    this.exit = exit;
    this.forgetProviderPid();
  }

  /** The system forgets what a process has used as it ends, so this is called for as long as the provider runs. */
  measureUsage(): void {
    if (this.exit || this.closing) return;
    this.launch.usage = usageOf(this.file.providerPid) ?? this.launch.usage;
  }

  readOutput(): void {
    if (this.closing) return;
    this.stdout.readNew(MAX_OUTPUT_BYTES_PER_POLL);
    this.stderr.readNew(MAX_OUTPUT_BYTES_PER_POLL);
  }

  /**
   * Reads the provider's log, and gives back its room on the disk. A line that is written meanwhile is lost. Returns
   * false if the launch is closed.
   */
  releaseLog(): boolean {
    if (this.closing) return false;
    this.stderr.readNew(MAX_OUTPUT_BYTES_PER_POLL);
    this.stderr.empty();
    return true;
  }

  /** Kills the provider if it is still running. Resolves when addons have had the launch's last event. */
  close(): Promise<void> {
    this.closing ??= this.finish();
    return this.closing;
  }

  private async finish(): Promise<void> {
    const endedAt = now();
    // If core has died, its connections are closed first. Otherwise the kill below could be noticed before they end, and
    // the calls in flight would be recorded as dropped by the provider.
    if (!this.exit && !isAlive(this.file.corePid)) await this.listener.close(CLOSE_GRACE_MS);
    // The shim may still report the kill below, which must not be recorded as the way the provider ended.
    const exit = this.exit ?? UNKNOWN_EXIT;
    if (!this.exit) sendSignal(this.file.providerPid, "SIGKILL");
    this.forgetProviderPid();
    clearTimeout(this.handshakeTimer);
    this.shimDone.open();
    this.earlyConnection?.then((unused) => unused.destroy(), logFailure("connect to a provider"));
    await this.listener.close(CLOSE_GRACE_MS);

    if (!this.hasPrintedLine) this.reportUnreadLine(endedAt);
    this.stdout.close();
    this.stderr.close();
    this.launch.end(exit, endedAt);
    removeLaunchFiles(this.pathPrefix);
  }

  /** A provider that fails at once can exit before its output is polled, or print no newline. */
  private reportUnreadLine(at: number): void {
    const printed = this.stdout.head(MAX_HANDSHAKE_BYTES).toString();
    const [line = ""] = printed.split("\n");
    if (printed !== "") this.launch.ready(line, at);
  }

  /** Keeps the clean-up process from killing whichever process gets the provider's pid next. */
  private forgetProviderPid(): void {
    removeLaunchFile(this.pathPrefix, "provider");
  }

  private pollHandshake(): void {
    const printed = this.stdout.head(MAX_HANDSHAKE_BYTES);
    const newline = printed.indexOf("\n");
    if (newline < 0 && printed.length < MAX_HANDSHAKE_BYTES) {
      this.waitForHandshake();
      return;
    }
    this.hasPrintedLine = true;
    const line = printed.toString("utf8", 0, newline < 0 ? printed.length : newline);
    this.launch.ready(line);
    this.passHandshakeOn(line).catch((error: unknown) => this.giveUp(error));
  }

  /** On a full disk the provider's line is lost, and core would wait a minute for it. */
  private waitForHandshake(): void {
    const isEarly = now() - this.launch.startedAt < QUICK_POLLING_FOR_MS;
    try {
      if (this.file.canRestart) assertRoom(dirname(this.pathPrefix), MIN_FREE_BYTES);
      // Only a write shows that a quota is used up.
      if (!isEarly) writeFileSync(`${this.pathPrefix}.probe`, "\n");
      this.handshakeTimer = setTimeout(() => this.pollHandshake(), isEarly ? QUICK_POLL_MS : SLOW_POLL_MS);
    } catch (error) {
      // The provider is not to be blamed for the missing line.
      this.hasPrintedLine = true;
      this.launch.ready(null);
      this.giveUp(error);
    }
  }

  /** Has the shim run the provider unrecorded. If it cannot do that, core fails now, and the recording says why. */
  private giveUp(error: unknown): void {
    const { provider, canRestart } = this.file;
    if (canRestart) markDeclined(this.pathPrefix);
    else this.launch.fail(`tfwire could not relay it: ${reasonOf(error)}`);
    this.launch.hooks.emit("trafficMissed", describeMissedLaunch(provider, dirname(this.pathPrefix), error));
    // The server awaits the same promise once the shim has ended, and reports a failure then.
    this.close().catch(logFailure("close a launch"));
  }

  /** Has the shim print a line that leads core to our socket. A faulty line goes as it is, for core to refuse. */
  private async passHandshakeOn(line: string): Promise<void> {
    const parsed = parseHandshake(line, this.launch.mutualTls);
    this.handshake = isFault(parsed) ? undefined : parsed;
    const lineForCore = this.handshake ? await this.lineToProxy(this.handshake) : line;
    if (this.exit || this.closing) return;
    writeFileSync(`${this.pathPrefix}.handshake`, `${lineForCore}\n`);
    sendSignal(this.shimPid, "SIGUSR1");
    if (!this.handshake) return;
    // The TLS handshake with the provider can go on while core reads the line. A failure is reported when core connects.
    this.earlyConnection = this.connect();
    this.earlyConnection.catch(logFailure("connect to a provider"));
  }

  private async lineToProxy({ protocol, certificate }: Handshake): Promise<string> {
    const endpoint = await this.listening;
    return formatHandshake({ ...endpoint, protocol, certificate: certificate && this.identity.der });
  }

  private async connect(): Promise<Socket> {
    const { handshake, identity, earlyConnection } = this;
    this.earlyConnection = undefined;
    if (earlyConnection) return earlyConnection;
    if (!handshake) throw new Error("it has printed no handshake");
    const tls = handshake.certificate && { identity, certificate: handshake.certificate };
    return connectTo(handshake, tls, () => demandsOfCore(this.file.corePid));
  }

  private async serve(core: Socket): Promise<void> {
    const { launch } = this;
    if (!launch.hooks.needsInterceptor(launch)) return splice(core, launch);
    // Most runs never need the interceptor, and so do not load node:http2.
    const { intercept } = await import("../proxy/interceptor.js");
    return intercept(core, () => launch);
  }
}

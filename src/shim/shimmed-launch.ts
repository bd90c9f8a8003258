import { readFileSync, rmSync, unlink, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { reasonOf } from "../errors.js";
import type { Exit } from "../model/records.js";
import type { Identity } from "../plugin/certificate.js";
import { fromPem } from "../plugin/certificate.js";
import { MAX_HANDSHAKE_BYTES } from "../plugin/launch.js";
import { connectTo } from "../plugin/sockets.js";
import { formatHandshake, type Handshake, isFault, parseHandshake } from "../protocol/handshake.js";
import type { Route } from "../proxy/relay.js";
import { Relay } from "../proxy/relay.js";
import { LaunchWriter, type SessionWriter } from "../store/writer.js";
import { isAlive, sendSignal } from "../system/processes.js";
import { OutputLog } from "./output-log.js";
import { LAUNCH_FIELDS } from "./shim.js";
import { Spool } from "./spool.js";

export type LaunchRequest = Readonly<Record<(typeof LAUNCH_FIELDS)[number], string>>;

export function readLaunchRequest(files: string): LaunchRequest {
  const values = readFileSync(`${files}.launch`, "utf8").split("\0");
  return Object.fromEntries(LAUNCH_FIELDS.map((name, index) => [name, values[index] ?? ""])) as LaunchRequest;
}

const SUFFIXES = ["launch", "stdout", "stderr", "handshake", "pipe", "sock"];
/** Most providers are ready in a few tens of milliseconds, and core waits on us. */
const EAGER_POLLS = 1000;
const PIECES_PER_POLL = 8;

/** The recorder's side of one provider that a shim started. */
export class ShimmedLaunch {
  private readonly writer: LaunchWriter;
  private readonly stdout: Spool;
  private readonly stderr: Spool;
  private readonly relay: Relay;
  private connect = (): Promise<Socket> => Promise.reject(new Error("it has printed no handshake"));
  private early: Promise<Socket> | undefined;
  private handshakeTimer: NodeJS.Timeout | undefined;
  private hasHandshake = false;
  private exit: Exit | undefined;
  private markReported = (): void => {};
  private readonly reported = new Promise<void>((resolve) => {
    this.markReported = resolve;
  });

  /** `files` is the path that the launch's files share. */
  constructor(
    private readonly shimPid: number,
    private readonly files: string,
    private readonly request: LaunchRequest,
    readonly session: SessionWriter,
    private readonly identity: Identity,
  ) {
    const { provider, binary, version, certificate } = request;
    this.writer = new LaunchWriter(session, {
      provider,
      binary,
      version: version || null,
      mutualTls: certificate !== "",
    });
    this.stdout = new Spool(`${files}.stdout`, new OutputLog(this.writer, "stdout"));
    this.stderr = new Spool(`${files}.stderr`, new OutputLog(this.writer, "stderr"));
    // Made now, while the provider is starting and nobody waits for us.
    this.relay = new Relay({
      tls: certificate === "" ? undefined : { identity, certificate: fromPem(certificate) },
      route: () => this.route(),
    });
    this.awaitHandshake(0);
  }

  exited(exit: Exit): void {
    this.exit = exit;
    rmSync(`${this.files}.provider`, { force: true });
  }

  /** Stores new output. Returns false once the shim or core is gone, after which nobody would stop the provider. */
  poll(): boolean {
    this.stdout.drain(PIECES_PER_POLL);
    this.stderr.drain(PIECES_PER_POLL);
    return isAlive(this.shimPid) && isAlive(Number(this.request.corePid));
  }

  close(): void {
    if (!this.exit) sendSignal(Number(this.request.providerPid), "SIGKILL");
    clearTimeout(this.handshakeTimer);
    const printed = this.hasHandshake ? "" : this.stdout.head(MAX_HANDSHAKE_BYTES).toString();
    if (printed !== "") this.writer.ready(printed.replace(/\n.*/s, ""));
    this.stdout.close();
    this.stderr.close();
    this.writer.end(this.exit ?? { exitCode: null, signal: null });
    this.markReported();
    this.relay.close();
    rmSync(`${this.files}.provider`, { force: true });
    // Core is starting the next launch, which should not wait for this.
    for (const suffix of SUFFIXES) unlink(`${this.files}.${suffix}`, () => {});
  }

  private awaitHandshake(polls: number): void {
    const printed = this.stdout.head(MAX_HANDSHAKE_BYTES);
    const end =
      printed.length === MAX_HANDSHAKE_BYTES && !printed.includes("\n") ? printed.length : printed.indexOf("\n");
    if (end < 0) {
      this.handshakeTimer = setTimeout(() => this.awaitHandshake(polls + 1), polls < EAGER_POLLS ? 1 : 20);
      return;
    }
    this.hasHandshake = true;
    this.passOn(printed.toString("utf8", 0, end)).catch((error: unknown) => {
      // Core would wait a minute for a line. This way it fails now, and the recording says why.
      this.writer.failed(`tfwire could not relay it: ${reasonOf(error)}`);
      sendSignal(Number(this.request.providerPid), "SIGKILL");
    });
  }

  /** A line that we cannot use goes to core as it is, and core gives its usual error. */
  private async passOn(line: string): Promise<void> {
    this.writer.ready(line);
    const handshake = parseHandshake(line, this.request.certificate !== "");
    writeFileSync(`${this.files}.handshake`, `${isFault(handshake) ? line : await this.startRelay(handshake)}\n`);
    if (!this.exit) sendSignal(this.shimPid, "SIGUSR1");
  }

  private async startRelay(handshake: Handshake): Promise<string> {
    const { identity, reported } = this;
    const { certificate } = handshake;
    this.connect = () => connectTo(handshake, certificate && { identity, certificate });
    // Connect while core is reading the line. A failure is dealt with when core calls.
    this.early = nextTurn().then(this.connect);
    this.early.then((socket) => reported.then(() => socket.destroy())).catch(() => {});

    const endpoint = await this.relay.listen({ network: "unix", address: `${this.files}.sock` });
    return formatHandshake({ ...endpoint, protocol: handshake.protocol, certificate: certificate && identity.der });
  }

  private route(): Route {
    const socket = this.early ?? this.connect();
    this.early = undefined;
    return { launch: this.writer, socket, reported: this.reported };
  }
}

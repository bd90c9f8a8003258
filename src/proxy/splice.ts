/**
 * The engine for launches that addons only watch. It passes the decrypted bytes between core and the provider
 * untouched, and parses a copy of them later, so no fault in the parser can harm the run.
 */
import type { Socket } from "node:net";
import { reasonOf } from "../errors.js";
import { debug } from "../system/debug.js";
import { now, whenClosed } from "../system/timers.js";
import type { Peer } from "./call.js";
import { CallParser } from "./call-parser.js";
import { NotHttp2Error } from "./http2-frames.js";
import type { ProxiedLaunch } from "./launch.js";

/** Parses the copy of one connection's traffic through the backlog. */
class TrafficCopy {
  /**
   * True until the first call that carries values. Till then each chunk from core is parsed as soon as it has been
   * passed on, so that an addon can still hold the launch to fetch a missing schema.
   */
  private isStarting = true;
  /** Undefined once the traffic has proved malformed. */
  private parser: CallParser | undefined;
  private arrivedAt = 0;

  constructor(private readonly launch: ProxiedLaunch) {
    this.parser = new CallParser((path, at) => {
      const call = launch.startCall(path, at);
      if (call.method.subject) this.isStarting = false;
      return call;
    });
  }

  /**
   * Call this before a chunk is passed on. On a busy machine its receiver can run first, and the provider's log lines
   * would then seem older than their call.
   */
  noteArrival(): void {
    this.arrivedAt = now();
  }

  add(from: Peer, chunk: Buffer): void {
    if (!this.parser) return;
    const { backlog } = this.launch.hooks;
    const at = this.arrivedAt;
    backlog.add(chunk.length, () => this.parse(from, chunk, at));
    if (this.isStarting && from === "core") backlog.flush();
  }

  /** The provider will send no more. This waits in the backlog, behind the traffic that came before it. */
  providerLeft(): void {
    this.launch.hooks.backlog.add(0, () => this.parser?.providerLeft());
  }

  close(by: Peer, at: number): void {
    this.launch.hooks.backlog.flush();
    this.parser?.close(by, at);
  }

  private parse(from: Peer, chunk: Buffer, at: number): void {
    const { launch, parser } = this;
    try {
      parser?.push(from, chunk, at);
    } catch (error) {
      debug(`could not parse what ${from} sent`, error);
      this.parser = undefined;
      if (error instanceof NotHttp2Error && from === "provider") {
        launch.fail(error.message);
        parser?.close(from, at);
      } else {
        launch.hooks.emit("trafficMissed", `Some calls to ${launch.provider} could not be read: ${reasonOf(error)}.`);
      }
    }
  }
}

/** If there is a hold, buffers what is written to a socket until the hold ends. */
function holdWrites(socket: Socket, hold: Promise<unknown> | undefined): void {
  if (!hold) return;
  socket.cork();
  void hold.then(() => socket.uncork());
}

/** Serves one of core's connections. Resolves when both sides are closed and addons have had all its events. */
export async function splice(core: Socket, launch: ProxiedLaunch): Promise<void> {
  const provider = await launch.connectFor(core);
  if (!provider) {
    if (!core.destroyed) await launch.beforeDroppingCore();
    core.destroy();
    return;
  }

  // Listeners run in this order for each chunk: it is timed, held if an addon has asked for that, passed on, and copied.
  const copy = new TrafficCopy(launch);
  core.on("data", () => copy.noteArrival());
  provider.on("data", () => copy.noteArrival());
  core.on("data", () => holdWrites(provider, launch.hold));
  core.pipe(provider, { end: false });
  provider.pipe(core, { end: false });

  core.on("data", (chunk: Buffer) => copy.add("core", chunk));
  provider.on("data", (chunk: Buffer) => {
    launch.hasProviderSentData = true;
    copy.add("provider", chunk);
  });
  const providerLeft = (error?: Error): void => {
    copy.providerLeft();
    launch.connectionLost(error);
  };
  provider.on("end", providerLeft);
  provider.on("error", providerLeft);

  const closedBy = await Promise.race([
    whenClosed(core).then((): Peer => "core"),
    whenClosed(provider).then((): Peer => "provider"),
  ]);
  const closedAt = now();
  if (closedBy === "provider") {
    // Calls that core starts from now on are lost too, and are recorded as such.
    core.resume();
    await launch.beforeDroppingCore();
    core.destroySoon();
    await whenClosed(core);
  }
  provider.destroy();
  copy.close(closedBy, closedAt);
}

import { isMainSchema, type Method } from "../protocol/methods.js";
import type { WriteQueue } from "../store/write-queue.js";
import { SessionWriter } from "../store/writer.js";
import { now } from "../system/timers.js";
import type { RunningProviderHooks } from "./reattach-proxy.js";

/** A command is taken to be over when core has held no connection for this long. */
const IDLE_MS = 1000;

/**
 * Tells core's commands apart, which `attach` cannot see. Each starts by asking for a schema. Core asks most
 * providers only once, so a second request means a second command; of the others, only a pause tells.
 */
export class AttachedSessions implements RunningProviderHooks {
  private current: SessionWriter | undefined;
  private hasEnded = true;
  private connections = 0;
  private idle: { timer: NodeJS.Timeout; since: number } | undefined;
  /** For each provider of this command, whether its latest connection began with a request for its schema. */
  private readonly askedFirst = new Map<string, boolean>();

  constructor(
    private readonly queue: WriteQueue,
    private readonly onSession: (calls: number) => void,
  ) {}

  sessionFor(provider: string, first: Method): SessionWriter {
    const isAsking = isMainSchema(first);
    if (isAsking && this.connections === 0 && (this.hasEnded || this.askedFirst.get(provider) === false)) {
      this.end();
      this.current = undefined;
      this.askedFirst.clear();
    }
    // The pause was core waiting for approval.
    if (this.hasEnded) this.current?.resume();
    clearTimeout(this.idle?.timer);
    [this.idle, this.hasEnded] = [undefined, false];
    this.connections++;
    this.askedFirst.set(provider, isAsking);
    this.current ??= new SessionWriter(this.queue, {
      run: null,
      command: [],
      directory: process.cwd(),
      workspace: "default",
    });
    return this.current;
  }

  onDisconnect(): void {
    if (--this.connections === 0) this.idle = { timer: setTimeout(() => this.end(), IDLE_MS), since: now() };
  }

  end(): void {
    clearTimeout(this.idle?.timer);
    if (this.hasEnded || !this.current) return;
    this.hasEnded = true;
    this.current.end({ exitCode: null, signal: null }, this.idle?.since);
    this.onSession(this.current.callCount);
  }
}

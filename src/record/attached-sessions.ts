import { isMainSchema, type Method } from "../protocol/methods.js";
import type { Hooks } from "../proxy/hooks.js";
import { UNKNOWN_EXIT } from "../system/processes.js";
import { now } from "../system/timers.js";
import type { SessionRouter } from "./reattach.js";
import type { Recorder } from "./recorder.js";
import type { RecordedSession } from "./session.js";

/** When core has held no connection for this long, its command is taken to be over. */
const IDLE_TIMEOUT_MS = 1000;

/**
 * Divides traffic into sessions for `attach`, which cannot see core's commands. Each command starts by asking for a
 * schema. Core asks most providers only once, so another request means another command. It asks older providers on
 * every connection, and then only a pause shows where a command ends.
 */
export class AttachedSessions implements SessionRouter {
  private current: RecordedSession | undefined;
  /** Whether the current session is shown as ended. It can still resume, as when core had waited for approval. */
  private isPaused = false;
  private openConnections = 0;
  private idleSince: number | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  /** The providers whose latest connection in this session did not start with a request for the schema. */
  private readonly providersAskedOnce = new Set<string>();

  constructor(
    private readonly recorder: Recorder,
    private readonly onSession: (calls: number) => void,
  ) {}

  connected(provider: string, first: Method): Hooks {
    const asksForSchema = isMainSchema(first);
    const couldBeNewCommand = asksForSchema && this.openConnections === 0;
    if (couldBeNewCommand && (this.isPaused || this.providersAskedOnce.has(provider))) this.endSession();

    if (this.isPaused) this.current?.writer.resume();
    this.isPaused = false;
    clearTimeout(this.idleTimer);
    this.idleSince = undefined;
    this.openConnections++;
    if (asksForSchema) this.providersAskedOnce.delete(provider);
    else this.providersAskedOnce.add(provider);

    this.current ??= this.recorder.openSession({
      run: null,
      command: [],
      directory: process.cwd(),
      workspace: "default",
      startedAt: now(),
    });
    return this.current.hooks;
  }

  disconnected(): void {
    this.openConnections--;
    if (this.openConnections > 0) return;
    this.idleSince = now();
    this.idleTimer = setTimeout(() => this.pause(), IDLE_TIMEOUT_MS);
  }

  /** Ends the current session for good. The recorder's `close` waits for that to finish. */
  endSession(): void {
    this.pause();
    void this.current?.end(UNKNOWN_EXIT, this.idleSince);
    this.current = undefined;
    this.providersAskedOnce.clear();
  }

  private pause(): void {
    clearTimeout(this.idleTimer);
    if (this.isPaused || !this.current) return;
    this.isPaused = true;
    this.current.writer.end(UNKNOWN_EXIT, this.idleSince ?? now());
    this.onSession(this.current.writer.callCount);
  }
}

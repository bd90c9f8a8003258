import { join } from "node:path";
import type { TfwireError } from "../errors.js";
import type { OpenSession } from "../host/wrappers.js";
import type { Endpoint } from "../protocol/handshake.js";
import type { Interception } from "../shim/interception.js";
import { WriteQueue } from "../store/write-queue.js";
import type { SessionWriter } from "../store/writer.js";
import type { Environment } from "../system/files.js";
import { now } from "../system/timers.js";
import { fullAddress } from "../terraform/provider-address.js";
import { formatReattach } from "../terraform/reattach.js";
import { proxyLaunching, proxyRunning, type ReattachProxy } from "./reattach-proxy.js";
import { Recorder } from "./recorder.js";
import { CoreSession, type SessionStart } from "./session.js";

export interface Recorded {
  /** The ids of the sessions that reached the file. */
  readonly sessions: readonly number[];
  readonly calls: number;
  readonly failure: TfwireError | undefined;
}

/** The part of `run` that needs TLS, HTTP/2 and SQLite. It loads while core is starting. */
export class RunSessions {
  private readonly queue: WriteQueue;
  private readonly recorder: Recorder;
  private readonly writers: SessionWriter[] = [];

  constructor(
    private readonly directory: string,
    recording: string,
  ) {
    this.queue = new WriteQueue(recording);
    this.recorder = new Recorder(directory);
  }

  /** `env` is core's environment so far. Providers that are reached by reattach add to it. */
  async open(
    token: string,
    start: SessionStart,
    { running, legacy }: Interception,
    env: Environment,
  ): Promise<OpenSession> {
    const { directory, recorder } = this;
    const session = new CoreSession(this.queue, start);
    const { writer } = session;
    this.writers.push(writer);
    recorder.open(token, writer);

    let sockets = 0;
    const socket = (): Endpoint => ({ network: "unix", address: join(directory, `${token}.${sockets++}.sock`) });
    const context = {
      session: writer,
      identity: recorder.identities["P-521"],
      directory,
      cwd: start.workspace.directory,
      env,
    };
    const proxies: ReattachProxy[] = await Promise.all([
      ...running
        .filter(({ isRecorded }) => isRecorded)
        .map((each) =>
          proxyRunning(each, fullAddress(each.provider, start.workspace.flavour), socket(), {
            sessionFor: () => writer,
          }),
        ),
      ...legacy.map((each) => proxyLaunching(each, socket(), context)),
    ]);
    const entries = [...running.filter(({ isRecorded }) => !isRecorded), ...proxies.map(({ entry }) => entry)];
    return {
      env: proxies.length > 0 ? { ...env, TF_REATTACH_PROVIDERS: formatReattach(entries) } : env,
      end: async (exit) => {
        const endedAt = now();
        await Promise.all([recorder.finish(writer), ...proxies.map((proxy) => proxy.close())]);
        await session.end(exit, endedAt);
      },
    };
  }

  async close(): Promise<Recorded> {
    this.recorder.close();
    // Calls that were cut off note their ending a turn after their connection closes.
    for (let turn = 0; turn < 4; turn++) await new Promise(setImmediate);
    await this.queue.close();
    return {
      sessions: this.writers.flatMap(({ row }) => row.id ?? []),
      calls: this.writers.reduce((total, { callCount }) => total + callCount, 0),
      failure: this.queue.failure,
    };
  }
}

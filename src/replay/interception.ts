/** Puts the interceptor between core and a replay's servers, so that calls can be changed, recorded and watched. */

import { join } from "node:path";
import type { AddonFactory } from "../addons/index.js";
import { ensure } from "../collections.js";
import { contentChanges } from "../model/injection.js";
import type { Exit } from "../model/records.js";
import { Observable } from "../observable.js";
import type { Endpoint } from "../protocol/handshake.js";
import type { Listener } from "../proxy/listener.js";
import { proxyRunningProvider } from "../record/reattach.js";
import { Recorder } from "../record/recorder.js";
import { newRunId } from "../record/run-options.js";
import type { RecordedSession, SessionStart } from "../record/session.js";

export interface InterceptionOptions {
  /** The absolute path of the recording. */
  readonly recording: string;
  readonly injector: AddonFactory | undefined;
  readonly tell: (message: string) => void;
}

/** The proxies of one core command. It gets a session when core first connects to one of them. */
export class InterceptedCommand {
  /** Becomes true when anything other than the timing of a call is changed. */
  readonly hasChangedCalls = new Observable(false);
  private session: RecordedSession | undefined;
  private readonly proxies = new Map<string, { listener: Listener; endpoint: Promise<Endpoint> }>();

  /** `directory` is the command's private directory. */
  constructor(
    private readonly openSession: () => RecordedSession,
    private readonly directory: string,
  ) {}

  /** Where core is to connect, in place of the provider's `server`. */
  endpointFor(provider: string, server: Endpoint): Promise<Endpoint> {
    const { endpoint } = ensure(this.proxies, provider, () => {
      const listener = proxyRunningProvider(provider, server, { connected: () => this.open().hooks });
      const address = join(this.directory, `p${this.proxies.size}.sock`);
      return { listener, endpoint: listener.listen({ network: "unix", address }) };
    });
    return endpoint;
  }

  async end(exit: Exit): Promise<void> {
    await Promise.all([...this.proxies.values()].map(({ listener }) => listener.close()));
    await this.session?.end(exit);
  }

  private open(): RecordedSession {
    if (this.session) return this.session;
    this.session = this.openSession();
    this.session.hooks.add("change-notice", () => ({
      callChanged: (_call, injections) => {
        if (contentChanges(injections).length > 0) this.hasChangedCalls.set(true);
      },
    }));
    return this.session;
  }
}

/** The recorder of one `tfwire replay`. */
export class Interception {
  private readonly run = newRunId();

  private constructor(readonly recorder: Recorder) {}

  static async start({ recording, injector, tell }: InterceptionOptions): Promise<Interception> {
    const onWriteFailure = ({ message }: Error): void => tell(`not everything is being recorded: ${message}`);
    return new Interception(await Recorder.start({ recording, injector, tell, onWriteFailure }));
  }

  command(start: Omit<SessionStart, "run">, directory: string): InterceptedCommand {
    return new InterceptedCommand(() => this.recorder.openSession({ ...start, run: this.run }), directory);
  }
}

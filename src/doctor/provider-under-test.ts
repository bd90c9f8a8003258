import { createIdentity, type Identity, type IdentityOptions } from "../plugin/certificate.js";
import { Channel } from "../plugin/channel.js";
import { launchPlugin, type PluginProcess, type PluginStart } from "../plugin/launch.js";
import type { WireAnswer } from "../plugin/server.js";
import type { MethodName } from "../protocol/descriptors.generated.js";
import { type Handshake, isFault } from "../protocol/handshake.js";
import { findMethod, type Method } from "../protocol/methods.js";
import { NO_SCHEMA, type ProviderSchema } from "../protocol/schema.js";

/** A call that changes nothing. A provider that does not have it still answers, with UNIMPLEMENTED. */
const HEALTH_CHECK_PATH = "/grpc.health.v1.Health/Check";

/** A running provider that `doctor` checks. Unlike a `ProviderClient`, it is usable even if its start-up went wrong. */
export class ProviderUnderTest {
  /** Set by the schema check, for the checks after it. */
  schemas: ProviderSchema = NO_SCHEMA;
  private channel: Channel | undefined;

  private constructor(
    readonly binary: string,
    /** The time limit for one step. */
    readonly timeoutMs: number,
    readonly identity: Identity,
    readonly plugin: PluginProcess,
    readonly start: PluginStart,
  ) {}

  /** Launches the provider with a client certificate on `curve`, and waits for its first line. */
  static async launch(binary: string, timeoutMs: number, curve: IdentityOptions["curve"]): Promise<ProviderUnderTest> {
    const identity = createIdentity({ curve });
    const plugin = launchPlugin(binary, { identity, handshakeTimeoutMs: timeoutMs });
    return new ProviderUnderTest(binary, timeoutMs, identity, plugin, await plugin.started);
  }

  /** Only for the checks that come after those of the handshake's fields. */
  get handshake(): Required<Handshake> {
    const { handshake } = this.start;
    if (isFault(handshake) || !handshake.certificate) throw new Error("this check needs a valid handshake");
    return { ...handshake, certificate: handshake.certificate };
  }

  /** The method as the provider's protocol has it. */
  method(kind: MethodName): Method {
    const method = findMethod(kind, this.handshake.protocol);
    if (!method) throw new Error(`protocol ${this.handshake.protocol} has no method ${kind}`);
    return method;
  }

  /** Sends one call, and connects first if need be. The request is empty unless one is given. */
  send(kind: MethodName, options: { request?: Uint8Array; timeoutMs?: number } = {}): Promise<WireAnswer> {
    const { request = Buffer.alloc(0), timeoutMs = this.timeoutMs } = options;
    return this.connect().send(this.method(kind).path, [request], timeoutMs);
  }

  /** Whether the provider answers calls. One that has begun to exit does not, though its process may still be there. */
  async isServing(): Promise<boolean> {
    if (isFault(this.start.handshake)) return false;
    const { status } = await this.connect().send(HEALTH_CHECK_PATH, [Buffer.alloc(0)], this.timeoutMs);
    return !["UNAVAILABLE", "CANCELLED", "DEADLINE_EXCEEDED"].includes(status);
  }

  private connect(): Channel {
    this.channel ??= new Channel(this.handshake, this.identity);
    return this.channel;
  }

  disconnect(): void {
    this.channel?.close();
  }

  /** Kills the provider if it is still running. */
  async close(): Promise<void> {
    this.disconnect();
    await this.plugin.stop();
  }
}

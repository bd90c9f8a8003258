import type { Socket } from "node:net";
import {
  CallCredentials,
  ChannelCredentials,
  Client,
  credentials,
  type experimental,
  Metadata,
  type StatusObject,
} from "@grpc/grpc-js";
import type { Endpoint, Handshake } from "../protocol/handshake.js";
import { statusName } from "../protocol/status.js";
import { MAX_DELAY_MS } from "../system/timers.js";
import { asBuffer } from "../values/value.js";
import type { Identity } from "./certificate.js";
import { GRPC_OPTIONS, passBytes } from "./grpc-options.js";
import type { WireAnswer } from "./server.js";
import { checkConnection, type MutualTls, negotiate } from "./tls.js";
import { legacyDemands } from "./tls-demands.js";

/** How a call ends that has had no answer within its time limit. */
export const TIMED_OUT = {
  status: "DEADLINE_EXCEEDED",
  statusMessage: "no answer came within the time limit",
} as const;

/** The status alone does not tell, since a provider may send it too, as when its own API has timed out. */
export function hasTimedOut({ status, statusMessage }: Omit<WireAnswer, "messages">): boolean {
  return status === TIMED_OUT.status && statusMessage === TIMED_OUT.statusMessage;
}

function grpcTarget({ network, address }: Endpoint): string {
  if (network === "unix") return `unix:${address}`;
  return address.startsWith(":") ? `127.0.0.1${address}` : address;
}

/**
 * Has grpc-js use our own TLS client. Its usual one leaves the certificate to OpenSSL, which refuses some that core
 * accepts. No core takes part in a channel, so the provider only has to suit the core that accepts the most.
 */
class PluginCredentials extends ChannelCredentials {
  constructor(private readonly tls: MutualTls) {
    super();
  }

  override _isSecure(): boolean {
    return true;
  }

  override _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  override _createSecureConnector(): experimental.SecureConnector {
    return {
      connect: async (socket) => ({ socket: await this.secure(socket), secure: true }),
      waitForReady: () => Promise.resolve(),
      getCallCredentials: () => CallCredentials.createEmpty(),
      destroy: () => undefined,
    };
  }

  private async secure(plain: Socket): Promise<Socket> {
    const demands = legacyDemands();
    const socket = await negotiate({ socket: plain }, this.tls.identity, demands.offer);
    const refusal = checkConnection(socket, this.tls.certificate, demands);
    if (!refusal) return socket;
    socket.destroy();
    throw refusal;
  }
}

/** Mutual TLS that trusts only the plugin's certificate, or plaintext if either side has none. */
function grpcCredentials(certificate: Buffer | undefined, identity: Identity | undefined): ChannelCredentials {
  return certificate && identity ? new PluginCredentials({ identity, certificate }) : credentials.createInsecure();
}

/** A gRPC connection to a plugin, which sends and receives messages as bytes. */
export class Channel {
  private readonly client: Client;

  constructor(handshake: Handshake, identity: Identity | undefined) {
    this.client = new Client(grpcTarget(handshake), grpcCredentials(handshake.certificate, identity), {
      ...GRPC_OPTIONS,
      // A plugin's certificate is for `localhost`, whatever its address is.
      "grpc.default_authority": "localhost",
      // Without this, channels to the same address would share one connection.
      "grpc.use_local_subchannel_pool": 1,
    });
  }

  /**
   * Makes one call of any kind, and collects its responses. It never rejects: a failure is the answer's status.
   *
   * The time limit is not sent as a gRPC deadline, since core sends none. A provider that got one would end the call by
   * itself, with an error of its own, and a call that hangs would look like one that fails.
   */
  send(
    path: string,
    requests: readonly Uint8Array[],
    timeoutMs: number = Number.POSITIVE_INFINITY,
  ): Promise<WireAnswer> {
    const call = this.client.makeBidiStreamRequest(path, passBytes, passBytes, new Metadata());
    for (const request of requests) call.write(asBuffer(request));
    call.end();

    const messages: Buffer[] = [];
    call.on("data", (message: Buffer) => messages.push(message));
    return new Promise((resolve) => {
      const giveUp = (): void => {
        resolve({ messages, ...TIMED_OUT });
        call.cancel();
      };
      const timer = timeoutMs <= MAX_DELAY_MS ? setTimeout(giveUp, timeoutMs) : undefined;
      const finish = ({ code, details }: StatusObject): void => {
        clearTimeout(timer);
        const status = statusName(code);
        // The status can be emitted before the last `data` event.
        setImmediate(() => resolve({ messages, status, statusMessage: status === "OK" ? "" : details }));
      };
      // A call that fails emits both events, with the same code and details.
      call.on("error", finish);
      call.on("status", finish);
    });
  }

  close(): void {
    this.client.close();
  }
}

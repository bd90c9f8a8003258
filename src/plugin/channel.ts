import { type ChannelCredentials, Client, credentials, Metadata, type StatusObject } from "@grpc/grpc-js";
import type { Endpoint, Handshake } from "../protocol/handshake.js";
import { statusName } from "../protocol/status.js";
import { asBuffer } from "../values/value.js";
import { type Identity, toPem } from "./certificate.js";
import { GRPC_OPTIONS, passBytes } from "./grpc-options.js";
import type { WireAnswer } from "./server.js";
import { checkLocalhost } from "./tls.js";

function grpcTarget({ network, address }: Endpoint): string {
  if (network === "unix") return `unix:${address}`;
  return address.startsWith(":") ? `127.0.0.1${address}` : address;
}

/** Mutual TLS that trusts only the plugin's certificate, or plaintext if either side has none. */
function grpcCredentials(certificate: Buffer | undefined, identity: Identity | undefined): ChannelCredentials {
  if (!certificate || !identity) return credentials.createInsecure();
  const trusted = Buffer.from(toPem(certificate));
  return credentials.createSsl(trusted, Buffer.from(identity.key), Buffer.from(identity.cert), {
    checkServerIdentity: checkLocalhost,
  });
}

/** A gRPC connection to a plugin, which sends and receives messages as bytes. */
export class Channel {
  private readonly client: Client;

  constructor(handshake: Handshake, identity: Identity | undefined) {
    this.client = new Client(grpcTarget(handshake), grpcCredentials(handshake.certificate, identity), {
      ...GRPC_OPTIONS,
      // A plugin's certificate is for `localhost`, whatever its address is.
      "grpc.ssl_target_name_override": "localhost",
      "grpc.default_authority": "localhost",
      // Without this, channels to the same address would share one connection.
      "grpc.use_local_subchannel_pool": 1,
    });
  }

  /** Makes one call of any kind, and collects its responses. It never rejects: a failure is the answer's status. */
  send(
    path: string,
    requests: readonly Uint8Array[],
    timeoutMs: number = Number.POSITIVE_INFINITY,
  ): Promise<WireAnswer> {
    const deadline = Date.now() + timeoutMs;
    const call = this.client.makeBidiStreamRequest(path, passBytes, passBytes, new Metadata(), { deadline });
    for (const request of requests) call.write(asBuffer(request));
    call.end();

    const messages: Buffer[] = [];
    call.on("data", (message: Buffer) => messages.push(message));
    return new Promise((resolve) => {
      const finish = ({ code, details }: StatusObject): void => {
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

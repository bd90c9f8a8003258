import { Client, credentials, Metadata, type StatusObject } from "@grpc/grpc-js";
import type { Handshake } from "../protocol/handshake.js";
import { statusName } from "../protocol/status.js";
import { asBuffer } from "../values/value.js";
import { type Identity, toPem } from "./certificate.js";
import { asIs, GRPC_OPTIONS } from "./grpc-options.js";
import type { WireAnswer } from "./server.js";
import { checkLocalhost } from "./tls.js";

/** A gRPC connection to a plugin, in bytes. */
export class Channel {
  private readonly client: Client;

  constructor({ network, address, certificate }: Handshake, identity: Identity | undefined) {
    const security =
      certificate && identity
        ? credentials.createSsl(
            Buffer.from(toPem(certificate)),
            Buffer.from(identity.key),
            Buffer.from(identity.cert),
            { checkServerIdentity: checkLocalhost },
          )
        : credentials.createInsecure();
    const names = {
      "grpc.ssl_target_name_override": "localhost",
      "grpc.default_authority": "localhost",
      "grpc.use_local_subchannel_pool": 1,
    };
    this.client = new Client(network === "unix" ? `unix:${address}` : address.replace(/^:/, "127.0.0.1:"), security, {
      ...GRPC_OPTIONS,
      ...names,
    });
  }

  /** Never rejects: a failure is a status. */
  send(
    path: string,
    requests: readonly Uint8Array[],
    timeoutMs: number = Number.POSITIVE_INFINITY,
  ): Promise<WireAnswer> {
    const call = this.client.makeBidiStreamRequest(path, asIs, asIs, new Metadata(), {
      deadline: Date.now() + timeoutMs,
    });
    const messages: Buffer[] = [];
    for (const request of requests) call.write(asBuffer(request));
    return new Promise((resolve) => {
      call.on("data", (message: Buffer) => messages.push(message)).on("error", () => {});
      call.on("status", ({ code, details }: StatusObject) =>
        setImmediate(() => resolve({ messages, status: statusName(code), statusMessage: code === 0 ? "" : details })),
      );
      call.end();
    });
  }

  close(): void {
    this.client.close();
  }
}

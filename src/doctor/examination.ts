import { createIdentity, type Identity, type IdentityOptions } from "../plugin/certificate.js";
import { Channel } from "../plugin/channel.js";
import { PluginProcess } from "../plugin/launch.js";
import type { WireAnswer } from "../plugin/server.js";
import type { Handshake } from "../protocol/handshake.js";
import { findMethod, type Method } from "../protocol/methods.js";
import { NO_SCHEMA, type ProviderSchema } from "../protocol/schema.js";

export interface Problem {
  readonly problem: string;
  readonly advice: string;
  /** Core puts up with it. */
  readonly isMinor?: boolean;
}

/** A provider under examination, and what is known of it so far. */
export class Examination {
  readonly identity: Identity;
  readonly plugin: PluginProcess;
  stdout = "";
  line = "";
  handshake: Handshake | undefined;
  channel: Channel | undefined;
  schemas: ProviderSchema = NO_SCHEMA;

  constructor(
    readonly binary: string,
    readonly directory: string,
    readonly timeoutMs: number,
    curve: IdentityOptions["curve"],
  ) {
    this.identity = createIdentity({ curve });
    const onOutput = (stream: string, data: Buffer): void => {
      if (stream === "stdout" && this.stdout.length < 65_536) this.stdout += data.toString();
    };
    this.plugin = new PluginProcess(binary, { identity: this.identity, socketDirectory: directory, onOutput });
  }

  get ready(): Handshake & { certificate: Buffer } {
    return this.handshake as Handshake & { certificate: Buffer };
  }

  method(name: string): Method {
    return findMethod(name, this.ready.protocol) as Method;
  }

  send(path: string, request: Uint8Array = Buffer.alloc(0), timeoutMs = this.timeoutMs): Promise<WireAnswer> {
    this.channel ??= new Channel(this.ready, this.identity);
    return this.channel.send(path, [request], timeoutMs);
  }
}

/** A string says what was found, when all is well. */
export type Step = (exam: Examination) => string | Problem | Promise<string | Problem>;

import { resolve } from "node:path";
import { sum } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Call, type DecodedCall, type Exit, UNLINKED } from "../model/records.js";
import { decodeMessage, wireSource } from "../protocol/decode.js";
import { diagnosticsIn, hasError } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { type Handshake, isFault } from "../protocol/handshake.js";
import { findMethod, METHODS, type Method } from "../protocol/methods.js";
import { NO_SCHEMA, ProviderSchema } from "../protocol/schema.js";
import { type CallContext, typeNameIn } from "../protocol/slots.js";
import { type Plain, toValue } from "../values/plain.js";
import { createIdentity } from "./certificate.js";
import { Channel } from "./channel.js";
import { EXIT_GRACE_MS, type LaunchOptions, launchPlugin, type PluginProcess } from "./launch.js";
import { completeRequest } from "./requests.js";

export interface ClientOptions extends Pick<LaunchOptions, "cwd" | "env"> {
  /** The provider's address, for the calls that come back. */
  readonly address?: string;
}

/** A provider that this process has launched, and talks to as core would. Close it when done. */
export class ProviderClient {
  schemas: ProviderSchema = NO_SCHEMA;
  private calls = 0;

  private constructor(
    readonly protocol: 5 | 6,
    readonly plugin: PluginProcess,
    private readonly channel: Channel,
    private readonly address: string,
  ) {}

  /** Starts a provider of either protocol, with mutual TLS, and fetches its schemas. */
  static async launch(binary: string, { cwd, env, address = binary }: ClientOptions = {}): Promise<ProviderClient> {
    const identity = createIdentity();
    const plugin = launchPlugin(resolve(binary), { cwd, env, identity });
    let channel: Channel | undefined;
    try {
      const handshake = await readHandshake(binary, plugin);
      channel = new Channel(handshake, identity);
      const client = new ProviderClient(handshake.protocol, plugin, channel, address);
      await client.fetchSchemas(binary);
      return client;
    } catch (error) {
      channel?.close();
      await plugin.stop();
      throw error;
    }
  }

  /** The method with this name in either protocol. */
  method(name: string): Method {
    const method = findMethod(name, this.protocol);
    if (method && method.role !== "plumbing") return method;
    if (method?.kind === "StopProvider") return method;
    const names = METHODS.filter(({ path }) => path.startsWith(`/tfplugin${this.protocol}.Provider/`)).map(
      (each) => each.name,
    );
    throw new TfwireError(`protocol ${this.protocol} has no method ${name}`, `It has ${names.join(", ")}.`);
  }

  /**
   * Sends one call. The request goes by protobuf field names; absent attributes are filled in, and the
   * proposed state is computed. A diagnostic or a gRPC failure is part of the result, not an exception.
   */
  async call(name: string, request: Plain = {}): Promise<DecodedCall> {
    const [method, given] = [this.method(name), toValue(request)];
    const context: CallContext = { method, schemas: this.schemas, typeName: typeNameIn(given) };
    const sent = completeRequest(context, given);
    const bytes = encodeMessage(context, "request", sent);
    const startedAt = performance.timeOrigin + performance.now();
    const { messages, status, statusMessage } = await this.channel.send(method.path, [bytes]);
    const endedAt = performance.timeOrigin + performance.now();
    const response = messages.map((message) => decodeMessage(context, "response", message));
    const sizes = { requestBytes: bytes.length, responseBytes: sum(messages.map(({ length }) => length)) };
    const call: Call = {
      ...UNLINKED,
      ...sizes,
      id: ++this.calls,
      session: 0,
      launch: 0,
      provider: this.address,
      method,
      typeName: context.typeName,
      startedAt,
      endedAt,
      status,
      statusMessage,
      failed: hasError(response),
    };
    return { call, context, request: [sent], response };
  }

  /** Asks the provider to exit, and kills it if it does not. */
  async close(): Promise<Exit> {
    await this.channel.send("/plugin.GRPCController/Shutdown", [Buffer.alloc(0)], EXIT_GRACE_MS);
    this.channel.close();
    return this.plugin.stop(EXIT_GRACE_MS);
  }

  private async fetchSchemas(binary: string): Promise<void> {
    // A provider that prints blocks unless this stream is read.
    void this.channel.send("/plugin.GRPCStdio/StreamStdio", [Buffer.alloc(0)]);
    const sources = [];
    for (const method of [this.method("GetProviderSchema"), this.method("GetResourceIdentitySchemas")]) {
      const { messages, status, statusMessage } = await this.channel.send(method.path, [Buffer.alloc(0)]);
      if (messages[0]) sources.push(wireSource(method.path, messages[0]));
      else if (sources.length === 0)
        throw new TfwireError(`${binary} gave no schema: ${status} ${statusMessage}`, doctorHint(binary));
    }
    this.schemas = new ProviderSchema(sources);
    if (this.schemas.message("provider")) return;
    const [problem] = (await this.call("GetProviderSchema")).response
      .flatMap(diagnosticsIn)
      .filter(({ isError }) => isError);
    if (problem) throw new TfwireError(`${binary} gave no schema: ${problem.summary}. ${problem.detail}`.trim());
  }
}

function doctorHint(binary: string): string {
  return `\`tfwire doctor ${binary}\` checks each step of its start-up.`;
}

async function readHandshake(binary: string, plugin: PluginProcess): Promise<Handshake> {
  const { handshake } = await plugin.started;
  if (!isFault(handshake)) return handshake;
  throw new TfwireError(
    `the handshake of ${binary} failed on its ${handshake.field}: ${handshake.problem}`,
    doctorHint(binary),
  );
}

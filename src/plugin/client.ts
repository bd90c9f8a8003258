import { resolve } from "node:path";
import { sum } from "../collections.js";
import { TfwireError } from "../errors.js";
import { type Call, type DecodedCall, type Exit, UNLINKED } from "../model/records.js";
import { decodeMessage, schemaSourceFromBytes } from "../protocol/decode.js";
import { diagnosticsIn, hasError } from "../protocol/diagnostics.js";
import { encodeMessage } from "../protocol/encode.js";
import { isFault } from "../protocol/handshake.js";
import { exitReason } from "../protocol/log-lines.js";
import { findMethod, METHODS, type Method } from "../protocol/methods.js";
import { NO_SCHEMA, ProviderSchema, type SchemaSource } from "../protocol/schema.js";
import { type CallContext, typeNameIn } from "../protocol/slots.js";
import { now } from "../system/timers.js";
import { type Plain, toValue } from "../values/plain.js";
import { createIdentity } from "./certificate.js";
import { Channel } from "./channel.js";
import { EXIT_GRACE_MS, type LaunchOptions, launchPlugin, type PluginProcess } from "./launch.js";
import { completeRequest } from "./requests.js";

const SHUTDOWN_PATH = "/plugin.GRPCController/Shutdown";
const STDIO_PATH = "/plugin.GRPCStdio/StreamStdio";
const EMPTY_MESSAGE = Buffer.alloc(0);

export interface ClientOptions extends Pick<LaunchOptions, "cwd" | "env"> {
  /** The provider's address, to put in the calls that `call` returns. The default is the binary's path. */
  readonly address?: string;
}

/** A provider that this process has launched, and talks to as core would. Close it when done. */
export class ProviderClient {
  schemas: ProviderSchema = NO_SCHEMA;
  private callCount = 0;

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
      const { handshake, line, timedOut } = await plugin.started;
      const reason = line === null && !timedOut ? exitReason(plugin.stderr) : undefined;
      if (reason) throw new TfwireError(`${binary} ended before its handshake: ${reason}`, doctorHint(binary));
      if (isFault(handshake)) {
        const message = `the handshake of ${binary} failed on its ${handshake.field}: ${handshake.problem}`;
        throw new TfwireError(message, doctorHint(binary));
      }
      channel = new Channel(handshake, identity);
      const client = new ProviderClient(handshake.protocol, plugin, channel, address);
      // A Go provider that prints blocks unless this stream is read. It stays open, so it is not awaited.
      void channel.send(STDIO_PATH, [EMPTY_MESSAGE]);
      await client.fetchSchemas(binary);
      return client;
    } catch (error) {
      channel?.close();
      await plugin.stop();
      throw error;
    }
  }

  /** Finds a method by its name in either protocol. Throws if this provider's protocol does not have it. */
  method(name: string): Method {
    const method = findMethod(name, this.protocol);
    // go-plugin's own methods, such as Shutdown, are for this class alone to call.
    if (method && (method.role !== "plumbing" || method.kind === "StopProvider")) return method;

    const service = `/tfplugin${this.protocol}.Provider/`;
    const names = METHODS.filter(({ path }) => path.startsWith(service)).map((each) => each.name);
    throw new TfwireError(`protocol ${this.protocol} has no method ${name}`, `It has ${names.join(", ")}.`);
  }

  /**
   * Sends one call. The request uses protobuf field names. Absent attributes are filled in, and the
   * proposed state is computed. A diagnostic or a gRPC failure is part of the result, not an exception. After
   * `timeoutMs`, the call ends with the status `DEADLINE_EXCEEDED`.
   */
  async call(name: string, request: Plain = {}, timeoutMs?: number): Promise<DecodedCall> {
    const method = this.method(name);
    const given = toValue(request);
    const context: CallContext = { method, schemas: this.schemas, typeName: typeNameIn(given) };
    const sent = completeRequest(context, given);
    const bytes = encodeMessage(context, "request", sent);

    const startedAt = now();
    const { messages, status, statusMessage } = await this.channel.send(method.path, [bytes], timeoutMs);
    const endedAt = now();

    const response = messages.map((message) => decodeMessage(context, "response", message));
    this.callCount += 1;
    const call: Call = {
      ...UNLINKED,
      id: this.callCount,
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
      requestBytes: bytes.length,
      responseBytes: sum(messages.map(({ length }) => length)),
    };
    return { call, context, request: [sent], response };
  }

  /** Asks the provider to exit, and kills it if it does not. */
  async close(): Promise<Exit> {
    await this.channel.send(SHUTDOWN_PATH, [EMPTY_MESSAGE], EXIT_GRACE_MS);
    this.channel.close();
    return this.plugin.stop(EXIT_GRACE_MS);
  }

  private async fetchSchemas(binary: string): Promise<void> {
    const schemaPath = this.method("GetProviderSchema").path;
    const { messages, status, statusMessage } = await this.channel.send(schemaPath, [EMPTY_MESSAGE]);
    if (!messages[0]) throw new TfwireError(`${binary} gave no schema: ${status} ${statusMessage}`, doctorHint(binary));
    const sources: SchemaSource[] = [schemaSourceFromBytes(schemaPath, messages[0])];

    // Older providers do not have this method.
    const identityPath = this.method("GetResourceIdentitySchemas").path;
    const identities = await this.channel.send(identityPath, [EMPTY_MESSAGE]);
    if (identities.messages[0]) sources.push(schemaSourceFromBytes(identityPath, identities.messages[0]));

    this.schemas = new ProviderSchema(sources);
    if (this.schemas.message("provider")) return;
    // The response has no schema for the provider itself. Its diagnostics may say why.
    const { response } = await this.call("GetProviderSchema");
    const error = response.flatMap(diagnosticsIn).find(({ isError }) => isError);
    if (error) throw new TfwireError(`${binary} gave no schema: ${error.summary}. ${error.detail}`.trim());
  }
}

function doctorHint(binary: string): string {
  return `\`tfwire doctor ${binary}\` checks each step of its start-up.`;
}

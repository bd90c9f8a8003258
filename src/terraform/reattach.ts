/**
 * The value of `TF_REATTACH_PROVIDERS`, which tells core to use providers that are already running.
 * Core reads it in `parseReattachProviders`.
 */
import { reasonOf, TfwireError } from "../errors.js";
import type { Endpoint } from "../protocol/handshake.js";
import { type Json, JsonNumber, jsonAt, jsonText, parseJson } from "../values/json.js";

/** One running provider. */
export interface Reattachment {
  /** The provider's address, as given. */
  readonly provider: string;
  readonly protocol: number;
  readonly endpoint: Endpoint;
}

const JSON_LOG_LINES = /^\{"@.*$/gm;
const DEFAULT_PROTOCOL = 5;
const HINT = "Start the provider with -debug, and pass the TF_REATTACH_PROVIDERS line that it prints.";

/**
 * Takes the value alone, or as a provider prints it for any shell: with the variable's name, quotes and text around it.
 */
export function parseReattach(printed: string): Reattachment[] {
  let json: Json;
  try {
    json = parseJson(extractJson(printed), { edited: true });
  } catch (cause) {
    throw new TfwireError(`the TF_REATTACH_PROVIDERS value is not JSON (${reasonOf(cause)})`, HINT, { cause });
  }
  if (!(json instanceof Map)) return [];
  return [...json].map(([provider, entry]) => parseEntry(provider, entry));
}

/** The text from the first brace to the last, without the escapes that a shell needs inside double or single quotes. */
function extractJson(printed: string): string {
  const text = printed.replace(JSON_LOG_LINES, "");
  const quoted = text.slice(Math.max(0, text.indexOf("{")), text.lastIndexOf("}") + 1);
  const isInDoubleQuotes = quoted.startsWith('{\\"');
  return isInDoubleQuotes ? quoted.replaceAll('\\"', '"') : quoted.replaceAll(`'"'"'`, "'");
}

function parseEntry(provider: string, entry: Json): Reattachment {
  const network = jsonText(entry, "Addr", "Network");
  const address = jsonText(entry, "Addr", "String");
  if ((network !== "unix" && network !== "tcp") || !address) {
    throw new TfwireError(`the entry for ${provider} needs an Addr with a Network of unix or tcp, and a String`, HINT);
  }
  if (jsonText(entry, "Protocol") === "netrpc") {
    throw new TfwireError(`${provider} speaks netrpc, and tfwire supports only gRPC`);
  }
  const version = jsonAt(entry, "ProtocolVersion");
  const protocol = version instanceof JsonNumber ? Number(version.text) : 0;
  return { provider, protocol: protocol || DEFAULT_PROTOCOL, endpoint: { network, address } };
}

/** The value for providers that this process serves. */
export function formatReattach(entries: readonly Reattachment[]): string {
  const members = entries.map(({ provider, protocol, endpoint }) => {
    const entry = {
      Protocol: "grpc",
      ProtocolVersion: protocol,
      // Core polls this process to see that the server is still there.
      Pid: process.pid,
      // This keeps core from stopping the process when it is done.
      Test: true,
      Addr: { Network: endpoint.network, String: endpoint.address },
    };
    return [provider, entry];
  });
  return JSON.stringify(Object.fromEntries(members));
}

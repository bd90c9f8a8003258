/** The value of `TF_REATTACH_PROVIDERS`, by which core uses providers that are already running. */
import { reasonOf, TfwireError } from "../errors.js";
import type { Endpoint } from "../protocol/handshake.js";
import { type Json, JsonNumber, jsonAt, jsonText, parseJson } from "../values/json.js";

export interface Reattachment {
  /** The provider's address, as given. */
  readonly provider: string;
  readonly protocol: number;
  readonly endpoint: Endpoint;
}

const LOG_LINES = /^\{"@.*$/gm;

const HINT = "Start the provider with -debug, and pass the TF_REATTACH_PROVIDERS line that it prints.";

/** Takes the value alone, or as a provider prints it for any shell: with the variable's name, quotes and text around it. */
export function parseReattach(printed: string): Reattachment[] {
  const text = printed.replace(LOG_LINES, "");
  const body = text.slice(Math.max(0, text.indexOf("{")), text.lastIndexOf("}") + 1);
  let json: Json;
  try {
    json = parseJson(body.startsWith('{\\"') ? body.replaceAll('\\"', '"') : body.replaceAll(`'"'"'`, "'"), {
      edited: true,
    });
  } catch (cause) {
    throw new TfwireError(`the TF_REATTACH_PROVIDERS value is not JSON (${reasonOf(cause)})`, HINT, { cause });
  }
  return [...(json instanceof Map ? json : [])].map(([provider, entry]) => {
    const [network, address, version] = [
      jsonText(entry, "Addr", "Network"),
      jsonText(entry, "Addr", "String"),
      jsonAt(entry, "ProtocolVersion"),
    ];
    if ((network !== "unix" && network !== "tcp") || !address) {
      throw new TfwireError(
        `the entry for ${provider} needs an Addr with a Network of unix or tcp, and a String`,
        HINT,
      );
    }
    if (jsonText(entry, "Protocol") === "netrpc")
      throw new TfwireError(`${provider} speaks netrpc, and tfwire only gRPC`);
    return {
      provider,
      protocol: (version instanceof JsonNumber && Number(version.text)) || 5,
      endpoint: { network, address },
    };
  });
}

/** Core polls `Pid` to see that the server lives. `Test` keeps it from stopping that process. */
export function formatReattach(entries: readonly Reattachment[]): string {
  const entry = ({ protocol, endpoint }: Reattachment): object => ({
    Protocol: "grpc",
    ProtocolVersion: protocol,
    Pid: process.pid,
    Test: true,
    Addr: { Network: endpoint.network, String: endpoint.address },
  });
  return JSON.stringify(Object.fromEntries(entries.map((each) => [each.provider, entry(each)])));
}

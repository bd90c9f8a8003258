import { X509Certificate } from "node:crypto";
import { attemptAnything } from "../errors.js";

export const MAGIC_COOKIE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
} as const;

export interface Endpoint {
  readonly network: "unix" | "tcp";
  /** A socket path, or HOST:PORT. */
  readonly address: string;
}

export interface Handshake extends Endpoint {
  readonly protocol: 5 | 6;
  /** DER. Absent when the plugin serves plaintext. */
  readonly certificate?: Buffer;
}

export interface HandshakeFault {
  /** The name of the field at fault, or `line`. */
  readonly field: string;
  readonly problem: string;
  readonly advice: string;
}

export const HANDSHAKE_FIELDS = [
  "go-plugin version",
  "protocol version",
  "network",
  "address",
  "transport",
  "certificate",
  "multiplexing",
] as const;

/** Core reads the handshake with Go's `bufio.Scanner`, which gives up on a longer line. */
export const MAX_HANDSHAKE_BYTES = 64 * 1024;

/** go-plugin takes a sixth field this short for something other than a certificate. */
const MAX_IGNORED_CERTIFICATE_LENGTH = 50;

export function splitHandshake(line: string): string[] {
  return line.trim().split("|");
}

/** Reads a plugin's first line as core does. `tls` says whether the plugin was sent a client certificate. */
export function parseHandshake(line: string, tls: boolean): Handshake | HandshakeFault {
  const fields = splitHandshake(line);
  const [version = "", protocol = "", network = "", address = "", transport = "netrpc", encoded = ""] = fields;
  const fault = (index: number, problem: string, advice: string): HandshakeFault => ({
    field: HANDSHAKE_FIELDS[index] ?? "line",
    problem,
    advice,
  });

  if (fields.length < 4) {
    const problem = line.trim() === "" ? "nothing was printed" : "the first line on stdout is not a handshake";
    return fault(-1, problem, "Print 1|6|unix|SOCKET|grpc|CERTIFICATE before anything else, and log to stderr.");
  }
  if (version !== "1") {
    return fault(0, `it is ${JSON.stringify(version)}`, "The first field must be 1, with nothing printed before it.");
  }
  if (protocol === "4") {
    return fault(
      1,
      "this is a protocol 4 plugin",
      "It speaks Go net/rpc, for Terraform 0.11 and older. Use a newer build.",
    );
  }
  if (protocol !== "5" && protocol !== "6") {
    return fault(1, `it is ${JSON.stringify(protocol)}`, "Print 5 or 6: the major version alone.");
  }
  if (network !== "unix" && network !== "tcp")
    return fault(2, `it is ${JSON.stringify(network)}`, "Print unix or tcp.");
  if (network === "tcp" ? !splitHostPort(address) : address === "") {
    return fault(3, `it is ${JSON.stringify(address)}`, "Print the socket's path, or 127.0.0.1:PORT for tcp.");
  }
  if (transport !== "grpc") return fault(4, `it is ${JSON.stringify(transport)}`, "Print grpc as the fifth field.");

  const handshake: Handshake = { protocol: protocol === "5" ? 5 : 6, network, address };
  if (encoded.length <= MAX_IGNORED_CERTIFICATE_LENGTH) {
    if (!tls) return handshake;
    return fault(
      5,
      "there is none, but core speaks TLS",
      "When PLUGIN_CLIENT_CERT is set, serve TLS and print your certificate.",
    );
  }
  if (!tls)
    return fault(5, "there is one, but core asked for no TLS", "Leave it empty when PLUGIN_CLIENT_CERT is not set.");
  if (encoded.endsWith("=")) return fault(5, "its base64 has padding", "Strip the trailing = characters.");
  if (/[^A-Za-z0-9+/]/.test(encoded)) {
    return fault(5, "it is not standard base64", "Encode the DER bytes on one line, with + and / and no PEM armour.");
  }
  const certificate = Buffer.from(encoded, "base64");
  if (!attemptAnything(() => new X509Certificate(certificate))?.raw.equals(certificate)) {
    return fault(5, "it is not a DER certificate", "Encode the certificate's DER bytes, not its PEM text or its key.");
  }
  return { ...handshake, certificate };
}

export function isFault(result: Handshake | HandshakeFault): result is HandshakeFault {
  return "problem" in result;
}

export function formatHandshake({ protocol, network, address, certificate }: Handshake): string {
  return [1, protocol, network, address, "grpc", certificate?.toString("base64").replace(/=+$/, "") ?? ""].join("|");
}

export function splitHostPort(address: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([^\]]*)\]|([^:]*)):(\d{1,5})$/.exec(address) ?? [];
  return port && Number(port) < 65536 ? { host: bracketed || plain || "127.0.0.1", port: Number(port) } : undefined;
}

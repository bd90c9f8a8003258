/**
 * The line that a plugin prints on stdout to tell core where it listens, such as `1|6|unix|/tmp/plugin1|grpc|MIIC…`.
 */
import { X509Certificate } from "node:crypto";
import { errorCode } from "../errors.js";

/** Core sets this variable so that a plugin can tell that it was not started by hand. */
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
  /** The plugin's certificate as DER. Absent when the plugin serves plaintext. */
  readonly certificate?: Buffer;
}

/** Why core would refuse a handshake. */
export interface HandshakeFault {
  /** The field at fault, or `line` if the line as a whole is wrong. */
  readonly field: HandshakeField | "line";
  readonly problem: string;
  /** What the provider's author should change. */
  readonly advice: string;
}

/** The fields of the line, in order. */
export const HANDSHAKE_FIELDS = [
  "go-plugin version",
  "protocol version",
  "network",
  "address",
  "transport",
  "certificate",
  "multiplexing",
] as const;

export type HandshakeField = (typeof HANDSHAKE_FIELDS)[number];

/** The fields up to the address are required. */
export const MIN_HANDSHAKE_FIELDS = 4;

/** Core reads the handshake with Go's `bufio.Scanner`, which gives up on a longer line. */
export const MAX_HANDSHAKE_BYTES = 64 * 1024;

/** go-plugin ignores a certificate field of up to this length, because old plugins used it for other data. */
const MAX_IGNORED_CERTIFICATE_LENGTH = 50;
const MAX_PORT = 65_535;

export function splitHandshake(line: string): string[] {
  return line.trim().split("|");
}

function fault(field: HandshakeFault["field"], problem: string, advice: string): HandshakeFault {
  return { field, problem, advice };
}

function wrongValue(field: HandshakeField, value: string, advice: string): HandshakeFault {
  return fault(field, `it is ${JSON.stringify(value)}`, advice);
}

/**
 * Reads a plugin's first line as go-plugin's `Client.Start` does, and names the first field at fault.
 * `tls` says whether the plugin was sent a client certificate.
 */
export function parseHandshake(line: string, tls: boolean): Handshake | HandshakeFault {
  const fields = splitHandshake(line);
  if (fields.length < MIN_HANDSHAKE_FIELDS) {
    const problem = line.trim() === "" ? "nothing was printed" : "the first line on stdout is not a handshake";
    return fault("line", problem, "Print 1|6|unix|SOCKET|grpc|CERTIFICATE before anything else, and log to stderr.");
  }

  const [version = "", protocol = "", network = "", address = "", transport = "netrpc", certificate = ""] = fields;
  if (version !== "1") {
    return wrongValue("go-plugin version", version, "The first field must be 1, with nothing printed before it.");
  }
  if (protocol === "4") {
    const advice = "It speaks Go net/rpc, for Terraform 0.11 and older. Use a newer build.";
    return fault("protocol version", "this is a protocol 4 plugin", advice);
  }
  if (protocol !== "5" && protocol !== "6") {
    return wrongValue("protocol version", protocol, "Print 5 or 6: the major version alone.");
  }
  if (network !== "unix" && network !== "tcp") return wrongValue("network", network, "Print unix or tcp.");
  const isValidAddress = network === "tcp" ? splitHostPort(address) !== undefined : address !== "";
  if (!isValidAddress) return wrongValue("address", address, "Print the socket's path, or 127.0.0.1:PORT for tcp.");
  if (transport !== "grpc") return wrongValue("transport", transport, "Print grpc as the fifth field.");

  return withCertificate({ protocol: protocol === "5" ? 5 : 6, network, address }, certificate, tls);
}

/** Checks and adds the certificate field. go-plugin decodes it in `Client.loadServerCert`. */
function withCertificate(handshake: Handshake, base64: string, tls: boolean): Handshake | HandshakeFault {
  const refuse = (problem: string, advice: string): HandshakeFault => fault("certificate", problem, advice);

  if (base64.length <= MAX_IGNORED_CERTIFICATE_LENGTH) {
    if (!tls) return handshake;
    const advice = "When PLUGIN_CLIENT_CERT is set, serve TLS and print your certificate.";
    return refuse("there is none, but core speaks TLS", advice);
  }
  if (!tls) {
    return refuse("there is one, but core asked for no TLS", "Leave it empty when PLUGIN_CLIENT_CERT is not set.");
  }
  if (base64.endsWith("=")) return refuse("its base64 has padding", "Strip the trailing = characters.");
  if (/[^A-Za-z0-9+/]/.test(base64)) {
    return refuse("it is not standard base64", "Encode the DER bytes on one line, with + and / and no PEM armour.");
  }
  const certificate = Buffer.from(base64, "base64");
  if (!isDerCertificate(certificate)) {
    return refuse("it is not a DER certificate", "Encode the certificate's DER bytes, not its PEM text or its key.");
  }
  return { ...handshake, certificate };
}

function isDerCertificate(data: Buffer): boolean {
  try {
    // Node also accepts PEM, and bytes after the certificate. Go accepts neither.
    return new X509Certificate(data).raw.equals(data);
  } catch (error) {
    // OpenSSL has a separate code for each way in which a certificate can be malformed.
    if (errorCode(error)?.startsWith("ERR_OSSL")) return false;
    throw error;
  }
}

export function isFault(result: Handshake | HandshakeFault): result is HandshakeFault {
  return "problem" in result;
}

/** The inverse of `parseHandshake`. The line has no newline. */
export function formatHandshake({ protocol, network, address, certificate }: Handshake): string {
  const unpaddedBase64 = certificate?.toString("base64").replaceAll("=", "") ?? "";
  return [1, protocol, network, address, "grpc", unpaddedBase64].join("|");
}

/** Reads `HOST:PORT` or `[IPV6]:PORT`. An empty host means this machine. */
export function splitHostPort(address: string): { host: string; port: number } | undefined {
  const match = /^(?:\[([^\]]*)\]|([^:]*)):(\d{1,5})$/.exec(address);
  if (!match) return undefined;
  const [, bracketedHost, plainHost, digits] = match;
  const port = Number(digits);
  return port <= MAX_PORT ? { host: bracketedHost || plainHost || "127.0.0.1", port } : undefined;
}

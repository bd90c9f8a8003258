/** The checks of the connection to a provider: its certificate, its socket, TLS and ALPN. */
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { errorCode, reasonOf } from "../errors.js";
import { connectTo } from "../plugin/sockets.js";
import { isInDate, UntrustedPeer } from "../plugin/tls.js";
import { type Endpoint, isFault } from "../protocol/handshake.js";
import { logFailure } from "../system/debug.js";
import { within } from "../system/timers.js";
import { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok } from "./result.js";

/** What an HTTP/2 client sends first: the connection preface, and an empty SETTINGS frame. */
const HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const FRAME_TYPE_OFFSET = 3;
const SETTINGS_FRAME_TYPE = 4;

/** A plaintext server answers at once, whereas a TLS server may never answer plaintext. */
const PLAINTEXT_TIMEOUT_MS = 2000;

/** The outcome of one attempt at mutual TLS. */
type TlsProbe =
  { readonly works: true; readonly selectsH2: boolean } | { readonly works: false; readonly error: unknown };

export function checkCertificate(der: Buffer): CheckResult {
  const certificate = new X509Certificate(der);
  const { subjectAltName, validFrom, validTo } = certificate;
  if (certificate.checkHost("localhost", { subject: "never" }) === undefined) {
    return failed(
      `its certificate has no SAN for localhost (it has ${subjectAltName ?? "none"})`,
      "Add the subject alternative name DNS:localhost. Core ignores the common name.",
    );
  }
  if (!isInDate(validFrom, validTo)) {
    return failed(
      `its certificate is valid only from ${validFrom} to ${validTo}`,
      "Start its validity a little in the past, and make a new one at each start.",
    );
  }
  return ok("SAN has localhost, and it is in date");
}

export async function checkListening(endpoint: Endpoint): Promise<CheckResult> {
  try {
    const socket = await connectTo(endpoint);
    socket.destroy();
    return ok("it accepts connections");
  } catch (error) {
    return failed(
      `nothing listens at ${endpoint.address}: ${reasonOf(error)}`,
      "Listen before printing the handshake line, and print the address that is really bound.",
    );
  }
}

/** Starts HTTP/2, and returns the server's first bytes, or undefined if it closes the connection instead. */
async function firstReply(socket: Socket): Promise<Buffer | undefined> {
  socket.write(HTTP2_PREFACE);
  const data = once(socket, "data").then(([chunk]): Buffer => chunk);
  const closed = once(socket, "close").then(() => undefined);
  return Promise.race([data, closed]);
}

async function connectWithTls({ handshake, identity }: ProviderUnderTest): Promise<TlsProbe> {
  try {
    const socket = await connectTo(handshake, { identity, certificate: handshake.certificate });
    // In TLS 1.3, the server's first data is the first sign that it has accepted our certificate.
    const reply = await firstReply(socket);
    const selectsH2 = socket instanceof TLSSocket && socket.alpnProtocol === "h2";
    socket.destroy();
    // A server that did not select h2 has no reason to answer HTTP/2. The ALPN check reports that.
    if (!reply && selectsH2) return { works: false, error: new Error("it closed the connection") };
    return { works: true, selectsH2 };
  } catch (error) {
    return { works: false, error };
  }
}

async function probeTls(provider: ProviderUnderTest): Promise<TlsProbe> {
  const probe = await within(provider.timeoutMs, connectWithTls(provider));
  return probe ?? { works: false, error: new Error("it did not answer") };
}

/** Whether the provider answers HTTP/2 without TLS. Such a server starts with a SETTINGS frame. */
async function servesPlaintext({ handshake, timeoutMs }: ProviderUnderTest): Promise<boolean> {
  const socket = await connectTo(handshake).catch(logFailure("connect in plaintext"));
  if (!socket) return false;
  const replying = firstReply(socket).catch(logFailure("get an answer in plaintext"));
  const reply = await within(Math.min(timeoutMs, PLAINTEXT_TIMEOUT_MS), replying);
  socket.destroy();
  return reply?.[FRAME_TYPE_OFFSET] === SETTINGS_FRAME_TYPE;
}

/** Launches the provider again, to see whether TLS works with a client certificate on a more common curve. */
async function acceptsP256({ binary, timeoutMs }: ProviderUnderTest): Promise<boolean> {
  const provider = await ProviderUnderTest.launch(binary, timeoutMs, "P-256");
  try {
    if (isFault(provider.start.handshake)) return false;
    const probe = await probeTls(provider);
    return probe.works;
  } finally {
    await provider.close();
  }
}

/** Tries mutual TLS as core would. If that fails, it tries other ways to connect, to find the cause. */
export async function checkTls(provider: ProviderUnderTest): Promise<CheckResult> {
  const probe = await probeTls(provider);
  if (probe.works) return ok("mutual TLS works with a P-521 client certificate, as core's is");

  if (await servesPlaintext(provider)) {
    return failed(
      "it serves plaintext, though it printed a certificate",
      "When PLUGIN_CLIENT_CERT is set, serve TLS with the certificate in the handshake line.",
    );
  }
  // The server refused h2, which is for the ALPN check to report.
  if (errorCode(probe.error)?.includes("NO_APPLICATION_PROTOCOL")) return ok("a TLS server answers");
  if (probe.error instanceof UntrustedPeer) {
    return failed(probe.error.message, "Print the certificate of the key that the server uses.");
  }
  if (await acceptsP256(provider)) {
    return failed(
      "it accepts a P-256 client certificate, but not a P-521 one, which is what core uses",
      "Enable ecdsa_secp521r1_sha512 in the TLS library. BoringSSL, which gRPC's C core uses, has it off.",
    );
  }
  return failed(
    `the TLS handshake fails: ${reasonOf(probe.error)}`,
    "Serve TLS 1.2 or newer, ask for a client certificate, and trust the one in PLUGIN_CLIENT_CERT.",
  );
}

export async function checkAlpn(provider: ProviderUnderTest): Promise<CheckResult> {
  const probe = await probeTls(provider);
  if (probe.works && probe.selectsH2) return ok("h2");
  return failed("it does not select h2 by ALPN", "Offer the application protocol h2 in the TLS settings.");
}

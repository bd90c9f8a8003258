/** The checks of the connection to a provider: its certificate, its socket, TLS and ALPN. */
import { once } from "node:events";
import type { Socket } from "node:net";
import { reasonOf } from "../errors.js";
import { createIdentity, type Identity } from "../plugin/certificate.js";
import { checkDates, checkName } from "../plugin/certificate-checks.js";
import { readCertificate } from "../plugin/certificate-fields.js";
import { connectTo } from "../plugin/sockets.js";
import { ALPN_ADVICE } from "../plugin/tls.js";
import { CURRENT_DEMANDS } from "../plugin/tls-demands.js";
import { TlsRefusal } from "../plugin/tls-refusal.js";
import { type Endpoint, isFault } from "../protocol/handshake.js";
import { logFailure } from "../system/debug.js";
import { within } from "../system/timers.js";
import { ProviderUnderTest } from "./provider-under-test.js";
import { type CheckResult, failed, ok, warning } from "./result.js";

/** What an HTTP/2 client sends first: the connection preface, and an empty SETTINGS frame. */
const HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const FRAME_TYPE_OFFSET = 3;
const SETTINGS_FRAME_TYPE = 4;

/** A plaintext server answers at once, whereas a TLS server may never answer plaintext. */
const PLAINTEXT_TIMEOUT_MS = 2000;

/** The outcome of one attempt at mutual TLS. */
type TlsProbe = { readonly works: true } | { readonly works: false; readonly error: unknown };

function refusalIn(probe: TlsProbe): TlsRefusal | undefined {
  return !probe.works && probe.error instanceof TlsRefusal ? probe.error : undefined;
}

export async function checkCertificate(provider: ProviderUnderTest): Promise<CheckResult> {
  const certificate = readCertificate(provider.handshake.certificate);
  const outOfDate = checkDates(certificate);
  if (outOfDate) return failed(outOfDate.message, outOfDate.hint);
  if (!checkName(certificate, CURRENT_DEMANDS)) return ok("SAN has localhost, and it is in date");

  // The handshake line may hold the certificate of an issuer. Only the one that is served needs the name.
  const refusal = refusalIn(await probeTls(provider));
  if (refusal?.about === "name") return failed(refusal.message, refusal.hint);
  return ok("it is in date. It does not name localhost, so the one that is served must");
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

async function connectWithTls({ handshake }: ProviderUnderTest, identity: Identity): Promise<TlsProbe> {
  try {
    const socket = await connectTo(handshake, { identity, certificate: handshake.certificate });
    // In TLS 1.3, the server's first data is the first sign that it has accepted our certificate.
    const reply = await firstReply(socket);
    socket.destroy();
    return reply ? { works: true } : { works: false, error: new Error("it closed the connection") };
  } catch (error) {
    return { works: false, error };
  }
}

async function probeTls(provider: ProviderUnderTest, identity = provider.identity): Promise<TlsProbe> {
  const probe = await within(provider.timeoutMs, connectWithTls(provider, identity));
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
    return probe.works || refusalIn(probe)?.about === "ALPN";
  } finally {
    await provider.close();
  }
}

/** For a provider that has accepted core's certificate. TLS is mutual only if it refuses another one. */
async function checkClientTrust(provider: ProviderUnderTest): Promise<CheckResult> {
  const probe = await probeTls(provider, createIdentity({ curve: "P-256" }));
  if (!probe.works) return ok("mutual TLS works with a P-521 client certificate, as core's is");
  return warning(
    "TLS works, but is not mutual: it also serves a client whose certificate is not core's",
    "Require a client certificate, and trust only the one in PLUGIN_CLIENT_CERT. If the TLS library cannot verify P-521, as with gRPC's C core, keep the socket in a directory that only its owner can enter.",
  );
}

/** Tries mutual TLS as core would. If that fails, it tries other ways to connect, to find the cause. */
export async function checkTls(provider: ProviderUnderTest): Promise<CheckResult> {
  const probe = await probeTls(provider);
  if (probe.works) return checkClientTrust(provider);

  const refusal = refusalIn(probe);
  // The next check reports a fault in ALPN.
  if (refusal) return refusal.about === "ALPN" ? ok("a TLS server answers") : failed(refusal.message, refusal.hint);
  if (await servesPlaintext(provider)) {
    return failed(
      "it serves plaintext, though it printed a certificate",
      "When PLUGIN_CLIENT_CERT is set, serve TLS with the certificate in the handshake line.",
    );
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
  return probe.works ? ok("h2") : failed(reasonOf(probe.error), refusalIn(probe)?.hint ?? ALPN_ADVICE);
}

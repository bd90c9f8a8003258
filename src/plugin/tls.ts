/** go-plugin's mutual TLS, in which each side trusts just one certificate. */

import { constants, X509Certificate } from "node:crypto";
import { once } from "node:events";
import type { NetConnectOpts, Socket } from "node:net";
import {
  connect,
  createSecureContext,
  createServer,
  type PeerCertificate,
  type SecureContext,
  type Server,
  type TLSSocket,
} from "node:tls";
import type { TlsLeg } from "../model/records.js";
import type { Identity } from "./certificate.js";
import { checkCertificates } from "./certificate-checks.js";
import { CURRENT_DEMANDS, type TlsDemands, type TlsOffer } from "./tls-demands.js";
import { TlsRefusal } from "./tls-refusal.js";

declare module "node:tls" {
  interface TLSSocket {
    /** Sets the name that a client sends in its handshake. Node's types lack this method. */
    setServername(name: string): void;
  }
}

export interface MutualTls {
  readonly identity: Identity;
  /** The other side's certificate, as DER. */
  readonly certificate: Buffer;
}

export const ALPN_ADVICE = "Offer the application protocol h2 in the TLS settings.";

/**
 * With these options TLS accepts any peer, and its certificate is checked afterwards. If Node were given one to
 * trust, it would first parse all of its own root certificates, and core would wait 25 ms for that.
 */
const WITHOUT_CHAIN_CHECK = { ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };

const clientContexts = new WeakMap<Identity, SecureContext>();
const peerCertificates = new WeakMap<TLSSocket, PeerCertificate>();
const peerIntermediates = new WeakMap<TLSSocket, Buffer[]>();

function isSignedBy(certificate: Buffer, issuer: Buffer): boolean {
  const leaf = new X509Certificate(certificate);
  const root = new X509Certificate(issuer);
  return root.ca && leaf.checkIssued(root) && leaf.verify(root.publicKey);
}

/** Whether a client's certificate is in date, and is `trusted` or signed by it. TLS has proved that it has the key. */
function isTrustedClient(peer: Partial<PeerCertificate> | null, trusted: Buffer): boolean {
  if (!peer?.raw || !(peer.raw.equals(trusted) || isSignedBy(peer.raw, trusted))) return false;
  return Date.parse(peer.valid_from ?? "") <= Date.now() && Date.now() <= Date.parse(peer.valid_to ?? "");
}

/** Node parses the certificate anew each time that it is asked for, while core is waiting. */
function peerCertificateOf(socket: TLSSocket): PeerCertificate {
  const certificate = peerCertificates.get(socket) ?? socket.getPeerCertificate();
  peerCertificates.set(socket, certificate);
  return certificate;
}

/** The certificates that a server sent after its own. Node 20 gives them only once. */
function intermediatesOf(socket: TLSSocket): Buffer[] {
  const known = peerIntermediates.get(socket);
  if (known) return known;
  const intermediates: Buffer[] = [];
  // Each `issuerCertificate` is simply the next one that was sent.
  let next = socket.getPeerX509Certificate()?.issuerCertificate;
  while (next) {
    intermediates.push(next.raw);
    next = next.issuerCertificate;
  }
  peerIntermediates.set(socket, intermediates);
  return intermediates;
}

function createClientContext(identity: Identity, offer: TlsOffer): SecureContext {
  // Unlike OpenSSL, Go accepts a TLS 1.2 server that does not announce secure renegotiation.
  const secureOptions = constants.SSL_OP_LEGACY_SERVER_CONNECT;
  return createSecureContext({ ...WITHOUT_CHAIN_CHECK, ...identity, ...offer, secureOptions });
}

/** The first call for an identity takes some milliseconds, so a caller with time to spare can make it early. */
export function clientContext(identity: Identity): SecureContext {
  const context = clientContexts.get(identity) ?? createClientContext(identity, CURRENT_DEMANDS.offer);
  clientContexts.set(identity, context);
  return context;
}

/**
 * Makes the TLS handshake with a plugin, at an address or on an open socket. The plugin is not yet known to be the
 * right one, so send it nothing until `checkConnection` has passed.
 */
export async function negotiate(
  target: NetConnectOpts | { readonly socket: Socket },
  identity: Identity,
  offer: TlsOffer,
  timeoutMs?: number,
): Promise<TLSSocket> {
  const secureContext =
    offer === CURRENT_DEMANDS.offer ? clientContext(identity) : createClientContext(identity, offer);
  // The `servername` option costs 15 ms, for compiling a pattern for IPv6 addresses. So the name is set afterwards,
  // except on an open socket, where the handshake starts at once.
  const servername = "socket" in target ? "localhost" : undefined;
  const socket = connect({ ...WITHOUT_CHAIN_CHECK, ...target, secureContext, servername });
  if (!servername) socket.setServername("localhost");
  // A TLS alert by itself leaves the socket open.
  socket.on("error", (error) => socket.destroy(error));
  if (timeoutMs !== undefined) socket.setTimeout(timeoutMs, () => socket.destroy(new Error("it did not answer")));
  await once(socket, "secureConnect");
  return socket;
}

/** Why a core with these demands would drop a connection after its TLS handshake. `trusted` is the plugin's certificate. */
export function checkConnection(socket: TLSSocket, trusted: Buffer, demands: TlsDemands): TlsRefusal | undefined {
  const served = peerCertificateOf(socket).raw;
  const refusal = checkCertificates({ trusted, served, intermediates: () => intermediatesOf(socket) }, demands);
  if (refusal) return refusal;
  if (socket.alpnProtocol === "h2" || !demands.requiresAlpn) return undefined;
  return new TlsRefusal("ALPN", "it does not select h2 by ALPN", ALPN_ADVICE);
}

/** A server that gives `accept` only the connections of the holder of `certificate`. */
export function secureServer({ identity, certificate }: MutualTls, accept: (socket: Socket) => void): Server {
  return createServer({ ...WITHOUT_CHAIN_CHECK, ...identity }, (socket) => {
    if (isTrustedClient(peerCertificateOf(socket), certificate)) accept(socket);
    else socket.destroy();
  });
}

/** Undefined for a connection in plaintext. */
export function describeTls(socket: Socket): TlsLeg | undefined {
  if (!("encrypted" in socket)) return undefined;
  const secure = socket as TLSSocket;
  const { nistCurve, bits } = peerCertificateOf(secure);
  return {
    version: secure.getProtocol() ?? "",
    cipher: secure.getCipher().name,
    alpn: secure.alpnProtocol || "",
    peerKey: nistCurve ?? (bits ? `RSA-${bits}` : "other"),
  };
}
